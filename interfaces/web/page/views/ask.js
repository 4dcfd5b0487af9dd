// Ask: a request on the left, and its answer as cards and on the map.

import { call } from "../lib/api.js";
import { button, h, toast } from "../lib/dom.js";
import { PlaceMap } from "../lib/map.js";
import { linkTo, recommend, savedRequest, saveRequest } from "../lib/question.js";
import { empty, loader } from "../lib/states.js";
import { count, nameOf, sentence, situation } from "../lib/words.js";
import { card } from "./card.js";
import { RequestForm } from "./form.js";

export function ask(main, me, signal) {
  const form = new RequestForm(me, savedRequest(me), refresh);
  const results = h("section.results", { "aria-label": "Places", tabindex: -1 });
  const chart = h("div.map", { role: "region", "aria-label": "Map. Click, or press Enter, to say where you are." });
  const heading = h("div.heading", {}, h("h1", {}, "Where should I go?"));
  main.append(h("div.ask", {}, heading, form.element, h("div.beside", {}, chart), results));
  const map = new PlaceMap(chart, me.tiles, signal);
  const load = loader(results);
  map.onPosition((at) => form.moveTo(at));
  refresh();

  function refresh() {
    const request = form.request();
    saveRequest(me, request);
    const answered = async () => {
      const answer = request.user && recommend(request);
      if (!(await Promise.resolve(answer).catch(() => null)) && !signal.aborted) map.show([], request.at);
      return answer;
    };
    return load(answered, (answer) =>
      answer ? draw(request, answer) : empty("Who is asking?", "Pick a user, or type a new name."),
    );
  }

  function draw(request, answer) {
    if (signal.aborted) return null;
    const cards = answer.places.map((place, index) =>
      card(place, index + 1, answer, (stars) => rate(request, place, stars)),
    );
    const pins = map.show(answer.places, request.at, (index) => cards[index].focus());
    cards.forEach((element, index) => {
      for (const event of ["mouseenter", "focusin"]) element.addEventListener(event, () => pins[index]?.openTooltip());
      for (const event of ["mouseleave", "focusout"])
        element.addEventListener(event, () => pins[index]?.closeTooltip());
    });
    const missing = answer.missing.map((voter) => h("p.notice.bad", {}, `${voter} is missing, and did not vote.`));
    if (!cards.length) return [missing, empty("No places", answer.notes.map(sentence).join(" "))];
    return [
      h(
        "div.summary",
        {},
        h(
          "div",
          { role: "status" },
          h("h2", {}, `${count(cards.length, "place")} for ${request.user}`),
          h("p.muted", {}, situation(answer.situation)),
        ),
        h(
          "div.links",
          {},
          h("a", { href: "#/vote" }, "See the vote"),
          me.role === "operator" && h("a", { href: linkTo(answer.conversation) }, "See the negotiation"),
        ),
      ),
      missing,
      answer.notes.map((note) => h("p.notice", {}, sentence(note))),
      h("ol.cards", {}, cards),
    ];
  }

  async function rate({ user, weather, mood }, place, rating) {
    const key = { user, place: place.id };
    const undo = () => write("DELETE", { query: key }, `The rating of ${nameOf(place)} is taken back.`);
    const done = [`You gave ${nameOf(place)} ${count(rating, "star")}.`, button("", undo, "Undo")];
    await write("POST", { body: { ...key, rating, weather, mood } }, done);
  }

  async function write(method, options, done) {
    try {
      await call(method, "ratings", options);
      results.focus({ preventScroll: true });
      await refresh();
      results.prepend(h("p.notice.done", { role: "status" }, done));
      results.firstChild.scrollIntoView({ block: "nearest" });
    } catch (error) {
      toast(sentence(error.message));
    }
  }
}
