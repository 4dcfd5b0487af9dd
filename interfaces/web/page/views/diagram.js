// Messages as a sequence diagram. Each is a button that opens it.

import { button, h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { sortVoters } from "../lib/voters.js";

const MAX_CHARACTERS = 60_000;

/** Times count from the message `first`. Those who were `missing` get a lane too. */
export function diagram(messages, first, missing) {
  const speakers = messages.flatMap(({ sender, receiver }) => [sender, receiver]);
  const leading = [first.sender, first.receiver].filter((name) => speakers.includes(name));
  const parties = [...new Set([...leading, ...sortVoters([...speakers, ...missing])])];
  const since = (message, start = first) => new Date(message.time) - new Date(start.time);
  const byToken = new Map(messages.map((message) => [message.acl["reply-with"], message]));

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

  const party = (name) =>
    h(
      missing.includes(name) ? "span.missing" : "span",
      { "data-voter": name },
      h("b", {}, shortened(name, parties.length)),
    );
  const lanes = h("div.parties", { "aria-hidden": "true" }, h("span.lanes", {}, parties.map(party)));
  const element = h("div.diagram", { "--parties": parties.length }, lanes, h("ol", {}, messages.map(row)));
  return element;
}

/** The part in `i` is hidden on a narrow screen. */
function shortened(name, lanes) {
  const [, start, middle, end] = (lanes > 4 && (/^(.+)(Ag)()$/.exec(name) ?? /^(d)(elegate)(\d)$/.exec(name))) || [];
  return start ? [start, h("i", {}, middle), end] : name;
}

export function duration(milliseconds) {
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
