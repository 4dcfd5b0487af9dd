// The form for signing in with a pasted link or token.

import { signIn } from "../lib/api.js";
import { field, fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";

export function signInForm(main, problem, onSignedIn) {
  const code = h("input", { type: "password", required: true, autocomplete: "off" });
  const message = h("p.form-error", { role: "alert" }, problem && sentence(problem.message));
  const onsubmit = (event) => {
    event.preventDefault();
    const given = code.value.split("#code=").at(-1);
    signIn(given).then(onSignedIn, (error) => fill(message, sentence(error.message)));
  };
  document.title = "Sign in · Waymoot";
  main.append(
    h(
      "form.panel.sign-in",
      { onsubmit },
      h("h1", {}, "Sign in"),
      h("p.muted", {}, "Open the link that ", h("code", {}, "waymoot link"), " prints, or paste it here."),
      field("Link, or an account's token", code),
      message,
      h("button.primary", {}, "Sign in"),
    ),
  );
}
