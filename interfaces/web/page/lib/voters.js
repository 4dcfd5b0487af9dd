// How a voter and its points look, wherever they appear.

import { h } from "./dom.js";

export const KNOWS = {
  CorAg: "counts the vote",
  RatAg: "people of similar taste",
  TrAg: "people you trust",
  FrAg: "friends",
  ClusterAg: "kinds of places",
  ContextAg: "here and now",
};

export function inOrder(voters) {
  const known = Object.keys(KNOWS);
  const place = (voter) => (known.includes(voter) ? known.indexOf(voter) : known.length);
  return [...new Set(voters)].sort((one, other) => place(one) - place(other) || one.localeCompare(other));
}

export const badge = (voter) => h("span.voter", { "data-voter": voter }, voter);

/** A bar of each voter's share, whose full width is `most`. */
export function stack(shares, most, spell = String) {
  const voters = inOrder(Object.keys(shares)).filter((voter) => shares[voter] > 0);
  const label = (voter) => `${voter} ${spell(shares[voter])}`;
  return h(
    "div.stack",
    { role: "img", "aria-label": voters.map(label).join(", ") || "no points" },
    voters.map((voter) =>
      h(
        "span",
        { "data-voter": voter, "--share": shares[voter] / most, title: label(voter) },
        h("b", {}, spell(shares[voter])),
      ),
    ),
  );
}
