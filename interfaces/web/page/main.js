// Signing in, and showing the view that the address names.

import { get, hasSession, signIn, signOut } from "./lib/api.js";
import { weatherCredit } from "./lib/credits.js";
import { button, fill, h } from "./lib/dom.js";
import { loadKinds } from "./lib/kinds.js";
import { forgetQuestion } from "./lib/question.js";
import { forgetChanges } from "./lib/ratings.js";
import { failed } from "./lib/states.js";
import { ask } from "./views/ask.js";
import { forgetLinkError, linkErrorNotice, saveLinkError } from "./views/link-error.js";
import { mine } from "./views/mine.js";
import { negotiation } from "./views/negotiation.js";
import { signInForm, whyNotSignedIn } from "./views/sign-in.js";
import { society } from "./views/society.js";
import { vote } from "./views/vote.js";

// `open(main, me, signal)` draws a view, which lasts until `signal` aborts. It may return a function that takes the id
// in the address. `me` is the reply of GET /api/session.
const VIEWS = {
  ask: { title: "Ask", open: ask },
  mine: { title: "Mine", open: mine },
  vote: { title: "Vote", open: vote, operators: true },
  negotiation: { title: "Negotiation", open: negotiation, operators: true },
  society: { title: "Society", open: society, operators: true },
};
const PARTS = ["main", "nav", ".account", ".banner", "footer"];
const [main, nav, account, banner, footer] = PARTS.map((part) => document.querySelector(part));
/** Where the address of a shared conversation waits, for a link that signs in. */
const WANTED = "waymoot-wanted";
let me = null;
let current = null;

/** `news` says why the session ended. */
async function start(news) {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  let problem = null;
  if (code) {
    history.replaceState(null, "", location.pathname + (localStorage.getItem(WANTED) ?? ""));
    problem = await signIn(code).catch(whyNotSignedIn);
    if (problem && hasSession()) saveLinkError(problem);
    else forgetLinkError();
  }
  try {
    me = hasSession() ? await get("session") : null;
    if (me) await loadKinds();
  } catch (error) {
    if (!hasSession()) return; // it has ended, which starts this again
    return fill(
      main,
      failed(error, () => start()),
    );
  }
  closeView();
  fill(account, themeSwitch(), me && [h("span.who", {}, me.name), button(".quiet", signOut, "Sign out")]);
  fill(banner, me && linkErrorNotice(me));
  localStorage.removeItem(WANTED);
  if (me) return route();
  if (location.hash.startsWith("#/negotiation/")) localStorage.setItem(WANTED, location.hash);
  fill(nav);
  fill(footer);
  signInForm(fill(main), problem ?? news, () => start());
}

function route() {
  const [, name, argument] = location.hash.split("/");
  const allowed = Object.keys(VIEWS).filter((key) => me.role === "operator" || !VIEWS[key].operators);
  const key = allowed.includes(name) ? name : "ask";
  if (current?.key !== key) {
    const moved = current !== null;
    closeView();
    const link = (to) => h("a", { href: `#/${to}`, "aria-current": to === key && "page" }, VIEWS[to].title);
    fill(nav, allowed.map(link));
    // The messages and clusters that operators see may hold weather that was looked up.
    fill(footer, me.notice && h("p", {}, `${me.notice}.`), me.tiles && VIEWS[key].operators && weatherCredit());
    document.title = `${VIEWS[key].title} · Waymoot`;
    const controller = new AbortController();
    current = { key, controller, go: VIEWS[key].open(fill(main), me, controller.signal) };
    if (moved) main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  current.go?.(new URLSearchParams(`id=${argument ?? ""}`).get("id"));
}

function closeView() {
  current?.controller.abort();
  current = null;
  fill(document.querySelector(".toast"));
}

function themeSwitch() {
  const root = document.documentElement;
  const isDark = () =>
    (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  const flip = () => {
    root.dataset.theme = localStorage.theme = isDark() ? "light" : "dark";
  };
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  return h("button.quiet.theme", { type: "button", onclick: flip, "aria-label": "Switch between light and dark" });
}

addEventListener("hashchange", () => (me && !location.hash.startsWith("#code=") ? route() : start()));
addEventListener("sessionchange", ({ detail }) => {
  me = null;
  forgetLinkError();
  if (!hasSession()) {
    forgetQuestion();
    forgetChanges();
  }
  start(detail);
});
start();
