// The fields of a request. Each change asks again.

import { get } from "../lib/api.js";
import { debounced, field, fill, h } from "../lib/dom.js";
import { capital } from "../lib/words.js";

const POSITION = String.raw`\s*-?\d+(\.\d+)?\s*[,; ]\s*-?\d+(\.\d+)?\s*`;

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
    const { at, ...fields } = Object.fromEntries([...new FormData(this.element)].filter(([, value]) => value.trim()));
    return {
      ...fields,
      at: at
        ?.trim()
        .split(/[,; ]+/)
        .map(Number),
    };
  }

  moveTo(at) {
    this.element.elements.at.value = at.join(", ");
    this.changed(false);
  }
}

/** A few users at a time. Without suggestions the field still works, so a failure goes unsaid. */
function suggest(input, list) {
  const look = async () => {
    const q = input.value;
    const { items } = await get("users", { q, limit: 12 }).catch(() => ({ items: [] }));
    if (q === input.value)
      fill(
        list,
        items.map((value) => h("option", { value })),
      );
  };
  input.addEventListener("input", debounced(look));
  input.addEventListener("focus", look);
}
