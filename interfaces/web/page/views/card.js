// One place of an answer, with its reasons and its stars.

import { h } from "../lib/dom.js";
import { capital, closing, distance, nameOf } from "../lib/format.js";
import { badge } from "../lib/voters.js";

const MAX_NAMED = 3;

/** Every reason is shown, since any of them might speak against the place. The distance is shown with the facts. */
export function card(place, number, { situation }, stars) {
  const facts = [
    place.categories.slice(0, MAX_NAMED).join(", ").replaceAll("_", " "),
    place.distance_km !== null && distance(place.distance_km),
    place.open_until && closing(place.open_until, situation.local_time),
    place.rating !== null && `${place.rating.toFixed(1)} stars expected`,
  ];
  const remarks = place.reasons.filter(({ kind }) => kind in situation);
  const reasons = place.reasons.filter(({ kind }) => !(kind in situation || kind === "distance"));
  return h(
    "li.panel.card",
    { tabindex: -1 },
    h("span.pin", { "aria-hidden": "true" }, number),
    h("div.title", {}, h("h3", {}, nameOf(place)), h("p.muted", {}, capital(facts.filter(Boolean).join(" · ")))),
    stars,
    h(
      "ul.reasons",
      {},
      remarks.map(({ text }) => h("li", {}, h("span.voter.now", {}, "Suits now"), h("span", {}, capital(text)))),
      reasons.map((reason) => h("li", {}, badge(reason.by), h("span", {}, capital(reason.text), who(reason.users)))),
    ),
  );
}

function who(users) {
  const more = users.length > MAX_NAMED ? ", …" : "";
  return users.length > 0 && h("span.muted", {}, ` (${users.slice(0, MAX_NAMED).join(", ")}${more})`);
}
