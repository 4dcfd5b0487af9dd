// Ask: a question, and its answer as cards and on the map.

import { h } from "../lib/dom.js";
import { PlaceMap } from "../lib/map.js";
import { savedQuestion, saveQuestion } from "../lib/question.js";
import { LatestChange } from "./latest-change.js";
import { Results } from "./results.js";
import { Search } from "./search.js";
import { Tastes } from "./tastes.js";

/** A change to these keeps what was ruled out. */
const KEEPS_OBJECTIONS = ["objections", "company", "weather", "mood", "closedToo"];

export function ask(main, me, signal) {
  let question = savedQuestion(me);
  const mapElement = h("div.map", {
    role: "region",
    "aria-label": "Map. Tap it, or press Enter, to say where you are.",
  });
  const search = new Search(me, change, () => map.middle());
  const [tastes, latest] = [new Tastes(() => results.show(question)), new LatestChange(() => results.show(question))];
  const heading = h("h1", {}, "Where should I go?");
  const column = h("div.answer", {}, tastes.element, latest.element);
  main.append(h("div.ask", {}, heading, search.element, h("div.beside", {}, mapElement), column));
  const map = new PlaceMap(mapElement, me, signal);
  const results = new Results(me, map, signal, { change, isCurrent: ({ user }) => search.user() === user });
  column.append(results.element);
  map.onPosition((at) => change({ at, place: "On the map" }));
  addEventListener("popstate", ({ state }) => state?.step && show(savedQuestion(me)), { signal });
  show(question);

  function change(changes) {
    if (signal.aborted) return;
    const keeps = Object.keys(changes).every((name) => KEEPS_OBJECTIONS.includes(name));
    show({ ...question, ...(keeps ? {} : { objections: [] }), ...changes });
  }

  function show(next) {
    question = next;
    saveQuestion(me, question);
    for (const part of [search, tastes, latest, results]) part.show(question);
  }
}
