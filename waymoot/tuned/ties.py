"""What FrAg and TrAg share. A tie is a friendship, or trust."""

import numpy as np

from waymoot.arrays import Floats, Indices, among, best
from waymoot.evidence.ties import Ties
from waymoot.proposer import Abstain, Query
from waymoot.tuned.blend import shortlist
from waymoot.tuned.geography import within_reach
from waymoot.tuned.neighbours import NEIGHBOURS


def refuse_examples(query: Query) -> None:
    if len(query.own.examples):
        raise Abstain("the request goes by the places in `like`, and not by who is asking")


def two_hops_away(query: Query, ties: Ties, most: int | None = NEIGHBOURS) -> tuple[Indices, Floats]:
    """The `most` strongest users who are two ties away from the asker and no nearer, with their weights.

    Each path adds  first tie * second tie / sqrt(number of ties of the person between).
    """
    first, strength = ties.row(query.user)
    rows, which = ties.of_users(first)
    through = strength / np.sqrt(np.maximum(ties.sizes[first], 1))
    users, reached = np.unique(ties.other[rows], return_inverse=True)
    weights = np.bincount(reached, through[which] * ties.strength[rows], len(users)).astype(float)
    further = ~among(users, first, len(ties.sizes)) & (users != query.user)
    users, weights = users[further], weights[further]
    top = slice(None) if most is None else best(query.evidence.user_numbering.order(users), weights, most)
    return users[top], weights[top]


def shortlist_from_ties(query: Query, direct: Floats, *further: Floats) -> Indices:
    """Shortlist by direct support plus half of each further kind, each scaled to a maximum of 1."""
    overall = direct * (1 / direct.max(initial=1e-12))
    for support in further:
        overall += support * (0.5 / support.max(initial=1e-12))
    return shortlist(query, within_reach(query, overall))
