// One place of an answer, with its reasons and its stars.

import { h } from "../lib/dom.js";
import { badge } from "../lib/voters.js";
import { capital, closing, count, distance, nameOf } from "../lib/words.js";

const NAMED = 3;
const REASONS = 3;

export function card(place, number, { situation }, rate) {
  const facts = [
    place.distance_km !== null && distance(place.distance_km),
    place.open_until && closing(place.open_until, situation.local_time),
    place.rating !== null && `${place.rating.toFixed(1)} stars expected`,
  ];
  const remarks = place.reasons.filter(({ kind }) => kind in situation);
  const reasons = place.reasons.filter(({ kind }) => !(kind in situation || kind === "distance")).slice(0, REASONS);
  return h(
    "li.panel.card",
    { tabindex: -1 },
    h("span.pin", { "aria-hidden": "true" }, number),
    h("div.title", {}, h("h3", {}, nameOf(place)), h("p.muted", {}, capital(facts.filter(Boolean).join(" · ")))),
    stars(place, rate),
    h(
      "ul.reasons",
      {},
      remarks.map(({ text }) => h("li", {}, h("span.voter.now", {}, "Suits now"), h("span", {}, capital(text)))),
      reasons.map((reason) => h("li", {}, badge(reason.by), h("span", {}, capital(reason.text), who(reason.users)))),
    ),
  );
}

function who(users) {
  const more = users.length > NAMED ? ", …" : "";
  return users.length > 0 && h("span.muted", {}, ` (${users.slice(0, NAMED).join(", ")}${more})`);
}

/** One stop for the Tab key; the arrow keys choose among the five. */
function stars(place, rate) {
  const buttons = [1, 2, 3, 4, 5].map((value) =>
    h("button", {
      type: "button",
      "aria-label": count(value, "star"),
      tabindex: value === 1 ? 0 : -1,
      onclick: () => rate(value),
    }),
  );
  const onkeydown = ({ key, target }) => {
    buttons[buttons.indexOf(target) + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)]?.focus();
  };
  return h(
    "div.stars",
    { role: "toolbar", "aria-label": `Rate ${nameOf(place)}`, onkeydown },
    h("span.muted", {}, "Rate"),
    buttons,
  );
}
