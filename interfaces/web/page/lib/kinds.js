// The table of kinds: what to call a place, and which icon it gets.

import { get } from "./api.js";
import { capital } from "./format.js";

/** By kind. A kind that is not here has the icon of the nearest that it belongs to. */
const ICONS = {
  food: "food",
  cafe: "cafe",
  bakery: "cafe",
  dessert: "cafe",
  nightlife: "drink",
  sight: "sight",
  museum: "museum",
  gallery: "museum",
  library: "museum",
  "place of worship": "worship",
  nature: "nature",
  beach: "water",
  lake: "water",
  spa: "water",
  "swimming pool": "water",
  entertainment: "show",
  sport: "sport",
  shopping: "shop",
  shop: "shop",
};
let kinds = new Map();

/** Places can be shown without the table, so a failure is ignored. */
export async function loadKinds() {
  kinds = new Map((await get("kinds").catch(() => [])).map((kind) => [kind.name, kind]));
}

export const placesOfKind = (name) => kinds.get(name)?.places ?? 0;

export const iconOf = ({ kind }) => ICONS[kinds.get(kind)?.line.find((name) => name in ICONS)] ?? "place";

export function kindOf({ kind, categories }) {
  const noun = kinds.get(kind)?.noun.replace(/^an? /, "");
  return capital(noun ?? categories.slice(0, 2).join(", ").replaceAll("_", " "));
}
