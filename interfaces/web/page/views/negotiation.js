// The negotiation: conversations as they are logged, and one of them in full.

import { followLog, get } from "../lib/api.js";
import { button, debounced, field, fill, h } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { linkTo } from "../lib/question.js";
import { empty, loader } from "../lib/states.js";
import { conversation as drawConversation } from "./conversation.js";

const PAGE = 20;

/** Without a conversation in the address it shows the latest, as each arrives, and puts that in the address. */
export function negotiation(main, _me, signal) {
  const search = h("input", {
    type: "search",
    placeholder: "User, place or id",
    oninput: debounced(() => showPage(null)),
  });
  const [list, detail, indicator] = [
    h("div.conversations"),
    h("section.panel.detail"),
    h("span.live", { role: "status" }),
  ];
  const follow = h("a", { href: "#/negotiation" }, "Follow the latest");
  const side = h("section.panel.past", { "aria-label": "Conversations" }, field("Find a conversation", search), list);
  const heading = h("div.heading", {}, h("h1", {}, "The negotiation"), indicator, follow);
  main.append(h("div.negotiation", {}, heading, detail, side));
  const [loadList, loadDetail] = [loader(list), loader(detail)];
  let [pinned, shown, after, connected, stale, grown, playing] = [null, undefined, null, true, false, false, false];
  follow.onclick = () => {
    [search.value, playing] = ["", false];
  };

  function showPage(cursor) {
    after = cursor;
    loadList(() => get("conversations", { q: search.value, after, limit: PAGE }), drawList);
  }

  function drawList({ items, next }) {
    if (!pinned && after === null) show(items[0]?.conversation);
    if (!items.length)
      return empty(search.value ? "Nothing found" : "No conversations yet", "The log keeps only the latest.");
    const pages = [
      after !== null && button("", () => showPage(null), "Newest"),
      next && button("", () => showPage(next), "Older"),
    ];
    return [h("ul", {}, items.map(entry)), h("div.pages", {}, pages)];
  }

  function entry({ conversation, time, sender, gist }) {
    const onclick = () => location.hash === linkTo(conversation) && go(conversation); // the address does not change
    const attributes = { href: linkTo(conversation), "aria-current": conversation === shown && "true", onclick };
    const details = h("span.muted", {}, `${clock(time)} · ${sender} · ${conversation}`);
    return h("li", {}, h("a", attributes, h("span", {}, gist), details));
  }

  function show(conversation) {
    if (!pinned && conversation && !signal.aborted) history.replaceState(null, "", linkTo(conversation));
    if (conversation === shown && detail.firstChild && !grown) return;
    [shown, grown, playing] = [conversation, false, false];
    for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.hash === linkTo(shown) ? "true" : null;
    loadDetail(
      async () => conversation && get(`conversations/${encodeURIComponent(conversation)}`, { wait: 3 }),
      (trace) =>
        trace
          ? drawConversation(trace, (is) => (playing = is))
          : empty("Nothing to show", h("a", { href: "#/ask" }, "Ask a question"), ", here or anywhere."),
    );
  }

  /** Whether the reader is at something that a refresh would take away. */
  function isHeld() {
    return (
      playing || after !== null || [list, detail].some((part) => part.querySelector(":focus-visible, dialog[open]"))
    );
  }

  function showLiveState() {
    const state = connected ? (pinned || search.value || isHeld() ? "paused" : "on") : "off";
    if (state !== indicator.dataset.state)
      fill(indicator, { on: "Live", paused: "Paused", off: "Reconnecting…" }[state]);
    indicator.dataset.state = state;
    follow.hidden = state !== "paused";
  }

  followLog(
    signal,
    (lines) => {
      stale ||= lines.length > 0;
      grown ||= lines.some((line) => line.conversation === shown);
    },
    (state) => {
      connected = state;
      stale ||= state;
      showLiveState();
    },
  );
  // Slowly enough to watch a busy society.
  const timer = setInterval(() => {
    showLiveState();
    if (!stale || isHeld()) return;
    stale = false;
    if (pinned) show(pinned);
    showPage(null);
  }, 500);
  signal.addEventListener("abort", () => clearInterval(timer));

  return go;

  function go(conversation) {
    pinned = conversation || null;
    if (!pinned) after = null;
    showLiveState();
    if (pinned) show(pinned);
    if (pinned && list.firstChild) detail.scrollIntoView({ block: "nearest" });
    else showPage(null);
  }
}
