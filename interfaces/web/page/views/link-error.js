// The notice that a sign-in link failed, for someone who was signed in already. It stays until it is dismissed.

import { button, h } from "../lib/dom.js";

const KEY = "waymoot-link-error";

export const saveLinkError = (why) => sessionStorage.setItem(KEY, why);
export const forgetLinkError = () => sessionStorage.removeItem(KEY);

export function linkErrorNotice(me) {
  const why = sessionStorage.getItem(KEY);
  if (!why) return null;
  const dismiss = () => {
    forgetLinkError();
    notice.remove();
  };
  const who = h("strong", {}, `That link did not sign you in: you are still ${me.name}.`);
  const words = h("span", {}, who, " ", why);
  const notice = h("p.notice.bad", { role: "alert" }, words, button("", dismiss, "Dismiss"));
  return notice;
}
