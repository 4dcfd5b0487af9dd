// The society: who is present, what the store holds, what the tuning learned, and the clusters.

import { get, pause } from "../lib/api.js";
import { fill, h, panel } from "../lib/dom.js";
import { capital, count, nameOf, number } from "../lib/format.js";
import { clusterColour, PlaceMap } from "../lib/map.js";
import { empty, failed, loader } from "../lib/states.js";
import { badge, DESCRIPTIONS, sortVoters, stackedBar } from "../lib/voters.js";

const TABLES = {
  places: "Places",
  ratings: "Ratings",
  checkins: "Check-ins",
  friends: "Friendships",
  trust: "Trust",
  tastes: "Tastes",
  feedback: "Feedback",
};
const SEGMENTS = {
  regular: "Five places or more",
  thin: "One to four places",
  new: "No history",
  "known, positioned": "A history and a position",
  "new, positioned": "A position only",
};

export function society(main, me, signal) {
  const [facts, list] = [
    h("div.facts", {}, h("div.state.loading", { role: "status" }, "Loading…")),
    h("div.summaries"),
  ];
  const mapElement = h("div.map", { role: "region", "aria-label": "Map of the clusters" });
  const clusters = panel("Clusters", h("div.clusters", {}, mapElement, list));
  main.append(h("div.society", {}, h("div.heading", {}, h("h1", {}, "The society")), facts, clusters));
  const map = new PlaceMap(mapElement, me.tiles, signal);
  const loadClusters = loader(list);
  let [drawn, generation] = [null, null];

  async function refresh() {
    const now = await get("society").catch((error) => error);
    const text = now.message ?? JSON.stringify(now);
    if (text === drawn || signal.aborted) return;
    drawn = text;
    if (now instanceof Error) return fill(facts, failed(now, refresh));
    fill(facts, agents(now), data(now), weights(now));
    if (now.generation === generation) return;
    if (generation !== null) map.load(map.box());
    generation = now.generation;
    loadClusters(
      () => get("clusters"),
      (found) => summaries(found.clusters, map),
    );
  }

  (async () => {
    while (!signal.aborted) {
      if (!document.hidden) await refresh();
      await pause(1500);
    }
  })();
}

function agents({ agents }) {
  const withoutCorAg = !agents[0].pid;
  const state = ({ name, ready, pid }) =>
    ready ? "ready" : pid ? "starting" : withoutCorAg && name !== "CorAg" ? "unknown" : "missing";
  const tile = (agent) =>
    h(
      "li",
      { "data-state": state(agent) },
      badge(agent.name),
      h("span.muted", {}, capital(DESCRIPTIONS[agent.name] ?? "an outside proposer")),
      h("span.presence", {}, capital(state(agent)), agent.pid && h("span.muted", {}, ` · pid ${agent.pid}`)),
    );
  return panel("Agents", h("ul.agents", {}, agents.map(tile)));
}

function data({ users, rows, version }) {
  const figure = (label, value) => h("div", {}, h("dt.muted", {}, label), h("dd", {}, number(value)));
  const tables = Object.entries(TABLES).map(([table, label]) => figure(label, rows[table]));
  return panel(
    "Data",
    h("p.muted", {}, `Store version ${number(version)}.`),
    h("dl.figures", {}, figure("Users", users), tables),
  );
}

function weights({ generation, footings: segments }) {
  const tuning = generation ? `Tuning generation ${generation}` : "Not tuned yet";
  const row = ({ footing: segment, learned, weights }) =>
    h(
      "li",
      {},
      h("span", {}, SEGMENTS[segment] ?? segment, !learned && h("span.muted", {}, " · built in")),
      stackedBar(weights, 1, (share) => `${Math.round(100 * share)}%`),
    );
  return panel(
    "Weights of the vote",
    h("p.muted", {}, `${tuning}. They go by what is known of the user, and are built in until there is enough data.`),
    h("ul.weights", {}, segments.map(row)),
    h("p.legend", {}, sortVoters(segments.flatMap(({ weights }) => Object.keys(weights))).map(badge)),
  );
}

function summaries(clusters, map) {
  if (!clusters.length)
    return empty("No clusters yet", "ClusterAg finds them at the first tuning, once the store has places.");
  const buttons = clusters.map((cluster) => {
    const usual = ["weather", "daytime"].map((column) => cluster.usual[column]?.word).filter(Boolean);
    const onclick = ({ currentTarget: own }) => {
      const chosen = own.ariaPressed !== "true";
      for (const other of buttons) other.ariaPressed = String(chosen && other === own);
      map.highlight(chosen ? cluster.number : null);
    };
    return h(
      "button",
      { type: "button", "aria-pressed": "false", "--colour": clusterColour(cluster.number), onclick },
      h("b", {}, capital(cluster.categories.join(", ") || `cluster ${cluster.number}`)),
      h("span", {}, [count(cluster.size, "place"), ...usual].join(" · ")),
      h("span.muted", {}, cluster.typical.map(nameOf).join(", ")),
    );
  });
  return h(
    "ul",
    {},
    buttons.map((element) => h("li", {}, element)),
  );
}
