// The society: who is present, what the store holds, what the tuning learned, whether it works, and the clusters.

import { get, pause } from "../lib/api.js";
import { fill, h, panel } from "../lib/dom.js";
import { ago, clock, count, number, percent } from "../lib/format.js";
import { PlaceMap } from "../lib/map.js";
import { failed, loader } from "../lib/states.js";
import { badge, sortVoters, stackedBar } from "../lib/voters.js";
import { agentsPanel } from "./agents.js";
import { clusterList } from "./clusters.js";
import { noTown } from "./no-town.js";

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
  const map = new PlaceMap(mapElement, me, signal, { byCluster: true });
  const loadClusters = loader(list);
  let [drawn, clustered] = [null, null];

  async function refresh() {
    const [now, engagement] = await Promise.all([get("society"), get("engagement")]).catch((error) => [error]);
    if (signal.aborted) return;
    const isEmpty = now.rows && !(now.rows.places || now.rows.ratings || now.rows.checkins);
    const parts =
      now instanceof Error
        ? [failed(now, refresh)]
        : [isEmpty && noTown(), agentsPanel(now), tuning(now), acting(engagement), data(now), weights(now, me)];
    const text = parts.map((part) => part.textContent).join();
    if (text !== drawn) fill(facts, parts);
    drawn = text;
    if (now instanceof Error || clustered === `${now.generation} ${now.version}`) return;
    if (clustered) map.fitted ? map.load() : map.begin();
    clustered = `${now.generation} ${now.version}`;
    await loadClusters(
      () => get("clusters"),
      (found) => clusterList(found, map),
    );
  }

  (async () => {
    while (!signal.aborted) {
      const began = performance.now();
      if (!document.hidden) await refresh();
      await pause(Math.max(1000, 4 * (performance.now() - began))); // the clusters of a large store take a while
    }
  })();
}

const figures = (pairs) =>
  h(
    "dl.figures",
    {},
    pairs.map(([label, value]) => h("div", {}, h("dt.muted", {}, label), h("dd", {}, value))),
  );

function data({ users, rows }) {
  return panel(
    "Data",
    figures(
      [["Users", users], ...Object.entries(TABLES).map(([table, label]) => [label, rows[table]])].map(
        ([label, value]) => [label, number(value)],
      ),
    ),
  );
}

function tuning({ generation, tuning: last, tuning_since: since, version, time }) {
  const age = (then) => ago(Date.parse(time) - Date.parse(then));
  const when = last?.ended
    ? ` ${age(last.ended)}, at ${clock(last.ended)}, in ${Math.ceil((Date.parse(last.ended) - Date.parse(last.began)) / 1000)} s`
    : "";
  return panel(
    "Tuning",
    h(
      "p",
      {},
      last
        ? `Tuned${when}, on ${count(last.rows, "row")}. That is generation ${generation}.`
        : "Not tuned yet. The agents use their built-in weights.",
    ),
    last && h("p.muted", {}, `Since then: ${count(version - last.version, "write")}. They count in answers already.`),
    since && h("p.notice.working", { role: "status" }, `A tuning is under way. It began ${age(since)}.`),
  );
}

function acting({ answers, acted_on: actedOn, opened, saved, dismissed }) {
  const words = answers
    ? `${number(actedOn)} of ${count(answers, "answer")} (${percent(actedOn / answers)}) had a place opened, saved or dismissed.`
    : "No answer has been given yet.";
  return panel(
    "Are answers acted on?",
    h("p", {}, words),
    figures(
      Object.entries({ Opened: opened, Saved: saved, Dismissed: dismissed }).map(([label, value]) => [
        label,
        number(value),
      ]),
    ),
  );
}

function weights({ footings: segments }, { method }) {
  if (method === "paper")
    return panel(
      "Weights of the vote",
      h("p", {}, "This society votes by the papers' method, in which every voter counts the same."),
    );
  const row = ({ footing: segment, learned, weights: shares }) =>
    h(
      "li",
      {},
      h("span", {}, SEGMENTS[segment] ?? segment, !learned && h("span.muted", {}, " · built in")),
      stackedBar(shares, 1, percent),
      h(
        "span.shares.muted",
        {},
        sortVoters(Object.keys(shares))
          .map((voter) => `${voter} ${percent(shares[voter])}`)
          .join(" · "),
      ),
    );
  return panel(
    "Weights of the vote",
    h(
      "p.muted",
      {},
      "They go by what is known of the user. A voter that is missing, or has no data in this store, has no share.",
    ),
    h("ul.weights", {}, segments.map(row)),
    h("p.legend", {}, sortVoters(segments.flatMap(({ weights: shares }) => Object.keys(shares))).map(badge)),
  );
}
