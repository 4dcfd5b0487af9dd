// Lists of stored rows, as Mine shows them.

import { get } from "../lib/api.js";
import { button, h } from "../lib/dom.js";
import { written } from "../lib/ratings.js";
import { loader, showError } from "../lib/states.js";

export const title = (text, detail) =>
  h("span.name", {}, h("span", { dir: "auto" }, text), detail && h("span.muted", {}, detail));

/** `fetch(after)` gives a page's `items` and `next`, and `line` draws one. Returns the list, and what loads it afresh. */
export function rowList(fetch, line, none) {
  const element = h("div.rows");
  const load = loader(element);
  const lines = async (after) => {
    const { items, next } = await fetch(after);
    const older = async () => {
      more.firstChild.disabled = true;
      const found = await lines(next).catch(showError);
      more.firstChild.disabled = false;
      if (found) more.replaceWith(...found);
      found?.[0]?.querySelector("button")?.focus();
    };
    const more = h("li", {}, button("", older, "Older"));
    return [...items.map((item) => h("li", {}, line(item))), ...(next ? [more] : [])];
  };
  const reload = () =>
    load(
      () => written().then(() => lines()),
      (found) => (found.length ? h("ul", {}, found) : h("p.muted", {}, none)),
    );
  reload();
  return [element, reload];
}

export const pageOf = (table, query) => (after) => get(table, { ...query, after, limit: 10 });

/** A button that removes a row and then, if it can be, brings it back. The row keeps its place meanwhile. `remove` may decline, by false. */
export function removal(name, remove, restore, label = "Remove") {
  let isRemoved = false;
  const control = h("button.quiet", { type: "button", onclick: flip }, label, h("span.unseen", {}, ` ${name}`));
  return control;

  async function flip({ detail }) {
    if (detail > 1 || control.ariaBusy || control.ariaDisabled) return;
    control.ariaBusy = "true";
    try {
      if ((await (isRemoved ? restore : remove)()) !== false) isRemoved = !isRemoved;
      control.closest("li")?.classList.toggle("removed", isRemoved);
      control.firstChild.textContent = isRemoved ? (restore ? "Undo" : "Removed") : label;
      control.ariaDisabled = isRemoved && !restore ? "true" : null;
    } catch (error) {
      showError(error);
    }
    control.ariaBusy = null;
  }
}
