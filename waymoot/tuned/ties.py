"""What friendship and trust have in common: people at one remove."""

import numpy as np
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices, best, spans
from waymoot.evidence import row
from waymoot.proposer import Query
from waymoot.tuned.blend import shortlist
from waymoot.tuned.geography import within_reach
from waymoot.tuned.neighbours import NEIGHBOURS


def second_hand(ties: csr_array, user: int | None, most: int = NEIGHBOURS) -> tuple[Indices, Floats]:
    """The people two ties away and no nearer, weighted by the ties' strength over the go-between's number of ties."""
    first, strength = row(ties, user)
    positions, which = spans(ties.indptr, first)
    through = strength / np.sqrt(np.maximum(ties.indptr[first + 1] - ties.indptr[first], 1))
    weights = np.bincount(ties.indices[positions], through[which] * ties.data[positions], ties.shape[0]).astype(float)
    weights[first] = weights[user] = 0
    users = (weights > 0).nonzero()[0]
    top = best(users, weights[users], most)
    return users[top], weights[users[top]]


def backed(query: Query, first_hand: Floats, *further: Floats) -> Indices:
    """The shortlist, from support at first hand and, at half the weight, from further off."""
    overall = first_hand * (1 / first_hand.max(initial=1e-12))
    for support in further:
        overall += support * (0.5 / support.max(initial=1e-12))
    return shortlist(query, within_reach(query, overall))
