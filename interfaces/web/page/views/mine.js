// Mine: all that is stored of a user, to change or remove.

import { call, endSession, get } from "../lib/api.js";
import { confirmed } from "../lib/confirm.js";
import { button, fill, h, panel } from "../lib/dom.js";
import { savedQuestion } from "../lib/question.js";
import { forgetChanges } from "../lib/ratings.js";
import { empty, showError } from "../lib/states.js";
import { LatestChange } from "./latest-change.js";
import { friendsPanel, trustPanel } from "./mine-people.js";
import { feedbackPanel, ratingsPanel, tastesPanel, visitsPanel } from "./mine-places.js";

export function mine(main, me) {
  const { user } = savedQuestion(me);
  const heading = h("div.heading", {}, h("h1", {}, me.user ? "Mine" : `All about ${user || "a user"}`));
  if (!user)
    return void main.append(
      heading,
      empty("Nobody is chosen", "Type a user under ", h("a", { href: "#/ask" }, "Ask"), "."),
    );
  const [places, people] = [h("div.column"), h("div.column")];
  const draw = () => {
    fill(places, ratingsPanel(user), visitsPanel(user), feedbackPanel(user, "save"), feedbackPanel(user, "dismiss"));
    fill(people, tastesPanel(user), friendsPanel(user), trustPanel(user), dataPanel(me, user, draw));
  };
  const latest = new LatestChange(draw);
  latest.show({ user });
  draw();
  main.append(h("div.mine", {}, heading, latest.element, places, people));
}

function dataPanel(me, user, onErased) {
  const download = async () => {
    const file = new Blob([JSON.stringify(await get("export", { user }), null, 2)], { type: "application/json" });
    h("a", { href: URL.createObjectURL(file), download: "waymoot.json" }).click();
  };
  const erase = async ({ currentTarget: own }) => {
    const consequence = "Ratings, visits, tastes, friendships and the account all go. This cannot be undone.";
    if (own.ariaBusy || !(await confirmed(`Erase everything about ${user}?`, consequence, "Erase everything"))) return;
    own.ariaBusy = "true";
    try {
      await call("DELETE", `users/${encodeURIComponent(user)}`);
      if (me.user) return endSession("Everything about you has been erased, and your account with it.");
      forgetChanges();
      onErased();
    } catch (error) {
      showError(error);
    }
    own.ariaBusy = null;
  };
  const buttons = [button("", () => download().catch(showError), "Download"), button("", erase, "Erase…")];
  return panel(
    "Your data",
    h("p.muted", {}, "A file with all of the above, or an end to it."),
    h("p.row", {}, buttons),
  );
}
