// How a voter and its points look, wherever they appear.

import { h } from "./dom.js";

export const DESCRIPTIONS = {
  CorAg: "counts the vote",
  RatAg: "people of similar taste",
  TrAg: "people you trust",
  FrAg: "friends",
  ClusterAg: "kinds of places",
  ContextAg: "here and now",
  Delegates: "negotiate for groups",
  GuideAg: "chats with people",
};

export function sortVoters(voters) {
  const known = Object.keys(DESCRIPTIONS);
  const place = (voter) => (known.includes(voter) ? known.indexOf(voter) : known.length);
  return [...new Set(voters)].sort((one, other) => place(one) - place(other) || one.localeCompare(other));
}

export const badge = (voter) => h("span.voter", { "data-voter": voter }, voter);

/** A bar of each voter's share, whose full width is `most`. */
export function stackedBar(shares, most, format = String) {
  const voters = sortVoters(Object.keys(shares)).filter((voter) => shares[voter] > 0);
  const label = (voter) => `${voter} ${format(shares[voter])}`;
  return h(
    "div.stack",
    { role: "img", "aria-label": voters.map(label).join(", ") || "no points" },
    voters.map((voter) =>
      h(
        "span",
        { "data-voter": voter, "--share": shares[voter] / most, title: label(voter) },
        h("b", {}, format(shares[voter])),
      ),
    ),
  );
}
