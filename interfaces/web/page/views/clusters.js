// The clusters, in the words of `waymoot clusters`. A tap shows one on the map.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { clusterColour } from "../lib/map.js";
import { empty } from "../lib/states.js";

export function clusterList({ clusters, words }, map) {
  if (!clusters.length)
    return empty("No clusters yet", "ClusterAg finds them at the first tuning, once the store has places.");
  const buttons = clusters.map((cluster, index) => {
    const onclick = ({ currentTarget: own }) => {
      const chosen = own.ariaPressed !== "true";
      for (const other of buttons) other.ariaPressed = String(chosen && other === own);
      map.highlight(chosen ? cluster.number : null);
    };
    return h(
      "button",
      {
        type: "button",
        "aria-pressed": String(map.cluster === cluster.number),
        "--colour": clusterColour(cluster.number),
        onclick,
      },
      h("b", {}, `Cluster ${cluster.number}`),
      h("span", {}, count(cluster.size, "place")),
      words[index].map((line) => h("span.muted", {}, line)),
    );
  });
  return h(
    "ul",
    {},
    buttons.map((element) => h("li", {}, element)),
  );
}
