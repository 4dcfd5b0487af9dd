// The request that the Ask view builds, and that the Vote view asks again. It survives a reload of the tab.

import { call } from "./api.js";

const KEY = "waymoot-question";

export function savedRequest(me) {
  const saved = JSON.parse(sessionStorage.getItem(KEY));
  return saved?.account === me.name ? saved.request : { user: me.user ?? me.example ?? undefined };
}

export function saveRequest(me, request) {
  sessionStorage.setItem(KEY, JSON.stringify({ account: me.name, request }));
}

export const forgetRequest = () => sessionStorage.removeItem(KEY);

export const recommend = (body) => call("POST", "recommendations", { body });

export const linkTo = (conversation) => `#/negotiation/${encodeURIComponent(conversation)}`;
