"""The three baselines of ica-fcm (section 6.2), each of which counts a rating as a visit; and chance."""

import numpy as np

from waymoot.arrays import Floats
from waymoot.evidence import Evidence
from waymoot.proposer import Proposer, Query, Scores
from waymoot.tuning.holdout import digest

HITS_ROUNDS = 50
MIN_SUPPORT = 2
PREFIXES = 20


def _everywhere(values: Floats, personal: bool = False) -> Scores:
    return Scores(np.arange(len(values)), values, personal=personal)


class PopularityRank(Proposer):
    """By the number of distinct visitors."""

    def rank(self, query: Query) -> Scores:
        return _everywhere(query.evidence.visitors.astype(float))


def authority(evidence: Evidence) -> Floats:
    """HITS: a place's interest is the sum of its visitors' experience, and theirs the sum of their places' interest."""
    interest: Floats = np.ones(len(evidence.places))
    for _ in range(HITS_ROUNDS):
        interest = (evidence.visits @ interest) @ evidence.visits
        interest /= interest.max(initial=1e-300)
    return interest


class ClassicRank(Proposer):
    def rank(self, query: Query) -> Scores:
        return _everywhere(np.log(query.evidence.derive(authority) + 1e-300))


class FrequentRank(Proposer):
    """PrefixSpan over users' sequences of places, to patterns of length two, with the user's latest places as prefixes.

    A place ranks by the support of the best frequent pattern that leads to it, and then by its own.
    """

    def rank(self, query: Query) -> Scores:
        history, visitors = query.evidence.history, query.evidence.visitors
        strongest = np.zeros(len(visitors))
        for prefix in history.place[history.of(query.user)][-PREFIXES:]:
            entries, _ = history.at_places(prefix[None])
            theirs, which = history.of_users(history.user[entries])
            projected = history.place[theirs[theirs > entries[which]]]
            np.maximum(strongest, np.bincount(projected, minlength=len(visitors)), out=strongest)
        frequent = np.where(strongest >= MIN_SUPPORT, strongest, 0)
        return _everywhere(frequent * (visitors.max(initial=0) + 1) + visitors, personal=True)


class Chance(Proposer):
    """A random order, which is the same whenever that user asks. It is not one of ica-fcm's."""

    def rank(self, query: Query) -> Scores:
        random = np.random.default_rng(int(digest(query.request.user or ""), 16))
        return _everywhere(random.random(len(query.evidence.places)))


BASELINES: dict[str, type[Proposer]] = {
    "Popularity Rank": PopularityRank,
    "Classic Rank": ClassicRank,
    "Frequent Rank": FrequentRank,
}
