// Ask: a request on the left, and its answer as cards and on the map.

import { creditFor, dataCredits } from "../lib/credits.js";
import { button, h } from "../lib/dom.js";
import { count, sentence, situation, understood } from "../lib/format.js";
import { PlaceMap } from "../lib/map.js";
import { written } from "../lib/ratings.js";
import { linkTo, recommend, savedRequest, saveRequest } from "../lib/request.js";
import { empty, loader } from "../lib/states.js";
import { card } from "./card.js";
import { RequestForm, similarUser } from "./form.js";
import { Ratings } from "./ratings.js";
import { stars } from "./stars.js";

export function ask(main, me, signal) {
  const form = new RequestForm(me, savedRequest(me), refresh);
  const results = h("section.results", { "aria-label": "Places", tabindex: -1 });
  const mapElement = h("div.map", {
    role: "region",
    "aria-label": "Map. Click, or press Enter, to say where you are.",
  });
  const heading = h("div.heading", {}, h("h1", {}, "Where should I go?"));
  const ratings = new Ratings(askAgain);
  const column = h("div.answer", {}, ratings.element, results);
  main.append(h("div.ask", {}, heading, form.element, h("div.beside", {}, mapElement), column));
  const map = new PlaceMap(mapElement, me.tiles, signal);
  const load = loader(results);
  map.onPosition((at) => form.moveTo(at));

  // A rating changes the answer, but the cards must not move under the pointer. So the refresh waits until the mouse
  // leaves. A finger may tap again at any time, so on a touch screen it waits for the next request.
  let [pointedAt, outdated] = [false, false];
  results.addEventListener("pointerover", () => {
    pointedAt = true;
  });
  results.addEventListener("pointerleave", ({ pointerType }) => {
    pointedAt = pointerType !== "mouse";
    if (outdated && !pointedAt) refresh();
  });
  let request;
  refresh();

  function refresh() {
    request = form.request();
    saveRequest(me, request);
    written().then(() => ratings.show(request.user));
    askAgain();
  }

  function askAgain() {
    const asked = request;
    outdated = false;
    const answered = async () => {
      await written();
      const answer = asked.user && recommend(asked);
      const known = answer && me.role === "operator" && similarUser(asked.user);
      if (!(await Promise.resolve(answer).catch(() => null)) && !signal.aborted) map.show([], asked.at);
      return [await answer, await known];
    };
    load(answered, ([answer, known]) =>
      answer ? [known && didYouMean(known), draw(answer)] : empty("Who is asking?", "Pick a user, or type a new name."),
    );
  }

  function onChanged() {
    if (signal.aborted || results.hasAttribute("aria-busy")) return;
    outdated = pointedAt;
    if (outdated) return;
    results.focus({ preventScroll: true });
    refresh();
  }

  function didYouMean(known) {
    const words = h("span", {}, `“${request.user}” is a new user. Did you mean “${known}”?`);
    return h(
      "p.notice",
      {},
      words,
      button("", () => form.chooseUser(known), "Yes"),
    );
  }

  function draw(answer) {
    if (signal.aborted) return null;
    const { user } = request;
    // Ignore taps on cards that are about to be replaced, or that were drawn for another user.
    const isLive = () => !results.hasAttribute("aria-busy") && form.request().user === user;
    const cards = answer.places.map((place, index) =>
      card(place, index + 1, answer, stars(user, place, { onChanged, isLive })),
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
          h("p.muted", {}, situation(answer.situation), creditFor(request, answer)),
          answer.understood && h("p.muted", {}, understood(answer.understood)),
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
      dataCredits(answer),
    ];
  }
}
