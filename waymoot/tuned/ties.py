"""What FrAg and TrAg share. A tie is a friendship, or trust."""

import numpy as np
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices, best, spans
from waymoot.evidence import row
from waymoot.proposer import Query
from waymoot.tuned.blend import shortlist
from waymoot.tuned.geography import within_reach
from waymoot.tuned.neighbours import NEIGHBOURS


def two_hops_away(ties: csr_array, user: int | None, most: int = NEIGHBOURS) -> tuple[Indices, Floats]:
    """The `most` strongest users who are two ties away and no nearer, with their weights.

    Each path adds  first tie * second tie / sqrt(number of ties of the person between).
    """
    first, strength = row(ties, user)
    positions, which = spans(ties.indptr, first)
    through = strength / np.sqrt(np.maximum(ties.indptr[first + 1] - ties.indptr[first], 1))
    weights = np.bincount(ties.indices[positions], through[which] * ties.data[positions], ties.shape[0]).astype(float)
    weights[first] = weights[user] = 0
    users = (weights > 0).nonzero()[0]
    top = best(users, weights[users], most)
    return users[top], weights[users[top]]


def shortlist_from_ties(query: Query, direct: Floats, *further: Floats) -> Indices:
    """Shortlist by direct support plus half of each further kind, each scaled to a maximum of 1."""
    overall = direct * (1 / direct.max(initial=1e-12))
    for support in further:
        overall += support * (0.5 / support.max(initial=1e-12))
    return shortlist(query, within_reach(query, overall))
