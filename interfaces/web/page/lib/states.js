// What a part of the page shows while it is empty, loading or failed.

import { button, fill, h } from "./dom.js";
import { sentence } from "./words.js";

export function empty(title, ...children) {
  return h("div.state", {}, h("strong", {}, title), h("p", {}, ...children));
}

export function failed(error, retry) {
  const words = [h("strong", {}, "That did not work"), h("p", {}, sentence(error.message))];
  return h("div.state.failed", { role: "alert" }, words, button("", retry, "Try again"));
}

/** Gives a function that fills `target` with what some work draws. Only the latest call counts. */
export function loader(target) {
  let latest = 0;
  return async function load(work, draw) {
    const turn = ++latest;
    target.setAttribute("aria-busy", "true");
    if (!target.firstChild || target.querySelector(":scope > .state")) {
      fill(target, h("div.state.loading", { role: "status" }, "Loading…"));
    }
    const show = await work().then(
      (result) => () => draw(result),
      (error) => () => failed(error, () => load(work, draw)),
    );
    if (turn === latest) fill(target, show()).removeAttribute("aria-busy");
  };
}
