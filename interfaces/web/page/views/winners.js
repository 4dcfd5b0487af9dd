// The winners of one vote, with each voter's points, and how they differ from another vote's.

import { h } from "../lib/dom.js";
import { nameOf, number, sentence } from "../lib/format.js";
import { empty } from "../lib/states.js";
import { sortVoters, stackedBar } from "../lib/voters.js";

/** `poll` is the vote in the trace. `before` is another answer, to compare with. */
export function winners({ places, notes }, poll, before) {
  if (!places.length) return empty("No places", notes.map(sentence).join(" "));
  const most = Math.max(1, ...places.map((place) => place.points));
  const row = (place, index) =>
    h(
      "li",
      {},
      h("span.rank", {}, index + 1),
      h(
        "span.name",
        {},
        h("span", { dir: "auto" }, nameOf(place)),
        before &&
          rankChange(
            index,
            before.places.findIndex(({ id }) => id === place.id),
          ),
      ),
      stackedBar(place.points_by, most),
      h("span.points", {}, number(place.points)),
      h("span.moved.muted", {}, remarks(place, index, poll).join(" ")),
    );
  return h("ol.winners", {}, places.map(row));
}

/** Why a place does not stand where its points alone would put it. */
function remarks({ id, points, ranks, score }, index, { tally, stars, variety }) {
  if (score !== undefined) return [`Its score is ${Number(score.toFixed(3))}.`];
  const counted = tally.findIndex((row) => row.id === id);
  if (counted < 0) return ["No ballot names it; it fills the list."];
  const [best] = sortVoters(Object.keys(ranks)).sort((one, other) => ranks[one] - ranks[other]);
  const isTied = tally.some((row) => row.id !== id && row.points === points);
  const why = variety[id]
    ? `it gave way, as ${variety[id]}`
    : id in stars && `${stars[id].toFixed(1)} stars are expected`;
  return [
    isTied && `Tied on points; its best rank is ${ranks[best]}, from ${best}.`,
    counted !== index && `Number ${counted + 1} by points${why ? `; ${why}` : ""}.`,
  ].filter(Boolean);
}

function rankChange(now, was) {
  if (was < 0) return h("span.move.new", {}, "new");
  return was !== now && h(`span.move.${was > now ? "up" : "down"}`, {}, `${was > now ? "▲" : "▼"} was ${was + 1}`);
}

export function changes(answer, before) {
  const gone = before.places.filter(({ id }) => !answer.places.some((place) => place.id === id)).map(nameOf);
  return h(
    "p.notice",
    { role: "status" },
    gone.length ? `These dropped out: ${gone.join(", ")}.` : "No place dropped out.",
  );
}
