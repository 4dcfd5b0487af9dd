// The fields of a request. Each change asks again.

import { get } from "../lib/api.js";
import { debounced, field, fill, h } from "../lib/dom.js";
import { capital } from "../lib/format.js";

const POSITION = String.raw`\s*-?\d+(\.\d+)?\s*[,; ]\s*-?\d+(\.\d+)?\s*`;
const PADDING = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;

/** Strip the spaces and invisible characters that a phone's keyboard or a paste leaves around text. */
const trimmed = (text) => text.replace(PADDING, "");

export class RequestForm {
  constructor(me, request, onChange) {
    const choice = (name, words) => {
      const options = words.map((word) =>
        h("option", { value: word, selected: word === request[name] }, capital(word)),
      );
      return h(
        "select",
        { name },
        h("option", { value: "" }, name === "weather" && me.tiles ? "Look up" : "Any"),
        options,
      );
    };
    const users = h("datalist", { id: "users" });
    const user = h("input", {
      name: "user",
      value: request.user,
      list: "users",
      autocomplete: "off",
      autocapitalize: "none",
    });
    const at = h("input", { name: "at", value: request.at?.join(", "), pattern: POSITION, autocomplete: "off" });
    Object.assign(at, { placeholder: "Click the map", title: "A latitude and a longitude, such as 35.92, 0.12" });
    if (me.role === "operator") suggest(user, users);
    else user.readOnly = true;

    this.chosenUser = request.user;
    let asked = JSON.stringify(request);
    this.changed = (again) => {
      const now = JSON.stringify(this.request());
      if (this.element.reportValidity() && (again || now !== asked)) onChange();
      asked = now;
    };
    const onsubmit = (event) => {
      event.preventDefault();
      this.changed(true);
    };
    this.element = h(
      "form.panel.request",
      { onsubmit, onchange: debounced(() => this.changed(false), 120) },
      field("Looking for", h("input", { name: "text", value: request.text, maxLength: 200, placeholder: "Anything" })),
      field("User", user),
      field("Position", at),
      field("Local time", h("input", { name: "when", type: "datetime-local", value: request.when })),
      field("Weather", choice("weather", me.weathers)),
      field("Mood", choice("mood", me.moods)),
      h("button.primary", {}, "Ask"),
      users,
    );
  }

  request() {
    const given = [...new FormData(this.element)].filter(([, value]) => trimmed(value));
    const { user, at, ...fields } = Object.fromEntries(given);
    return {
      user: user && (user === this.chosenUser ? user : trimmed(user)),
      ...fields,
      at: at
        ?.trim()
        .split(/[,; ]+/)
        .map(Number),
    };
  }

  /** Set the user. Unlike a typed id, this one is not trimmed. */
  chooseUser(user) {
    this.element.elements.user.value = this.chosenUser = user;
    this.changed(false);
  }

  moveTo(at) {
    this.element.elements.at.value = at.join(", ");
    this.changed(false);
  }
}

/** If `user` is new, a known one who differs only by letter case or by spaces around the id. */
export async function similarUser(user) {
  const { items, next } = await get("users", { q: user, limit: 200 }).catch(() => ({ items: [] }));
  return !(next || items.includes(user)) && items.find((id) => trimmed(id).toLowerCase() === user.toLowerCase());
}

/** Suggest matching users as one types. The field works without them, so a failure is ignored. */
function suggest(input, list) {
  const look = async () => {
    const q = trimmed(input.value);
    const { items } = await get("users", { q, limit: 12 }).catch(() => ({ items: [] }));
    if (q === trimmed(input.value))
      fill(
        list,
        items.map((value) => h("option", { value })),
      );
  };
  input.addEventListener("input", debounced(look));
  input.addEventListener("focus", look);
}
