// The voting rules, in words and side by side.

import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { sortVoters } from "../lib/voters.js";

export const RULES = {
  borda: "A place's points from all ballots are added up.",
  plurality: "A place scores the weight of the ballots that put it first.",
  approval: "A place scores the weight of the ballots that name it.",
  copeland: "A place scores the places that it beats head to head, less those that beat it.",
  runoff: "Round by round, the places with the fewest first votes go out. A place scores the round in which it does.",
};
const SHOWN = 5;

/** The formula, with one rank of one ballot worked out. */
export function ruleInWords({ method, weights }, { request, scales, steepness }) {
  const [voter] = sortVoters(Object.keys(scales)).sort((one, other) => weights[other] - weights[one]);
  const rank = Math.min(8, scales[voter]?.length ?? 0);
  const share = (scales[voter]?.[0] ?? 0) / 1000;
  const [formula, sum] =
    method === "tuned"
      ? [
          "Rank r earns 1000 × its voter's share of the weights × ln(101 / r) / ln(101), rounded up.",
          `about 1000 × ${share.toFixed(3)} × ${(Math.log(101 / rank) / Math.log(101)).toFixed(3)}`,
        ]
      : [
          `Rank r of k earns k − r points, times its voter's weight. Here k is ${request.k}.`,
          `(${request.k} − ${rank}) × its weight`,
        ];
  const rule = request.rule ?? "borda";
  const steps = [
    `${formula}${voter ? ` So ${voter}'s rank ${rank} earns ${sum}: ${scales[voter][rank - 1]}.` : ""}`,
    RULES[rule] + (rule === "borda" ? "" : " Equal scores go by the points."),
    `Equal points go to the place with the better best rank, and then to the voter that comes first: ${sortVoters(Object.keys(scales)).join(", ")}.`,
    steepness &&
      `The first 50 are then sorted by ${steepness} × ln(rank + 2) + max(4 − expected stars, 0), lowest first.`,
    method === "tuned" && "Last, each ten may have one branch of a chain, and five places of one kind.",
  ];
  return h(
    "ol.steps",
    {},
    steps.filter(Boolean).map((step) => h("li", {}, step)),
  );
}

export function everyRule({ by_rule: byRule, condorcet_winner: winner }, names) {
  const nameOf = (id) => names.get(id) ?? id;
  const column = ([rule, places]) =>
    h(
      "div.ballot",
      {},
      h("h3", {}, capital(rule)),
      h(
        "ol",
        {},
        places
          .slice(0, SHOWN)
          .map((id, index) =>
            h(id === winner ? "li.won" : "li", {}, h("span.rank", {}, index + 1), h("span.name", {}, nameOf(id))),
          ),
      ),
    );
  const condorcet = winner
    ? `${nameOf(winner)} is the Condorcet winner: it beats`
    : "There is no Condorcet winner, which would beat";
  return [
    h(
      "div.ballots",
      { tabindex: 0, role: "group", "aria-label": "Rules", "data-voter": "CorAg" },
      Object.entries(byRule).map(column),
    ),
    h("p.muted", {}, `${condorcet} every other place head to head.`),
  ];
}
