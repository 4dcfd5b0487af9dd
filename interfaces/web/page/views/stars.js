// Five stars that rate a place, and the button that takes it back. Its layout never shifts under a tap.

import { button, fill, h } from "../lib/dom.js";
import { count, nameOf } from "../lib/format.js";
import { changeOf, rate, undo } from "../lib/ratings.js";
import { showError } from "../lib/states.js";

/** A tap within this many milliseconds of the last corrects it. */
const CORRECTION_MS = 2000;

/** `given` is the stored rating, if any. Taps count only while `isLive`. */
export function stars(user, place, { given = null, isLive = () => true }) {
  let [confirmed, touched, tappedAt, waiting] = [given, false, 0, 0];
  const buttons = [1, 2, 3, 4, 5].map((value) =>
    h("button.star", {
      type: "button",
      "aria-label": count(value, "star"),
      tabindex: value === 1 ? 0 : -1,
      onclick: () => isLive() && give(value),
    }),
  );
  // One stop for the Tab key; the arrow keys choose among the five.
  const onkeydown = ({ key, target }) => {
    buttons[buttons.indexOf(target) + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)]?.focus();
  };
  const action = h("span.action");
  const element = h(
    "div.stars",
    { role: "toolbar", "aria-label": `Rate ${nameOf(place)}`, onkeydown },
    action,
    buttons,
  );
  show(given);
  return element;

  function show(rating) {
    buttons.forEach((star, index) => {
      star.setAttribute("aria-pressed", index + 1 === Math.round(rating));
    });
    // The second click of a double click would hit whichever button has replaced the first.
    const once = (label, act) => button(".quiet", ({ detail }) => detail < 2 && !waiting && act(), label);
    const hadFocus = action.contains(document.activeElement);
    const undoable = (touched || given) && changeOf(user, place);
    const control = undoable ? once("Undo", takeBack) : rating && once("Remove", () => give(null));
    fill(action, control || h("span.muted", {}, "Rate"));
    if (hadFocus) buttons[0].focus({ preventScroll: true });
  }

  function give(rating) {
    const correction = Date.now() - tappedAt < CORRECTION_MS;
    [touched, tappedAt] = [true, Date.now()];
    track(rate(user, place, rating, correction));
  }

  function takeBack() {
    tappedAt = 0;
    track(undo(user, place));
  }

  async function track(writing) {
    waiting++;
    element.setAttribute("aria-busy", "true");
    if (!action.contains(document.activeElement)) fill(action, h("span.muted", { role: "status" }, "Saving…"));
    try {
      confirmed = await writing;
    } catch (error) {
      showError(error);
    }
    if (--waiting) return;
    element.removeAttribute("aria-busy");
    show(confirmed);
  }
}
