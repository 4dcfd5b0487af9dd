// The latest change to a rating, with its Undo. It is drawn with each answer, and never between two taps.

import { button, fill, h } from "../lib/dom.js";
import { count, nameOf } from "../lib/format.js";
import { latestChange, undo, written } from "../lib/ratings.js";
import { showError } from "../lib/states.js";

export class LatestChange {
  constructor(onChanged) {
    this.onChanged = onChanged;
    this.element = h("div.latest", { role: "status" });
  }

  /** The notice stays after Undo, so that a second tap hits nothing else. */
  async show({ user }) {
    await written();
    const change = latestChange(user);
    if (!change) return void fill(this.element);
    const text = h("span", {}, described(change));
    const takeBack = async () => {
      control.disabled = true;
      try {
        const [rating, name] = [await undo(change.user, change.place), nameOf(change.place)];
        fill(text, rating ? `${name} has ${count(rating, "star")} again.` : `The rating of ${name} is taken back.`);
      } catch (error) {
        showError(error);
        this.show({ user });
      }
      this.onChanged();
    };
    const control = button("", takeBack, "Undo");
    fill(this.element, h("p.notice.done", {}, text, control));
  }
}

function described({ place, stars, earlier, unconfirmed }) {
  if (unconfirmed) return `The last change to the rating of ${nameOf(place)} may not have been stored.`;
  if (stars === null) return `You removed the rating of ${nameOf(place)}.`;
  return `You gave ${nameOf(place)} ${count(stars, "star")}${earlier ? `, in place of ${earlier.rating}` : ""}.`;
}
