// Signing in by hand.

import { signIn } from "../lib/api.js";
import { field, fill, h } from "../lib/dom.js";
import { sentence } from "../lib/words.js";

export function door(main, problem, entered) {
  const code = h("input", { type: "password", required: true, autocomplete: "off" });
  const complaint = h("p.complaint", { role: "alert" }, problem && sentence(problem.message));
  const onsubmit = (event) => {
    event.preventDefault();
    const given = code.value.split("#code=").at(-1);
    signIn(given).then(entered, (error) => fill(complaint, sentence(error.message)));
  };
  document.title = "Sign in · Waymoot";
  main.append(
    h(
      "form.panel.door",
      { onsubmit },
      h("h1", {}, "Sign in"),
      h("p.muted", {}, "Open the link that ", h("code", {}, "waymoot link"), " prints, or paste it here."),
      field("Link, or an account's token", code),
      complaint,
      h("button.primary", {}, "Sign in"),
    ),
  );
}
