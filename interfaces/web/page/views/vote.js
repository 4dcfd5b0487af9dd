// The vote: the rule behind every point, and what another rule, method or weighting would elect.

import { call, get } from "../lib/api.js";
import { creditFor } from "../lib/credits.js";
import { button, field, fill, h, panel } from "../lib/dom.js";
import { capital, nameOf, sentence, situation } from "../lib/format.js";
import { linkTo, requestOf, savedQuestion } from "../lib/question.js";
import { written } from "../lib/ratings.js";
import { empty, loader } from "../lib/states.js";
import { badge, sortVoters } from "../lib/voters.js";
import { ballots, SHOWN } from "./ballots.js";
import { everyRule, RULES, ruleInWords } from "./rules.js";
import { changes, winners } from "./winners.js";

export function vote(main, me) {
  const request = { ...requestOf({ ...savedQuestion(me), company: [] }), ballots: true };
  const [about, results] = [h("p.muted"), h("div.election")];
  const controls = h("form.switches.panel", {
    onchange: refresh,
    onsubmit: (event) => event.preventDefault(),
    hidden: true,
  });
  main.append(h("div.vote", {}, h("div.heading", {}, h("h1", {}, "The vote"), about), controls, results));
  const load = loader(results);
  refresh();

  /** The fields that the controls change, beside the society's own. */
  function chosen() {
    if (controls.hidden) return {};
    const { method, rule } = Object.fromEntries(new FormData(controls));
    const rows = [...controls.querySelectorAll(".weight")].map((row) => [
      row.dataset.voter,
      ...row.querySelectorAll("input"),
    ]);
    const weights = Object.fromEntries(
      rows.map(([voter, on, weight]) => [voter, on.checked ? Number(weight.value) : 0]),
    );
    const isWeighed = rows.some(([, , weight]) => weight.value !== weight.defaultValue);
    const voters = rows.filter(([, on]) => on.checked).map(([voter]) => voter);
    return {
      ...(method !== me.method && { method }),
      ...(rule !== "borda" && { rule }),
      ...(isWeighed ? { weights } : voters.length < rows.length && { voters }),
    };
  }

  /** Both votes are asked together each time, so that they differ in nothing but what was changed. */
  function refresh() {
    if (!controls.reportValidity()) return;
    const changed = chosen();
    const isEmpty = changed.voters?.length === 0 || (changed.weights && !Object.values(changed.weights).some(Boolean));
    const ask = async () => {
      if (isEmpty) return null;
      await written();
      const body = Object.keys(changed).length ? [request, { ...request, ...changed }] : [request];
      const answers = await call("POST", "recommendations/batch", { body });
      if (answers.some(({ error }) => error)) throw new Error(answers.find(({ error }) => error).error);
      const { votes } = await get(`conversations/${encodeURIComponent(answers[0].conversation)}`, { wait: 3 });
      return { answers, votes, names: await namesIn(votes.at(-1)) };
    };
    load(ask, (found) => (found ? draw(found) : empty("Nobody is voting", "Switch a voter on.")));
  }

  function draw({ answers: [usual, other], votes, names }) {
    const answer = other ?? usual;
    const facts = [
      `For ${request.user ?? "a visitor"}`,
      request.text && `“${request.text}”`,
      situation(usual.situation),
    ];
    fill(about, facts.filter(Boolean).join(" · "), creditFor(request, usual));
    if (!other && !controls.contains(document.activeElement)) drawControls(usual);
    else showWeights(answer);
    const outcome = (title, each, poll, before) =>
      panel(title, winners(each, poll, before), before && changes(each, before));
    return [
      h(
        "div.outcomes",
        {},
        outcome(other ? "As the society votes" : "Winners", usual, votes[0]),
        other && outcome("As you would have it", other, votes[1], usual),
      ),
      panel(
        "How it is counted",
        ruleInWords(answer, votes.at(-1)),
        h("a", { href: linkTo(answer.conversation) }, "See the negotiation"),
      ),
      absent(answer),
      Object.keys(answer.ballots).length > 0 && [
        panel("Ballots", ballots(answer, votes.at(-1), names)),
        panel("The same ballots, under every rule", everyRule(votes.at(-1), names)),
      ],
    ];
  }

  /** Until one is edited, the boxes hold the weights that were used. */
  function showWeights({ weights }) {
    const boxes = [...controls.querySelectorAll(".weight [type=number]")];
    if (boxes.some((box) => box.value !== box.defaultValue)) return;
    for (const box of boxes) {
      box.defaultValue = weights[box.parentElement.dataset.voter] ?? 0;
      box.value = box.defaultValue;
    }
  }

  function reset() {
    controls.reset();
    refresh();
  }

  function drawControls({ weights, refused, missing }) {
    const select = (name, values, chosen) =>
      h(
        "select",
        { name },
        values.map((value) => h("option", { value, selected: value === chosen }, capital(value))),
      );
    const weight = (voter) =>
      h(
        "span.weight",
        { "data-voter": voter },
        h("label", {}, h("input", { type: "checkbox", checked: true }), voter),
        h("input", {
          type: "number",
          min: 0,
          max: 1000,
          step: "any",
          required: true,
          value: weights[voter] ?? 0,
          "aria-label": `Weight of ${voter}`,
        }),
      );
    const voters = sortVoters([...Object.keys({ ...weights, ...refused }), ...missing]);
    fill(
      controls,
      field("Method", select("method", ["tuned", "paper"], me.method)),
      field("Rule", select("rule", Object.keys(RULES), "borda")),
      h("fieldset", {}, h("legend", {}, "Voters and their weights"), voters.map(weight)),
      button("", reset, "Reset"),
    ).hidden = false;
  }
}

async function namesIn({ ballots: lists, by_rule: byRule }) {
  const id = [
    ...new Set([...Object.values(byRule), ...Object.values(lists)].flatMap((list) => list.slice(0, SHOWN))),
  ].slice(0, 200);
  const { items } = id.length ? await get("places", { id, limit: 200 }) : { items: [] };
  return new Map(items.map((place) => [place.id, nameOf(place)]));
}

function absent({ refused, missing }) {
  const reasons = [
    ...Object.entries(refused),
    ...missing.map((voter) => [voter, "missing: it did not answer in time"]),
  ];
  const line = ([voter, why]) => h("li", {}, badge(voter), h("span", {}, sentence(why)));
  return reasons.length > 0 && panel("Did not vote", h("ul.reasons", {}, reasons.map(line)));
}
