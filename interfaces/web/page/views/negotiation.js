// The negotiation: conversations as they are logged, and one of them as a sequence diagram.

import { followLog, get } from "../lib/api.js";
import { button, debounced, field, fill, h } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { linkTo } from "../lib/request.js";
import { empty, loader } from "../lib/states.js";
import { diagram } from "./diagram.js";

const PAGE = 20;

/** Without a conversation in the address it shows the latest, as each arrives. */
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
  let [pinned, shown, after, connected, stale] = [null, undefined, null, true, false];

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
    const attributes = { href: linkTo(conversation), "aria-current": conversation === shown && "true" };
    const details = h("span.muted", {}, `${clock(time)} · ${sender} · ${conversation}`);
    return h("li", {}, h("a", attributes, h("span", {}, gist), details));
  }

  function show(conversation) {
    if (conversation === shown && detail.firstChild) return;
    shown = conversation;
    for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.hash === linkTo(shown) ? "true" : null;
    loadDetail(
      async () => conversation && get(`conversations/${encodeURIComponent(conversation)}`, { wait: 3 }),
      (trace) =>
        trace
          ? diagram(trace)
          : empty("Nothing to show", h("a", { href: "#/ask" }, "Ask a question"), ", here or anywhere."),
    );
  }

  function showLiveState() {
    indicator.dataset.state = connected ? (pinned ? "paused" : "on") : "off";
    fill(indicator, { on: "Live", paused: "Paused", off: "Reconnecting…" }[indicator.dataset.state]);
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
      showLiveState();
    },
  );
  // Refresh slowly enough to watch a busy society, and not while the keyboard's focus or a dialog is in that part.
  const timer = setInterval(() => {
    const inUse = (pinned ? [list] : [list, detail]).some((part) => part.querySelector(":focus-visible, dialog[open]"));
    if (!stale || after !== null || inUse) return;
    stale = false;
    showPage(null);
  }, 600);
  signal.addEventListener("abort", () => clearInterval(timer));

  return (conversation) => {
    pinned = conversation || null;
    showLiveState();
    if (pinned) show(pinned);
    if (pinned && list.firstChild) detail.scrollIntoView({ block: "nearest" });
    else showPage(null);
  };
}
