// What a part of the page shows while it is empty, loading or failed.

import { button, fill, h, toast } from "./dom.js";
import { errorText } from "./words.js";

export const showError = (error) => toast(errorText(error));

/** For `catch`: put the page right, and show the error. */
export const recovering = (recover) => (error) => {
  recover();
  showError(error);
};

/** Buttons among the children stand under the words. */
export function empty(title, ...children) {
  const buttons = children.filter((child) => child instanceof HTMLButtonElement);
  return h(
    "div.state",
    {},
    h("strong", {}, title),
    h(
      "p",
      {},
      children.filter((child) => !buttons.includes(child)),
    ),
    buttons,
  );
}

export function failed(error, retry) {
  const words = [h("strong", {}, "That did not work"), h("p", {}, errorText(error))];
  return h("div.state.failed", { role: "alert" }, words, button("", retry, "Try again"));
}

/**
 * Returns `load(work, draw, beside)`, which awaits `work()` and fills `target` with `draw(result)`, or with `beside()` and
 * the failure. Only its latest call counts.
 */
export function loader(target) {
  let latest = 0;
  return async function load(work, draw, beside) {
    const call = ++latest;
    target.setAttribute("aria-busy", "true");
    if (!target.firstChild || target.querySelector(":scope > .state")) {
      fill(target, h("div.state.loading", { role: "status" }, "Loading…"));
    }
    const show = await work().then(
      (result) => () => draw(result),
      (error) => () => [beside?.(), failed(error, () => load(work, draw, beside))],
    );
    if (call !== latest) return;
    target.removeAttribute("aria-busy");
    fill(target, show());
  };
}
