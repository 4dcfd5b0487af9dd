// One conversation: who was absent, a group's rounds, and its messages to play through.

import { h } from "../lib/dom.js";
import { clock, count } from "../lib/format.js";
import { linkTo } from "../lib/question.js";
import { diagram, duration } from "./diagram.js";
import { player } from "./player.js";
import { rounds } from "./rounds.js";

const VERBS = {
  request: "asks",
  "query-ref": "asks",
  cfp: "calls on",
  propose: "proposes to",
  "accept-proposal": "accepts the proposal of",
  "reject-proposal": "rejects the proposal of",
  refuse: "refuses",
  inform: "tells",
};

/** `onActive` hears whether the reader is mid-way through it. */
export function conversation({ conversation: id, messages, votes, groups }, onActive) {
  const [first] = messages;
  const missing = [...new Set(votes.flatMap((vote) => vote.missing))];
  const isLate = (voter) => messages.some(({ receiver, performative }) => receiver === voter && performative === "cfp");
  const absence = (voter) =>
    h(
      "p.notice.bad",
      {},
      isLate(voter)
        ? `${voter} was late: it was called, and did not vote in time.`
        : `${voter} was missing, and could not be called.`,
    );
  const parts = partsOf(messages).map((part) => ({
    ...part,
    diagram: diagram(part.messages, first, part.isTalks ? [] : missing),
  }));
  const rows = parts.flatMap((part) => [...part.diagram.querySelectorAll("li")]);
  const tell = (index) => {
    const { sender, receiver, performative, gist } = messages[index];
    return `${sender} ${VERBS[performative] ?? `says ${performative} to`} ${receiver}: ${gist}`;
  };
  const facts = [
    clock(first.time),
    count(messages.length, "message"),
    duration(new Date(messages.at(-1).time) - new Date(first.time)),
  ];
  return [
    h("h2", {}, first.gist),
    h("p.muted", {}, `${facts.join(" · ")} · `, h("a", { href: linkTo(id), title: "A link to this conversation" }, id)),
    missing.map(absence),
    groups.map(rounds),
    h(
      "div.played",
      {},
      parts.map(({ title, diagram }) => [parts.length > 1 && h("h3", {}, title), diagram]),
      player(rows, tell, onActive),
    ),
  ];
}

/** Runs of messages: each request begins one, and so do the start and the end of a group's talks. */
function partsOf(messages) {
  const parts = [];
  for (const message of messages) {
    const [last, isTalks] = [parts.at(-1), message.acl.ontology === "waymoot-group"];
    const opens = message.performative === "request" && message.sender === messages[0].sender;
    if (!last || opens || isTalks !== last.isTalks) {
      const title = isTalks
        ? "The delegates negotiate"
        : !last
          ? "The vote"
          : opens
            ? `Another round: ${message.gist}`
            : "The answer";
      parts.push({ title, isTalks, messages: [] });
    }
    parts.at(-1).messages.push(message);
  }
  return parts;
}
