// A newcomer's tastes: a row of kinds to tap. It stays until they have stated some, and the page is opened again.

import { get } from "../lib/api.js";
import { fill, h, toggle } from "../lib/dom.js";
import { placesOfKind } from "../lib/kinds.js";
import { erase, write } from "../lib/rows.js";
import { showError } from "../lib/states.js";

/** By kind, what to call it. Only those that the town has are offered. */
const OFFERED = {
  cafe: "Cafés",
  sushi: "Sushi",
  pizza: "Pizza",
  burger: "Burgers",
  museum: "Museums",
  park: "Parks",
  pub: "Pubs",
  bar: "Bars",
  bakery: "Bakeries",
  asian: "Asian food",
  italian: "Italian food",
  vegetarian: "Vegetarian food",
  market: "Markets",
  gallery: "Galleries",
  "performing arts": "Shows",
  "historic site": "History",
  viewpoint: "Views",
  beach: "Beaches",
};
const FEW = 3;

export class Tastes {
  constructor(onChanged) {
    this.onChanged = onChanged;
    this.element = h("section.tastes", { "aria-label": "Your tastes", hidden: true });
  }

  async show({ user }) {
    if (user === this.user) return;
    this.user = user;
    this.element.hidden = true;
    const lists = user ? ["tastes", "ratings", "checkins"].map((table) => get(table, { user, limit: FEW })) : [];
    const rows = (await Promise.all(lists).catch(() => [])).map(({ items }) => items);
    if (user !== this.user || !rows.length || rows.flat().length >= FEW) return;
    const liked = rows[0].filter(({ likes }) => likes).map(({ category }) => category);
    const chip = (category) =>
      toggle(
        ".chip",
        OFFERED[category],
        liked.includes(category),
        async (likes) => {
          const writing = likes ? write("tastes", { user, category, likes }) : erase("tastes", { user, category });
          this.onChanged();
          await writing;
        },
        showError,
      );
    const chips = Object.keys(OFFERED).filter(placesOfKind).map(chip);
    fill(this.element, h("h2", {}, "What do you like?"), h("div.chips", {}, chips)).hidden = !chips.length;
  }
}
