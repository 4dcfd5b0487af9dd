// The search box, and the chips under it. Each chip but "Near me" opens a panel, and each change asks again.

import { button, fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { devicePosition } from "../lib/position.js";
import { NO_FILTERS } from "../lib/question.js";
import { timeLabel } from "../lib/times.js";
import { companyPanel, filtersPanel, whenPanel } from "./choices.js";
import { UserField } from "./user-field.js";
import { wherePanel } from "./where.js";

const activeFilters = (question) => Object.keys(NO_FILTERS).flatMap((name) => question[name] || []).length;

/** `label` gives a chip's words, and `isSet` says whether it narrows the question. */
const CHIPS = [
  {
    name: "Where",
    icon: "place",
    panel: wherePanel,
    label: ({ place }) => place ?? "Where",
    isSet: ({ place }) => place,
  },
  {
    name: "When",
    icon: "clock",
    panel: whenPanel,
    label: ({ when }) => timeLabel(when),
    isSet: ({ when }) => timeLabel(when) !== "Now",
  },
  {
    name: "Filters",
    icon: "filters",
    panel: filtersPanel,
    label: (asked) => (activeFilters(asked) ? count(activeFilters(asked), "filter") : "Filters"),
    isSet: activeFilters,
  },
  {
    name: "With friends",
    icon: "friends",
    panel: companyPanel,
    label: ({ company }) => (company.length ? `With ${company.join(", ")}` : "With friends"),
    isSet: ({ company }) => company.length,
  },
];

export class Search {
  constructor(me, change, middle) {
    Object.assign(this, { me, change, middle });
    this.text = h("input", {
      type: "search",
      "aria-label": "Search",
      placeholder: "Coffee, sushi, things to see…",
      maxlength: 200,
      enterkeyhint: "search",
    });
    this.userField = me.role === "operator" ? new UserField((user) => this.askAs(user)) : null;
    const onsubmit = (event) => {
      event.preventDefault();
      if (matchMedia("(hover: none)").matches) this.text.blur(); // or the keyboard would cover the answer
      change({ text: this.text.value.trim(), like: undefined, ...(this.userField && { user: this.user() }) });
      if (!this.question.at && /\b(near (me|here)|nearby)\b/i.test(this.text.value)) this.locate();
    };
    this.nearMe = button(".chip", () => this.locate(), icon("locate"), "Near me");
    this.chips = CHIPS.map((chip) =>
      h("button.chip", {
        type: "button",
        "aria-expanded": "false",
        onclick: () => this.open(this.opened === chip ? null : chip),
      }),
    );
    [this.panel, this.problem] = [h("div.options.panel", { role: "group", hidden: true }), h("div", { role: "alert" })];
    const onkeydown = ({ key }) => key === "Escape" && this.opened && this.close();
    const form = h(
      "form",
      { role: "search", onsubmit },
      this.text,
      this.userField?.element,
      h("button.primary", {}, "Ask"),
    );
    this.element = h(
      "div.search",
      { onkeydown },
      form,
      h("div.chips", {}, this.nearMe, this.chips),
      this.panel,
      this.problem,
    );
  }

  /** As it is typed now, which may be ahead of the question. */
  user() {
    return this.userField?.value() ?? this.me.user;
  }

  show(question) {
    if (question.text !== this.question?.text || document.activeElement !== this.text) this.text.value = question.text;
    if (this.opened && !this.isAsking) this.open(null); // its controls would show the question before
    this.question = question;
    this.userField?.show(question.user);
    CHIPS.forEach((chip, index) => {
      const label = chip.label(question);
      const name = label !== chip.name && h("span.unseen", {}, `${chip.name}: `);
      fill(this.chips[index], icon(chip.icon), name, h("span", {}, label)).classList.toggle(
        "set",
        !!chip.isSet(question),
      );
    });
    this.nearMe.classList.toggle("set", !!question.at && !question.place);
    fill(this.problem);
  }

  open(chip) {
    this.opened = chip;
    CHIPS.forEach((each, index) => {
      this.chips[index].ariaExpanded = String(each === chip);
    });
    const done = (changes) => {
      this.close();
      this.ask(changes);
    };
    const context = {
      me: this.me,
      question: this.question,
      change: (changes) => this.ask(changes),
      done,
      middle: this.middle,
    };
    Object.assign(fill(this.panel, chip?.panel(context)), { hidden: !chip, ariaLabel: chip?.name ?? null });
    this.panel.querySelector("input[type=search]")?.focus();
  }

  close() {
    this.chips[CHIPS.indexOf(this.opened)]?.focus();
    this.open(null);
  }

  /** Words that were typed and not yet sent are part of the question too. */
  ask(changes) {
    const text = this.text.value.trim();
    this.isAsking = true;
    this.change(text === this.question.text ? changes : { text, like: undefined, ...changes });
    this.isAsking = false;
  }

  askAs(user) {
    this.ask({ user, company: [] });
    if (this.opened?.panel === companyPanel) this.open(this.opened);
  }

  async locate() {
    if (this.nearMe.ariaBusy) return;
    this.nearMe.ariaBusy = "true";
    try {
      const at = await devicePosition();
      this.open(null);
      this.ask({ at, place: undefined });
    } catch ({ message }) {
      fill(this.problem, h("p.notice.bad", {}, message));
      this.open(CHIPS[0]);
    }
    this.nearMe.ariaBusy = null;
  }
}
