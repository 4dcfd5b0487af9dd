// A group's negotiation, round by round: who offered what, who gave way, and why.

import { h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";

const NAMED = 3;

export function rounds({ delegates, vetoes, rounds: held, result, order, utilities, names }) {
  const members = Object.keys(vetoes);
  const nameOf = (id) => names[id].replace(` (${id})`, "");
  const some = (ids) =>
    ids
      .toSorted((one, other) => (other === order[0]) - (one === order[0]))
      .slice(0, NAMED)
      .map(nameOf)
      .join(", ") + (ids.length > NAMED ? ` and ${ids.length - NAMED} more` : "");
  const cell = (round, number, member) => {
    const [offer, risk, next] = [round.offers[member], round.risks[member], held[number + 1]];
    const move =
      offer &&
      (offer.length ? [h("b", {}, number ? "Gives way: " : "Opens with "), some(offer)] : h("b", {}, "Stands firm"));
    const isLeast = next && member in next.offers;
    return h(
      offer ? "td.moves" : "td",
      {},
      move,
      round.lost.includes(member) && h("b.lost", {}, "Its delegate is lost"),
      risk !== undefined &&
        h(isLeast ? "span.risk.least" : "span.risk", {}, `Risk ${risk.toFixed(3)}${isLeast ? ", the least" : ""}`),
    );
  };
  const row = (title, cells) => h("tr", {}, h("th", { scope: "row" }, title), cells);
  const table = h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        members.map((member) =>
          h("th", { scope: "col" }, member, h("span.muted", {}, delegates[member] ?? "no delegate")),
        ),
      ),
    ),
    h(
      "tbody",
      {},
      row(
        "Vetoes",
        members.map((member) => h("td.muted", {}, some(vetoes[member]) || "None")),
      ),
      held.map((round, number) =>
        row(
          `Round ${number + 1}`,
          members.map((member) => cell(round, number, member)),
        ),
      ),
      order.length > 0 &&
        row(
          "Utility",
          members.map((member) => h("td", {}, utilities[order[0]][member].toFixed(3))),
        ),
    ),
  );
  return h(
    "section.rounds",
    {},
    h("h3", {}, order.length ? `They go to ${nameOf(order[0])}` : "No place fits"),
    h(
      "p.muted",
      {},
      sentence(result.how),
      " A risk is the share of its utility that a delegate would lose by giving in. The least above 0 must give way.",
    ),
    h("div.scrolling", { tabindex: 0, role: "group", "aria-label": "Rounds" }, table),
  );
}
