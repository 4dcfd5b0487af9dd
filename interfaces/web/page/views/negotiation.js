// The negotiation: conversations as they are logged, and one of them as a sequence diagram.

import { followLog, get } from "../lib/api.js";
import { button, debounced, field, fill, h } from "../lib/dom.js";
import { linkTo } from "../lib/question.js";
import { empty, loader } from "../lib/states.js";
import { clock } from "../lib/words.js";
import { diagram } from "./diagram.js";

const PAGE = 20;

/** Without a conversation in the address it shows the latest, as each arrives. */
export function negotiation(main, _me, signal) {
  const search = h("input", {
    type: "search",
    placeholder: "User, place or id",
    oninput: debounced(() => turnTo(null)),
  });
  const [list, stage, light] = [h("div.conversations"), h("section.panel.stage"), h("span.live", { role: "status" })];
  const follow = h("a", { href: "#/negotiation" }, "Follow the latest");
  const side = h("section.panel.past", { "aria-label": "Conversations" }, field("Find a conversation", search), list);
  const heading = h("div.heading", {}, h("h1", {}, "The negotiation"), light, follow);
  main.append(h("div.negotiation", {}, heading, stage, side));
  const [loadList, loadStage] = [loader(list), loader(stage)];
  let [pinned, shown, after, connected, stale] = [null, undefined, null, true, false];

  function turnTo(cursor) {
    after = cursor;
    loadList(() => get("conversations", { q: search.value, after, limit: PAGE }), drawList);
  }

  function drawList({ items, next }) {
    if (!pinned && after === null) show(items[0]?.conversation);
    if (!items.length)
      return empty(search.value ? "Nothing found" : "No conversations yet", "The log keeps only the latest.");
    const pages = [
      after !== null && button("", () => turnTo(null), "Newest"),
      next && button("", () => turnTo(next), "Older"),
    ];
    return [h("ul", {}, items.map(entry)), h("div.pages", {}, pages)];
  }

  function entry({ conversation, time, sender, gist }) {
    const attributes = { href: linkTo(conversation), "aria-current": conversation === shown && "true" };
    const details = h("span.muted", {}, `${clock(time)} · ${sender} · ${conversation}`);
    return h("li", {}, h("a", attributes, h("span", {}, gist), details));
  }

  function show(conversation) {
    if (conversation === shown && stage.firstChild) return;
    shown = conversation;
    for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.hash === linkTo(shown) ? "true" : null;
    loadStage(
      async () => conversation && get(`conversations/${encodeURIComponent(conversation)}`, { wait: 3 }),
      (trace) =>
        trace
          ? diagram(trace)
          : empty("Nothing to show", h("a", { href: "#/ask" }, "Ask a question"), ", here or anywhere."),
    );
  }

  function signalState() {
    light.dataset.state = connected ? (pinned ? "paused" : "on") : "off";
    fill(light, { on: "Live", paused: "Paused", off: "Reconnecting…" }[light.dataset.state]);
    follow.hidden = !pinned;
  }

  followLog(
    signal,
    (lines) => {
      stale ||= lines.length > 0;
    },
    (state) => {
      connected = state;
      stale ||= state;
      signalState();
    },
  );
  // A busy society is shown at a pace that one can watch, and nothing moves from under the keyboard or a dialog.
  const timer = setInterval(() => {
    const inUse = (pinned ? [list] : [list, stage]).some((part) => part.querySelector(":focus-visible, dialog[open]"));
    if (!stale || after !== null || inUse) return;
    stale = false;
    turnTo(null);
  }, 600);
  signal.addEventListener("abort", () => clearInterval(timer));

  return (conversation) => {
    pinned = conversation || null;
    signalState();
    if (pinned) show(pinned);
    if (pinned && list.firstChild) stage.scrollIntoView({ block: "nearest" });
    else turnTo(null);
  };
}
