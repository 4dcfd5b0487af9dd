// The panels for the time, the filters and the company. `change` asks again, and `done` also closes the panel.

import { button, field, h, tick } from "../lib/dom.js";
import { capital, distance } from "../lib/format.js";
import { NO_FILTERS, QUALITIES } from "../lib/question.js";
import { friendsOf } from "../lib/rows.js";
import { loader } from "../lib/states.js";
import { TIMES } from "../lib/times.js";

const [RADII, MOST_OTHERS] = [[0.3, 0.6, 1, 2, 5, 20], 7];

export function whenPanel({ question, change, done }) {
  const onchange = () => change({ when: { date: date.value, time: time.value } });
  const [date, time] = ["date", "time"].map((type) => h("input", { type, value: question.when[type], onchange }));
  Object.assign(date, { min: "1900-01-01", max: "2199-12-31" });
  const choices = Object.keys(TIMES).map((choice) => button(".chip", () => done({ when: { choice } }), choice));
  return [h("div.chips", {}, choices), h("div.fields", {}, field("Date", date), field("Time", time))];
}

export function filtersPanel({ me, question, change, done }) {
  const select = (name, any, options) =>
    h(
      "select",
      { onchange: ({ target }) => change({ [name]: target.value }), disabled: name === "radius" && !question.at },
      [["", any], ...options].map(([value, label]) =>
        h("option", { value, selected: value === question[name] }, label),
      ),
    );
  const words = (list) => list.map((word) => [word, capital(word)]);
  const qualities = Object.keys(QUALITIES).map((name) =>
    tick(name, question.qualities.includes(name), () => change({ qualities: ticked(qualities) })),
  );
  return [
    h(
      "div.fields",
      {},
      field(
        "Within",
        select(
          "radius",
          question.at ? "Any distance" : "Say where first",
          RADII.map((km) => [String(km), distance(km)]),
        ),
      ),
      field("Weather", select("weather", me.tiles ? "Look it up" : "Any", words(me.weathers))),
      field("Mood", select("mood", "Any", words(me.moods))),
    ),
    h(
      "div.chips",
      {},
      tick("Open at that time", !question.closedToo, (is) => change({ closedToo: !is })),
      tick("Places I have been to", question.revisit, (revisit) => change({ revisit })),
      qualities,
    ),
    h(
      "p.row",
      {},
      button("", () => done(NO_FILTERS), "Clear all"),
      button(".primary", () => done({}), "Done"),
    ),
  ];
}

export function companyPanel({ question, done }) {
  const element = h("div.company");
  loader(element)(
    async () => (question.user ? (await friendsOf(question.user)).filter(({ pending }) => !pending) : []),
    (friends) => {
      const alone = button("", () => done({ company: [] }), "Just me");
      const none = h("p", {}, "You have no friends here yet. Add one under ", h("a", { href: "#/mine" }, "Mine"), ".");
      if (!friends.length) return [none, question.company.length > 0 && h("p.row", {}, alone)];
      const limit = () => {
        for (const { control } of boxes) control.disabled = !control.checked && ticked(boxes).length >= MOST_OTHERS;
      };
      const boxes = friends
        .map(({ name }) => name)
        .sort()
        .map((name) => tick(name, question.company.includes(name), limit));
      return [
        h("p.muted", {}, "Each of you gets an agent, and they negotiate. Nobody is told who ruled a place out."),
        h("div.chips", {}, boxes),
        h(
          "p.row",
          {},
          alone,
          button(".primary", () => done({ company: ticked(boxes) }), "Ask for us"),
        ),
      ];
    },
  );
  return element;
}

const ticked = (labels) => labels.filter(({ control }) => control.checked).map(({ textContent }) => textContent);
