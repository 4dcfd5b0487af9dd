// For an operator: whom to ask as.

import { get } from "../lib/api.js";
import { debounced, fill, h } from "../lib/dom.js";

const PADDING = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;

/** Strip the spaces and invisible characters that a phone's keyboard or a paste leaves around text. */
export const trimmed = (text) => text.replace(PADDING, "");

export class UserField {
  constructor(onChange) {
    const users = h("datalist", { id: "users" });
    const options = {
      "aria-label": "User",
      placeholder: "User",
      list: "users",
      autocomplete: "off",
      autocapitalize: "none",
    };
    this.input = h("input.user", {
      ...options,
      onchange: debounced(() => this.value() !== this.shown && onChange(this.value()), 120),
    });
    this.element = [this.input, users];
    const suggest = async () => {
      const q = trimmed(this.input.value);
      const { items } = await get("users", { q, limit: 12 }).catch(() => ({ items: [] }));
      if (q === trimmed(this.input.value))
        fill(
          users,
          items.map((value) => h("option", { value })),
        );
    };
    this.input.addEventListener("input", debounced(suggest));
    this.input.addEventListener("focus", suggest);
  }

  /** A typed id is trimmed, and one that was shown is not. */
  value() {
    return this.input.value === this.shown ? this.shown : trimmed(this.input.value);
  }

  show(user) {
    if (user !== this.shown) this.input.value = user;
    this.shown = user;
  }
}

/** If `user` is new, a known one who differs only by letter case or by spaces around the id. */
export async function similarUser(user) {
  const { items, next } = await get("users", { q: user, limit: 200 }).catch(() => ({ items: [] }));
  return !(next || items.includes(user)) && items.find((id) => trimmed(id).toLowerCase() === user.toLowerCase());
}
