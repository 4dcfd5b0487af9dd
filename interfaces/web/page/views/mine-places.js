// In Mine: ratings, visits, saved and hidden places, and tastes.

import { field, h, panel, toast } from "../lib/dom.js";
import { capital, count, day, nameOf } from "../lib/format.js";
import { allRows, erase, withPlaces, write } from "../lib/rows.js";
import { recovering, showError } from "../lib/states.js";
import { ways } from "./card.js";
import { pageOf, removal, rowList, title } from "./rows.js";
import { stars } from "./stars.js";

const PAGE = 10;
const named = (fetch) => async (after) => {
  const { items, next } = await fetch(after);
  return { items: await withPlaces(items), next };
};

export function ratingsPanel(user) {
  const line = ({ about, rating }) => [title(nameOf(about)), stars(user, about, { given: rating })];
  return panel("Ratings", rowList(named(pageOf("ratings", { user })), line, "Tap a card's stars to rate a place.")[0]);
}

export function visitsPanel(user) {
  const line = ({ about, ...row }) => [
    title(nameOf(about), row.time ? day(row.time) : count(row.count, "visit")),
    removal(
      nameOf(about),
      () => write("checkins", { ...row, remove: true }),
      () => write("checkins", row),
    ),
  ];
  return panel(
    "Visits",
    rowList(named(pageOf("checkins", { user })), line, "“I was here” on a card records a visit.")[0],
  );
}

export function feedbackPanel(user, kind) {
  const [heading, label, none] = {
    save: ["Saved", "Remove", "“Save” on a card keeps a place here."],
    dismiss: ["Not for me", "Offer again", "Places that you wave away are listed here."],
  }[kind];
  let rows;
  const fetch = async (after = 0) => {
    rows = after ? rows : (await allRows("feedback", { user })).filter((row) => row.kind === kind);
    return { items: rows.slice(after, after + PAGE), next: after + PAGE < rows.length && after + PAGE };
  };
  const line = ({ about, ...row }) => [
    title(nameOf(about), kind === "save" && about.attributes && ways(about)),
    removal(
      nameOf(about),
      () => erase("feedback", { user, place: row.place, kind }),
      () => write("feedback", row),
      label,
    ),
  ];
  return panel(heading, rowList(named(fetch), line, none)[0]);
}

export function tastesPanel(user) {
  const side = (likes, label) =>
    h(
      "select",
      { "aria-label": label },
      ["Like", "Dislike"].map((word, index) => h("option", { selected: likes !== !!index }, word)),
    );
  const state = (category, choice) => write("tastes", { user, category, likes: choice.value === "Like" });
  const line = ({ category, likes }) => {
    const [name, choice] = [capital(category.replaceAll("_", " ")), side(likes, category)];
    choice.onchange = () => state(category, choice).catch(recovering(reload));
    return [
      title(name),
      choice,
      removal(
        name,
        () => erase("tastes", { user, category }),
        () => state(category, choice),
      ),
    ];
  };
  const [list, reload] = rowList(pageOf("tastes", { user }), line, "Say what you like, such as sushi or museums.");
  const [input, choice] = [
    h("input", { required: true, maxlength: 200, autocapitalize: "none" }),
    side(true, "Like or dislike"),
  ];
  const onsubmit = (event) => {
    event.preventDefault();
    const said = input.value;
    state(said, choice).then(({ note }) => {
      if (note) toast(`“${said}” is not a kind that Waymoot knows, so it counts only for places labelled just so.`);
      reload();
    }, showError);
    input.value = "";
  };
  return panel(
    "Tastes",
    list,
    h("form.adding", { onsubmit }, field("A kind of place", input), choice, h("button", {}, "Add")),
  );
}
