// The form for signing in with a pasted link or token.

import { signIn } from "../lib/api.js";
import { field, fill, h } from "../lib/dom.js";
import { errorText } from "../lib/words.js";

export const whyNotSignedIn = (error) =>
  error.status === 401 ? "That link is used or expired. Ask whoever gave it to you for a new one." : errorText(error);

/** `news` says why the form is shown, if there is a reason. */
export function signInForm(main, news, onSignedIn) {
  const code = h("input", { type: "password", required: true, autocomplete: "off" });
  const message = h("p.notice", { role: "alert", hidden: !news }, news);
  const onsubmit = (event) => {
    event.preventDefault();
    const given = code.value.split("#code=").at(-1);
    signIn(given).then(onSignedIn, (error) => (fill(message, whyNotSignedIn(error)).hidden = false));
  };
  const forOperators = h(
    "details.muted",
    {},
    h("summary", {}, "I run this society"),
    h("code", {}, "waymoot link"),
    " prints a link. An account's token works too.",
  );
  document.title = "Sign in · Waymoot";
  main.append(
    h(
      "form.panel.sign-in",
      { onsubmit },
      h("h1", {}, "Sign in"),
      message,
      h("p.muted", {}, "Open the link that you were given, scan its code, or paste it here."),
      field("Your link", code),
      h("button.primary", {}, "Sign in"),
      forOperators,
    ),
  );
}
