// The vote: who gave each winner its points, and what changes with other voters or the other method.

import { get } from "../lib/api.js";
import { creditFor } from "../lib/credits.js";
import { fill, h, panel } from "../lib/dom.js";
import { nameOf, number, sentence, situation } from "../lib/format.js";
import { written } from "../lib/ratings.js";
import { linkTo, recommend, savedRequest } from "../lib/request.js";
import { empty, loader } from "../lib/states.js";
import { badge, sortVoters, stackedBar } from "../lib/voters.js";
import { ballots, SHOWN } from "./ballots.js";

const METHODS = {
  tuned: "Each voter has a weight, and a higher rank earns more of it. Expected stars and variety then move places.",
  paper: "As published: rank r of k earns k − r points.",
};

export function vote(main, me) {
  const request = savedRequest(me);
  const about = h("p.muted");
  const switches = h("form.switches", { onchange: refresh });
  const results = h("div.election");
  main.append(h("div.vote", {}, h("div.heading", {}, h("h1", {}, "The vote"), about), switches, results));
  if (!request.user)
    return void fill(results, empty("No vote yet", h("a", { href: "#/ask" }, "Ask a question"), " first."));
  const load = loader(results);
  const operator = me.role === "operator";
  let firstAnswer = null;
  refresh();

  function refresh() {
    const chosen = new FormData(switches);
    const [method, voters] = [chosen.get("method") ?? undefined, chosen.getAll("voter")];
    const narrowed = firstAnswer !== null && operator && voters.length < votersOf(firstAnswer).length;
    const askAgain = async () => {
      if (narrowed && !voters.length) return null;
      await written();
      const answer = await recommend({ ...request, method, ballots: operator, voters: narrowed ? voters : undefined });
      return { answer, names: await namesOn(answer.ballots ?? {}) };
    };
    load(askAgain, (result) => (result ? draw(result, narrowed) : empty("Nobody is voting", "Switch a voter on.")));
  }

  function draw({ answer, names }, narrowed) {
    if (firstAnswer === null) {
      firstAnswer = answer;
      fill(
        about,
        [`For ${request.user}`, request.at?.join(", "), situation(answer.situation)].filter(Boolean).join(" · "),
        creditFor(request, answer),
      );
      fill(switches, methodSwitch(answer.method), operator && voterSwitches(votersOf(answer)));
    }
    const before = narrowed || answer.method !== firstAnswer.method ? firstAnswer : null;
    return [
      panel(
        "Winners",
        h(
          "p.muted",
          {},
          `${METHODS[answer.method]} `,
          operator && h("a", { href: linkTo(answer.conversation) }, "See the negotiation"),
        ),
        !operator && h("p.legend", {}, sortVoters(Object.keys(answer.weights)).map(badge)),
        answer.places.length ? winners(answer, before) : empty("No places", answer.notes.map(sentence).join(" ")),
        before && changes(answer, before),
      ),
      absent(answer),
      answer.ballots && Object.keys(answer.ballots).length > 0 && panel("Ballots", ballots(answer, names)),
    ];
  }
}

const votersOf = ({ weights, refused, missing }) =>
  sortVoters([...Object.keys({ ...weights, ...refused }), ...missing]);

async function namesOn(lists) {
  const id = [...new Set(Object.values(lists).flatMap((list) => list.slice(0, SHOWN)))].slice(0, 200);
  const { items } = id.length ? await get("places", { id, limit: 200 }) : { items: [] };
  return new Map(items.map((place) => [place.id, nameOf(place)]));
}

function methodSwitch(method) {
  const option = (value) =>
    h("label", {}, h("input", { type: "radio", name: "method", value, checked: value === method }), value);
  return h("fieldset", {}, h("legend", {}, "Method"), Object.keys(METHODS).map(option));
}

function voterSwitches(voters) {
  const option = (value) =>
    h("label", { "data-voter": value }, h("input", { type: "checkbox", name: "voter", value, checked: true }), value);
  return h("fieldset", {}, h("legend", {}, "Voters"), voters.map(option));
}

function winners({ places }, before) {
  const most = Math.max(1, ...places.map((place) => place.points));
  const row = (place, index) =>
    h(
      "li",
      {},
      h("span.rank", {}, index + 1),
      h(
        "span.name",
        {},
        h("span", {}, nameOf(place)),
        before &&
          rankChange(
            index,
            before.places.findIndex(({ id }) => id === place.id),
          ),
      ),
      stackedBar(place.points_by, most),
      h("span.points", {}, number(place.points)),
    );
  return h("ol.winners", {}, places.map(row));
}

function rankChange(now, was) {
  if (was < 0) return h("span.move.new", {}, "new");
  return was !== now && h(`span.move.${was > now ? "up" : "down"}`, {}, `${was > now ? "▲" : "▼"} was ${was + 1}`);
}

function changes(answer, before) {
  const gone = before.places.filter(({ id }) => !answer.places.some((place) => place.id === id)).map(nameOf);
  const against = `Compared with “${before.method}” and all voters, `;
  return h(
    "p.notice",
    { role: "status" },
    against,
    gone.length ? `these dropped out: ${gone.join(", ")}.` : "no place dropped out.",
  );
}

function absent({ refused, missing }) {
  const reasons = [
    ...Object.entries(refused),
    ...missing.map((voter) => [voter, "missing: it did not answer in time"]),
  ];
  const line = ([voter, why]) => h("li", {}, badge(voter), h("span", {}, sentence(why)));
  return reasons.length > 0 && panel("Did not vote", h("ul.reasons", {}, reasons.map(line)));
}
