// An answer: what was understood, its notes and its cards. The cards move only when the question changes.

import { creditFor, dataCredits } from "../lib/credits.js";
import { button, h } from "../lib/dom.js";
import { count, nameOf, situation, understood } from "../lib/format.js";
import { Dialogue, linkTo, requestOf } from "../lib/question.js";
import { written } from "../lib/ratings.js";
import { withOwnRows } from "../lib/rows.js";
import { empty, loader, showError } from "../lib/states.js";
import { noteFor } from "../lib/words.js";
import { card } from "./card.js";
import { noTown } from "./no-town.js";
import { similarUser } from "./user-field.js";

const [PAGE, MOST] = [10, 100];
const OBJECTED = { far: "Closer than", kind: "Nothing like", this: "Not" };
/** A tap so soon after a tap replaced the cards was meant for the old ones. */
const SETTLING_MS = 500;

export class Results {
  /** `change` changes the question. `isCurrent` says whether a question is still the one on screen. */
  constructor(me, map, signal, { change, isCurrent }) {
    Object.assign(this, { me, map, signal, change, isCurrent, dialogue: new Dialogue(), tappedAt: 0 });
    this.element = h("section.results", { "aria-label": "Places", tabindex: -1 });
    this.load = loader(this.element);
  }

  show(question) {
    const { user } = question;
    const answered = async () => {
      await written();
      const known = user && this.me.role === "operator" && similarUser(user);
      return Promise.all([this.dialogue.answer(question).then((answer) => withOwnRows(answer, user)), known]);
    };
    const draw = ([answer, known]) => !this.signal.aborted && this.draw(question, answer, known);
    const alone = question.company.length > 0 && button(".more", () => this.askAgain({ company: [] }), "Just me");
    this.load(answered, draw, () => [this.ruledOut(question), alone]);
  }

  draw(question, answer, known) {
    const places = [];
    const list = h("ol.cards");
    const context = {
      question,
      isLive: () =>
        !this.element.ariaBusy && this.isCurrent(question) && performance.now() - this.tappedAt > SETTLING_MS,
      ask: (changes) => this.askAgain(changes),
    };
    const add = (page) => {
      for (const place of page.places) list.append(this.card(place, places.push(place), page, context));
      this.map.show(places, question.at, (index) => list.children[index].focus());
      more.hidden = page.places.length < PAGE || places.length >= MOST;
    };
    const more = button(
      ".more",
      async () => {
        if (more.ariaBusy) return;
        more.ariaBusy = "true";
        const next = places.length;
        await this.dialogue
          .more(question, answer, next)
          .then((page) => withOwnRows(page, question.user))
          .then(
            (page) =>
              list.isConnected &&
              add({ ...page, places: page.places.filter(({ id }) => !places.some((place) => place.id === id)) }),
            showError,
          );
        more.ariaBusy = null;
        list.children[next]?.focus();
      },
      "More places",
    );
    add(answer);
    const notes = answer.notes.map(noteFor).filter(Boolean);
    const remedy = ({ action, change }) => action && button("", () => this.askAgain(change), action);
    const head = [known && this.didYouMean(question.user, known), this.ruledOut(question), this.missing(answer)];
    if (answer.notes.some((note) => note.includes("no places yet")) && this.me.role === "operator") return noTown();
    if (!places.length)
      return [
        head,
        h(
          "div",
          { role: "status" },
          empty("No places", notes.map(({ text }) => text).join(" "), ...notes.slice(0, 1).map(remedy)),
        ),
      ];
    return [
      head,
      this.summary(question, answer),
      notes.map((note) => h("p.notice", {}, note.text, remedy(note))),
      list,
      more,
      dataCredits(answer),
    ];
  }

  card(place, number, answer, context) {
    const element = card(place, number, answer, context);
    for (const event of ["mouseenter", "focusin"])
      element.addEventListener(event, () => this.map.pins.point(number - 1));
    for (const event of ["mouseleave", "focusout"]) element.addEventListener(event, () => this.map.pins.point(null));
    return element;
  }

  /** For a control that the new answer will replace. */
  askAgain(changes) {
    this.tappedAt = performance.now();
    this.element.focus({ preventScroll: true });
    scrollTo(0, 0);
    this.change(changes);
  }

  summary(question, answer) {
    const isOperator = this.me.role === "operator";
    const who = answer.group ? `the ${answer.group.size} of you` : isOperator ? question.user || "a visitor" : "you";
    const facts = [answer.understood && understood(answer.understood), situation(answer.situation)];
    const links = [
      h("a", { href: "#/vote" }, "See the vote"),
      h("a", { href: linkTo(answer.conversation) }, "See the negotiation"),
    ];
    const { agreed, rounds } = answer.group ?? {};
    const how = agreed
      ? `Your agents agreed on the first in ${count(rounds, "round")}.`
      : "These are the fairest for all of you.";
    const words = [
      h("h2", {}, `Places for ${who}`),
      h("p.muted", {}, facts.filter(Boolean).join(" · "), creditFor(requestOf(question), answer)),
    ];
    return h(
      "div.summary",
      {},
      h("div", { role: "status" }, words),
      isOperator && h("div.links", {}, links),
      answer.group && h("p.muted.how", {}, how),
    );
  }

  /** What the question asks to be like, and what it rules out. A tap takes one back. */
  ruledOut({ like, objections }) {
    const chip = (text, changes) =>
      button(".chip.set.undo", () => this.askAgain(changes), h("span.unseen", {}, "Take back: "), h("span", {}, text));
    const without = (objection) => ({ objections: objections.filter((other) => other !== objection) });
    const chips = [
      like && chip(`Like ${nameOf(like)}`, { like: undefined }),
      ...objections.map((each) => chip(`${OBJECTED[each.because]} ${each.name}`, without(each))),
    ];
    return chips.some(Boolean) && h("div.chips", {}, chips);
  }

  missing({ missing }) {
    if (this.me.role === "operator")
      return missing.map((voter) => h("p.notice.bad", {}, `${voter} is missing, and did not vote.`));
    return (
      missing.length > 0 && h("p.notice", {}, "Part of Waymoot is busy, so this list may be less good than usual.")
    );
  }

  didYouMean(user, known) {
    const words = h("span", {}, `“${user}” is a new user. Did you mean “${known}”?`);
    return h(
      "p.notice",
      {},
      words,
      button("", () => this.change({ user: known }), "Yes"),
    );
  }
}
