// A user's ratings, above their places: all of them to change or remove, and the latest change to undo.

import { get } from "../lib/api.js";
import { button, fill, h, toast } from "../lib/dom.js";
import { count, nameOf, sentence } from "../lib/format.js";
import { latestChange, undo } from "../lib/ratings.js";
import { loader } from "../lib/states.js";
import { stars } from "./stars.js";

const PAGE = 10;

export class Ratings {
  /** `onChanged` is called after each write. */
  constructor(onChanged) {
    this.onChanged = onChanged;
    this.title = h("summary");
    const list = h("div.given");
    this.load = loader(list);
    this.all = h("details", { ontoggle: () => this.list() }, this.title, list);
    this.latest = h("div", { role: "status" });
    this.element = h("section.ratings", { "aria-label": "Ratings", hidden: true }, this.all, this.latest);
  }

  show(user) {
    this.user = user;
    this.element.hidden = !user;
    fill(this.title, `Ratings by ${user}`);
    this.list();
    this.showLatest();
  }

  list() {
    if (!(this.all.open && this.user)) return;
    this.load(
      () => this.rows(this.user),
      (rows) => (rows.length ? h("ul", {}, rows) : h("p.muted", {}, "None yet.")),
    );
  }

  /** A page of ratings, the latest first, and a button for the next page if there is one. */
  async rows(user, after) {
    const { items, next } = await get("ratings", { user, after, limit: PAGE });
    const listed = items.length ? (await get("places", { id: items.map((row) => row.place) })).items : [];
    const onChanged = () => {
      this.showLatest();
      this.onChanged();
    };
    const rows = items.map((row) => {
      const place = listed.find(({ id }) => id === row.place) ?? { id: row.place };
      return h("li", {}, h("span", {}, nameOf(place)), stars(user, place, { given: row.rating, onChanged }));
    });
    const older = () => this.rows(user, next).then((found) => more.replaceWith(...found), showError);
    const more = h("li", {}, button("", older, "Older"));
    return next ? [...rows, more] : rows;
  }

  /** Show the latest change with its Undo. The notice stays after Undo, so that a second tap hits nothing else. */
  showLatest() {
    const change = latestChange(this.user);
    if (!change) return void fill(this.latest);
    const text = h("span", {}, described(change));
    const takeBack = async () => {
      control.disabled = true;
      try {
        const rating = await undo(change.user, change.place);
        const name = nameOf(change.place);
        fill(text, rating ? `${name} has ${count(rating, "star")} again.` : `The rating of ${name} is taken back.`);
      } catch (error) {
        showError(error);
        this.showLatest();
      }
      this.list();
      this.onChanged();
    };
    const control = button("", takeBack, "Undo");
    fill(this.latest, h("p.notice.done", {}, text, control));
  }
}

const showError = (error) => toast(sentence(error.message));

function described({ place, stars, earlier, unconfirmed }) {
  if (unconfirmed) return `The last change to the rating of ${nameOf(place)} may not have been stored.`;
  if (stars === null) return `You removed the rating of ${nameOf(place)}.`;
  return `You gave ${nameOf(place)} ${count(stars, "star")}${earlier ? `, in place of ${earlier.rating}` : ""}.`;
}
