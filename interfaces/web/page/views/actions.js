// The buttons of a card. None of them changes the card's size, so no other card slides under a finger.

import { get } from "../lib/api.js";
import { button, h, toggle } from "../lib/dom.js";
import { nameOf } from "../lib/format.js";
import { erase, write } from "../lib/rows.js";
import { recovering, showError } from "../lib/states.js";

const SAME_VISIT_MS = 6 * 3_600_000;

/** Taps count only while `isLive`. `ask` changes the question. */
export function actions(card, place, conversation, { question, isLive, ask }) {
  const row = { user: question.user, place: place.id };
  const tell = (kind, is) =>
    is ? write("feedback", { ...row, kind, conversation }) : erase("feedback", { ...row, kind });
  const object = (because) => () =>
    ask({ objections: [...question.objections, { place: place.id, name: nameOf(place), because }] });
  const isSaved = place.own.feedback.some(({ kind }) => kind === "save");
  const save = toggle(".chip", "Save", isSaved, (is) => tell("save", is), showError);
  let visit = place.own.checkins.find(({ time }) => Date.now() - Date.parse(time) < SAME_VISIT_MS);
  const checkIn = async (is) => {
    await (is ? write("checkins", row) : erase("checkins", { ...row, time: visit.time }));
    if (is) [visit] = (await get("checkins", { ...row, limit: 1 })).items;
  };
  const notForMe = button(".chip", dismiss, "Not for me");
  const buttons = [
    save,
    toggle(".chip", "I was here", !!visit, checkIn, showError),
    button(".chip", () => ask({ like: { id: place.id, name: place.name }, text: "" }), "More like this"),
    place.distance_km !== null && button(".chip", object("far"), "Too far"),
    notForMe,
  ];
  const element = h("div.chips.actions", { role: "group", "aria-label": nameOf(place) }, buttons);
  element.addEventListener("click", (event) => isLive() || event.stopPropagation(), { capture: true });
  return element;

  /** Cover the card, with Undo away from where the finger is. */
  function dismiss() {
    const covered = [...card.children];
    const uncover = () => {
      cover.remove();
      for (const part of covered) part.inert = false;
      notForMe.focus({ preventScroll: true });
    };
    const bringBack = async () => {
      await tell("dismiss", false);
      if (save.ariaPressed === "true") await tell("save", true);
      uncover();
    };
    const unless = (act) => (event) => event.detail < 2 && isLive() && act();
    const undo = button(
      "",
      unless(() => bringBack().catch(showError)),
      "Undo",
    );
    const choices = h("p.row", {}, undo, button("", unless(object("kind")), "Nothing like it"));
    const cover = h(
      "div.cover",
      { role: "status" },
      h(
        "p",
        {},
        `${nameOf(place)} will not be offered again${save.ariaPressed === "true" ? ", and is no longer saved" : ""}.`,
      ),
      choices,
    );
    for (const part of covered) part.inert = true;
    card.append(cover);
    undo.focus({ preventScroll: true });
    tell("dismiss", true).catch(recovering(uncover));
  }
}
