// The panel for a position: by the name of a street or a place, or by its degrees.

import { get } from "../lib/api.js";
import { button, debounced, field, h } from "../lib/dom.js";
import { nameOf } from "../lib/format.js";
import { readPosition } from "../lib/position.js";
import { loader } from "../lib/states.js";

const MOST = 6;

export function wherePanel({ question, done, middle }) {
  const list = h("div.found", { role: "status" });
  const load = loader(list);
  const choose = ({ name, lat, lon }) => done({ at: [lat, lon], place: name });
  const look = (isFinal) => {
    const text = input.value.trim();
    load(
      () => spotsFor(text, middle()),
      (spots) => {
        if (isFinal && spots.length && list.isConnected) return void choose(spots[0]);
        if (text && !spots.length) return h("p.muted", {}, `No street or place here is called “${text}”.`);
        return spots.map((spot) =>
          button(".quiet", () => choose(spot), h("span", {}, spot.name), h("span.muted", {}, spot.detail)),
        );
      },
    );
  };
  const later = debounced(look);
  const input = h("input", { type: "search", maxlength: 200, autocomplete: "off", oninput: () => later(false) });
  const onsubmit = (event) => {
    event.preventDefault();
    later(true);
  };
  const anywhere = question.at && button("", () => done({ at: undefined, place: undefined }), "Anywhere");
  return [
    h("form", { onsubmit }, field("Street or place", input)),
    list,
    h("p.muted.row", {}, "Or tap the map.", anywhere),
  ];
}

/** Names that are just the text come first, and then the shortest. */
async function spotsFor(text, middle) {
  const at = readPosition(text);
  if (at || !text) return at ? [{ name: at.join(", "), lat: at[0], lon: at[1] }] : [];
  const [streets, { items }] = await Promise.all([
    get("streets", { q: text, ...middle }),
    get("places", { q: text, limit: 50 }),
  ]);
  const away = ({ lat, lon }) => Math.hypot(lat - middle.lat, lon - middle.lon);
  const places = items
    .filter((place) => place.lat !== null && !place.hidden)
    .map((place) => ({ ...place, name: nameOf(place), detail: place.attributes["addr:street"] }));
  const holds = ({ name }) => !name.toLowerCase().includes(text.toLowerCase());
  const best = (one, other) =>
    holds(one) - holds(other) || one.name.length - other.name.length || away(one) - away(other);
  const others = streets.filter(({ name }) => !places.some((place) => place.name === name));
  return [...others, ...places].sort(best).slice(0, MOST);
}
