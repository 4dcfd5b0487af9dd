// The links that the terms of Open-Meteo and OpenStreetMap ask for.

import { h } from "./dom.js";

const OSM = "OpenStreetMap";
const link = (href, text) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);

/** A link to an address from the data, if that is on the web. */
export const webLink = (url, text) => /^https?:\/\/[^\s/]/i.test(url) && URL.canParse(url) && link(url, text);

export function weatherCredit() {
  const licence = link("https://creativecommons.org/licenses/by/4.0/", "CC BY 4.0");
  return h("span.credit", {}, link("https://open-meteo.com/", "Weather data by Open-Meteo.com"), " (", licence, ")");
}

/** The credit, if the answer shows weather that the request did not state. */
export const creditFor = (request, answer) => answer.situation.weather && !request.weather && weatherCredit();

/** Whose data the places are. */
export function dataCredits({ credits = [] }) {
  const terms = ({ licence, licence_url: url }) => webLink(url, licence ?? "terms") || licence;
  return credits.map((each) => h("p.muted.credit", {}, `Places: ${each.credit} `, terms(each)));
}

export function mapCredit(credits) {
  return h(
    "span",
    {},
    credits.map(({ credit, licence_url: url }) => [webLink(url, credit) || credit, " "]),
  );
}

/** The tiles' credit as text, with "OpenStreetMap" linked to its copyright page. Its own tiles always credit it. */
export function tileCredit({ url, credit }) {
  const unnamed = /^https?:\/\/[^/]*\.openstreetmap\.org\//.test(url) && !credit.includes(OSM);
  const parts = (unnamed ? `${credit}, © ${OSM} contributors` : credit).split(new RegExp(`(${OSM})`));
  const linked = parts.map((part) => (part === OSM ? link("https://www.openstreetmap.org/copyright", OSM) : part));
  return h("span", {}, linked);
}
