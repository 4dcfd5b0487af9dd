// One conversation as a sequence diagram. Each message is a button that opens it.

import { button, h } from "../lib/dom.js";
import { clock, count, number } from "../lib/format.js";
import { linkTo } from "../lib/request.js";
import { sortVoters } from "../lib/voters.js";

const MAX_CHARACTERS = 60_000;

export function diagram({ conversation, messages }) {
  const [first] = messages;
  const others = sortVoters(messages.flatMap(({ sender, receiver }) => [sender, receiver]));
  const parties = [...new Set([first.sender, first.receiver, ...others])];
  const since = (message, start = first) => new Date(message.time) - new Date(start.time);
  const byToken = new Map(messages.map((message) => [message.acl["reply-with"], message]));
  const element = h("div");

  function row(message, index) {
    const [from, to] = [message.sender, message.receiver].map((name) => parties.indexOf(name));
    const asked = message.acl["in-reply-to"] && byToken.get(message.acl["in-reply-to"]);
    const took =
      asked?.acl["reply-by"] && !message.performative.endsWith("-proposal") && duration(since(message, asked));
    const place = {
      "--from": Math.min(from, to),
      "--span": Math.abs(to - from),
      "data-performative": message.performative,
    };
    return h(
      "li",
      { "--index": index },
      button(
        "",
        () => openMessage(element, message),
        h("span.time", {}, `+${duration(since(message))}`),
        h("span.unseen", {}, `${message.sender} to ${message.receiver}`),
        h(
          "span.lanes",
          {},
          h(
            to > from ? "span.arrow.right" : "span.arrow.left",
            place,
            h("span", {}, h("b", {}, message.performative), took && h("i", {}, ` in ${took}`)),
          ),
        ),
        h("span.gist", {}, message.gist),
      ),
    );
  }

  const short = (name) => (parties.length > 4 && name.endsWith("Ag") ? [name.slice(0, -2), h("i", {}, "Ag")] : name);
  const party = (name) => h("span", { "data-voter": name }, h("b", {}, short(name)));
  const facts = [clock(first.time), count(messages.length, "message"), duration(since(messages.at(-1)))];
  element.append(
    h("h2", {}, first.gist),
    h(
      "p.muted",
      {},
      `${facts.join(" · ")} · `,
      h("a", { href: linkTo(conversation), title: "A link to this conversation" }, conversation),
    ),
    h(
      "div.diagram",
      { "--parties": parties.length },
      h("div.parties", { "aria-hidden": "true" }, h("span.lanes", {}, parties.map(party))),
      h("ol", {}, messages.map(row)),
    ),
  );
  return element;
}

function duration(milliseconds) {
  return milliseconds < 10_000 ? `${number(milliseconds)} ms` : `${number(Math.round(milliseconds / 1000))} s`;
}

function openMessage(parent, { sender, receiver, performative, acl, content }) {
  const fields = Object.entries(acl).filter(([, value]) => value !== null);
  const text = JSON.stringify(content, null, 2);
  const dialog = h(
    "dialog.panel",
    { "aria-labelledby": "message", onclose: () => dialog.remove(), closedby: "any" },
    h(
      "div.summary",
      {},
      h("h2", { id: "message" }, `${sender} → ${receiver}: ${performative}`),
      button("", () => dialog.close(), "Close"),
    ),
    h(
      "dl",
      {},
      fields.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
    ),
    h("h3", {}, "Content"),
    h("pre", { tabindex: 0 }, text.slice(0, MAX_CHARACTERS)),
    text.length > MAX_CHARACTERS &&
      h("p.muted", {}, `Shortened. waymoot trace ${acl["conversation-id"]} --json has it all.`),
  );
  parent.append(dialog);
  dialog.showModal();
}
