// For an operator whose store has no places.

import { h, panel } from "../lib/dom.js";

export function noTown() {
  const line = (command, words) => h("li", {}, h("code", {}, command), h("span.muted", {}, words));
  return panel(
    "This society has no town yet",
    h("p", {}, "Run one of these in a terminal. It needs no ratings, and no restart."),
    h(
      "ul.commands",
      {},
      line('waymoot import --town "Porto, Portugal"', "downloads a town from OpenStreetMap"),
      line("waymoot import town.osm.pbf", "reads an extract, or a folder of your own tables"),
    ),
  );
}
