// The ballots side by side. Each shows its top ten and every winner that it names, with the points that they earn.

import { h } from "../lib/dom.js";
import { count, nameOf } from "../lib/format.js";
import { badge, DESCRIPTIONS, sortVoters } from "../lib/voters.js";

export const SHOWN = 10;

export function ballots(answer, { scales }, names) {
  const won = new Map(answer.places.map((place) => [place.id, place]));

  function ballot(voter) {
    const list = answer.ballots[voter];
    const line = (id, index) =>
      (index < SHOWN || won.has(id)) &&
      h(
        won.has(id) ? "li.won" : "li",
        { "data-place": id },
        h("span.rank", {}, index + 1),
        h("span.name", {}, won.has(id) ? nameOf(won.get(id)) : (names.get(id) ?? id)),
        h("span.points", {}, `+${scales[voter][index]}`),
      );
    return h(
      "div.ballot",
      { "data-voter": voter },
      h("h3", {}, badge(voter), h("span.muted", {}, `weight ${Number(answer.weights[voter].toFixed(3))}`)),
      h("p.muted", {}, [DESCRIPTIONS[voter], count(list.length, "place")].filter(Boolean).join(" · ")),
      h("ol", {}, list.map(line)),
    );
  }

  const onmouseover = ({ target, currentTarget }) => {
    const place = target.closest("li")?.dataset.place;
    for (const line of currentTarget.querySelectorAll("li"))
      line.classList.toggle("same", line.dataset.place === place);
  };
  const attributes = { tabindex: 0, role: "group", "aria-label": "Ballots", onmouseover };
  return h("div.ballots", attributes, sortVoters(Object.keys(answer.ballots)).map(ballot));
}
