// In Mine: friends and their requests, groups, and trust.

import { get } from "../lib/api.js";
import { confirmed } from "../lib/confirm.js";
import { button, field, fill, h, panel, tick } from "../lib/dom.js";
import { allRows, erase, friendsOf, write } from "../lib/rows.js";
import { recovering, showError } from "../lib/states.js";
import { removal, rowList, title } from "./rows.js";
import { trimmed } from "./user-field.js";

const DEGREES = {
  0: "No trust",
  1: "Trust a little",
  2: "Trust partly",
  3: "Trust fairly",
  4: "Trust well",
  5: "Trust fully",
};

export function friendsPanel(user) {
  const befriend = (friend) => write("friends", { user, friend }).then(reload, showError);
  const fetch = async () => {
    const [friends, trust] = await Promise.all([friendsOf(user), allRows("trust", { user })]);
    const degree = (name) => trust.find(({ trusts }) => trusts === name)?.degree ?? 0;
    const strangers = trust.filter(({ trusts }) => !friends.some(({ name }) => name === trusts));
    const items = [
      ...friends.sort((one, other) => other.pending - one.pending),
      ...strangers.map(({ trusts }) => ({ name: trusts, isStranger: true })),
    ];
    return { items: items.map((item) => ({ ...item, degree: degree(item.name) })) };
  };
  const line = ({ name, pending, user: asker, degree, isStranger }) => {
    if (isStranger)
      return [title(name, "trusted, but no friend"), removal(name, () => erase("trust", { user, trusts: name }))];
    const end = (label) => removal(name, () => erase("friends", { user, friend: name }), null, label);
    const unfriend = async () =>
      (await confirmed(`End your friendship with ${name}?`, "Any trust between you ends too.", "End it")) &&
      erase("friends", { user, friend: name });
    if (!pending) return [title(name), trustChoice(user, name, degree, reload), removal(name, unfriend)];
    if (asker === user) return [title(name, "has not answered yet"), end("Withdraw")];
    return [title(name, "wants to be your friend"), button(".primary", () => befriend(name), "Accept"), end("Decline")];
  };
  const [list, reload] = rowList(fetch, line, "Friends' ratings count for more in your lists.");
  const input = h("input", { required: true, maxlength: 256, autocapitalize: "none", autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    befriend(trimmed(input.value));
    input.value = "";
  };
  return panel(
    "Friends",
    list,
    h("form.adding", { onsubmit }, field("A friend's name", input), h("button", {}, "Ask to be friends")),
    groupsSwitch(user),
  );
}

function trustChoice(user, trusts, degree, onFailed) {
  const options = Object.entries(DEGREES).map(([value, label]) =>
    h("option", { value, selected: Number(value) === Math.round(degree) }, label),
  );
  const onchange = ({ target }) =>
    (target.value === "0"
      ? erase("trust", { user, trusts })
      : write("trust", { user, trusts, degree: Number(target.value) })
    ).catch(recovering(onFailed));
  return h("select", { "aria-label": `Your trust in ${trusts}`, onchange }, options);
}

function groupsSwitch(user) {
  const element = h("div.consent");
  get("consents", { user }).then(({ items }) => {
    const box = tick("Friends may take me along", !!items[0]?.groups, (groups) =>
      write("consents", { user, groups }).catch(
        recovering(() => {
          box.control.checked = !groups;
        }),
      ),
    );
    fill(
      element,
      box,
      h("p.muted", {}, "From a list for both of you, a friend can guess roughly what you like and dislike."),
    );
  }, showError);
  return element;
}

export function trustPanel(user) {
  const fetch = async () => ({ items: await allRows("trust", { trusts: user }) });
  const line = (row) => [title(row.user), removal(row.user, () => erase("trust", { user: row.user, trusts: user }))];
  return panel(
    "Who trusts you",
    rowList(fetch, line, "Nobody yet. Whoever does may be told how you rated a place.")[0],
  );
}
