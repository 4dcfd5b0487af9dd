// Who is present, and who was lately restarted.

import { h, panel } from "../lib/dom.js";
import { ago, capital } from "../lib/format.js";
import { badge, DESCRIPTIONS } from "../lib/voters.js";

/** An agent that began this much later than the oldest counts as restarted, for an hour. */
const [LATER_MS, RECENT_MS] = [5000, 3_600_000];

export function agentsPanel({ agents, delegates, guide, time }) {
  const pool = delegates.filter(({ name }) => /^delegate\d$/.test(name));
  const builtIn = [
    ...agents.filter(({ name }) => name in DESCRIPTIONS),
    ...(pool.length ? [{ ...pool[0], name: "Delegates", ready: pool.every(({ ready }) => ready) }] : []),
    ...(guide ? [{ ...guide, name: "GuideAg" }] : []),
  ];
  const own = [
    ...agents
      .filter(({ name }) => !(name in DESCRIPTIONS))
      .map((agent) => ({ ...agent, about: "a proposer of your own" })),
    ...delegates
      .filter((agent) => !pool.includes(agent))
      .map((agent) => ({ ...agent, about: "a delegate of your own" })),
  ];
  const oldest = Math.min(...builtIn.filter(({ since }) => since).map(({ since }) => Date.parse(since)));
  const stateOf = ({ name, ready, pid }) =>
    ready ? "ready" : pid ? "starting" : !agents[0].pid && name !== "CorAg" ? "unknown" : "missing";
  const tile = (agent) => {
    const [began, age] = [Date.parse(agent.since), Date.parse(time) - Date.parse(agent.since)];
    const isRestarted = !agent.about && began - oldest > LATER_MS && age < RECENT_MS;
    return h(
      "li",
      { "data-state": stateOf(agent) },
      badge(agent.name),
      h("span.muted", {}, capital(agent.about ?? DESCRIPTIONS[agent.name])),
      h(
        "span.presence",
        {},
        capital(stateOf(agent)),
        agent.replicas > 1 && h("span.muted", {}, ` · ${agent.replicas} replicas`),
      ),
      h(
        isRestarted ? "span.restarted" : "span.muted",
        {},
        agent.since && `${isRestarted ? "Restarted" : "Started"} ${ago(age)}`,
      ),
    );
  };
  return panel("Agents", h("ul.agents", {}, [...builtIn, ...own].map(tile)));
}
