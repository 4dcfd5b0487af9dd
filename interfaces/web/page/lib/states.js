// What a part of the page shows while it is empty, loading or failed.

import { button, fill, h } from "./dom.js";
import { sentence } from "./format.js";

export function empty(title, ...children) {
  return h("div.state", {}, h("strong", {}, title), h("p", {}, ...children));
}

export function failed(error, retry) {
  const words = [h("strong", {}, "That did not work"), h("p", {}, sentence(error.message))];
  return h("div.state.failed", { role: "alert" }, words, button("", retry, "Try again"));
}

/** Returns `load(work, draw)`, which awaits `work()` and fills `target` with `draw(result)`. Only its latest call counts. */
export function loader(target) {
  let latest = 0;
  return async function load(work, draw) {
    const call = ++latest;
    target.setAttribute("aria-busy", "true");
    if (!target.firstChild || target.querySelector(":scope > .state")) {
      fill(target, h("div.state.loading", { role: "status" }, "Loading…"));
    }
    const show = await work().then(
      (result) => () => draw(result),
      (error) => () => failed(error, () => load(work, draw)),
    );
    if (call === latest) fill(target, show()).removeAttribute("aria-busy");
  };
}
