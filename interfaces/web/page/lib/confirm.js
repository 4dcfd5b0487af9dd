// Asking before something that cannot be undone.

import { button, h } from "./dom.js";

/** Resolves to whether the button with that `label` was chosen. The second tap of a double tap chooses nothing. */
export function confirmed(question, consequence, label) {
  const choice = (selector, text, value) => button(selector, ({ detail }) => detail < 2 && dialog.close(value), text);
  const dialog = h(
    "dialog.panel.confirm",
    { "aria-labelledby": "confirming" },
    h("h2", { id: "confirming" }, question),
    h("p", {}, consequence),
    h("p.row", {}, choice("", "Keep it", ""), choice(".danger", label, "yes")),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
