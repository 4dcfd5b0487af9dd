// One place of an answer: what it is, why it is offered, and what can be done with it.

import { webLink } from "../lib/credits.js";
import { h } from "../lib/dom.js";
import { capital, closing, distance, nameOf } from "../lib/format.js";
import { kindOf } from "../lib/kinds.js";
import { pin } from "../lib/pins.js";
import { qualitiesOf } from "../lib/question.js";
import { write } from "../lib/rows.js";
import { actions } from "./actions.js";
import { stars } from "./stars.js";

const [MOST_NAMED, MOST_PRAISE] = [3, 3];
const SHOWN_ELSEWHERE = ["distance", "fair"];

/** `context` has the `question`, and `isLive` and `ask` as `actions` takes them. */
export function card(place, number, { situation, conversation }, context) {
  const { user } = context.question;
  const facts = [
    kindOf(place),
    place.distance_km !== null && distance(place.distance_km),
    place.open === "unknown" && "hours unknown",
    place.rating !== null && `${place.rating.toFixed(1)} stars expected`,
  ];
  const qualities = qualitiesOf(place);
  const title = h(
    "div.title",
    {},
    h("h3", { dir: "auto" }, nameOf(place)),
    h("p.muted", {}, facts.filter(Boolean).join(" · ")),
    opening(place, situation),
    h(
      "p.muted.qualities",
      {},
      qualities.filter((each) => !(each === "Vegetarian food" && qualities.includes("Vegan food"))).join(" · "),
    ),
  );
  const opened = () => user && write("feedback", { user, place: place.id, kind: "open", conversation }).catch(() => {});
  const given = place.own.ratings[0]?.rating;
  const rating = user && stars(user, place, { given, isLive: context.isLive });
  const element = h("li.panel.card", { tabindex: -1 }, pin(place, number), title, reasons(place), ways(place, opened));
  if (user) element.append(h("div.doing", {}, rating, actions(element, place, conversation, context)));
  return element;
}

function opening({ open, open_until: until }, { local_time: now }) {
  if (until) return h("p.open", {}, capital(closing(until, now)));
  return { yes: h("p.open", {}, "Open"), no: h("p.closed", {}, "Closed") }[open];
}

/** The first few that speak for it, and every one that speaks against it. */
function reasons(place) {
  const isAgainst = ({ kind, values }) => /disliked|least-bad|hours/.test(kind) || values?.dislikes > 0;
  const all = place.reasons.filter(({ kind }) => !SHOWN_ELSEWHERE.includes(kind));
  const shown = all.filter((reason, index) => index < MOST_PRAISE || isAgainst(reason));
  const line = ({ kind, text, users }) =>
    h(/disliked|least-bad|hours/.test(kind) ? "li.against" : "li", {}, capital(text), who(users));
  return h("ul.why", {}, shown.map(line));
}

function who(users) {
  const more = users.length > MOST_NAMED ? ", …" : "";
  return users.length > 0 && h("span.muted", {}, ` (${users.slice(0, MOST_NAMED).join(", ")}${more})`);
}

/** Its address and links. Directions leave out where the asker is, which the other site can ask for itself. */
export function ways({ attributes, lat, lon }, onOpen) {
  const street = [attributes["addr:street"], attributes["addr:housenumber"]].filter(Boolean).join(" ");
  const address = street || attributes["addr:full"] || attributes.address;
  const site = (attributes.website ?? attributes["contact:website"] ?? "").split(";")[0].trim();
  const links = [
    lat !== null && webLink(`https://www.openstreetmap.org/directions?route=%3B${lat}%2C${lon}`, "Directions"),
    webLink(/^[\w-]+(\.[\w-]+)+(\/|$)/.test(site) ? `https://${site}` : site, "Website"),
  ].filter(Boolean);
  for (const link of links) link.addEventListener("click", onOpen);
  return h("span.ways", {}, address && h("span.muted", { dir: "auto" }, address), links);
}
