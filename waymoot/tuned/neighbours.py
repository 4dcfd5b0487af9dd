"""Support from people who have been to the same places, read straight from the history, so always up to date."""

from functools import cached_property

import numpy as np

from waymoot.arrays import Floats, Indices, best, spans
from waymoot.history import History

PROFILE = 200
"""A user is known by this many of their latest places."""
NEIGHBOURS = 150
SEQUEL_FROM, SEQUEL_STEPS = 15, 4


def support(history: History, users: Indices, weights: Floats) -> Floats:
    """For every place, the summed weight of those of the users who liked it."""
    entries, which = spans(history.indptr, users)
    return np.bincount(history.place[entries], weights[which] * history.liking[entries], history.shape[1]).astype(float)


class Company:
    """Everyone else who has been to some places, given oldest first."""

    def __init__(self, history: History, places: Indices, besides: int | None) -> None:
        self.history = history
        self.places = places
        self.besides = besides
        positions, which = spans(history.by_place.indptr, places)
        others = history.by_place.indices[positions] != besides
        self.entries: Indices = history.by_place.data[positions[others]]
        self.which: Indices = which[others]
        self.users: Indices = history.user[self.entries]

    @cached_property
    def crowd(self) -> Floats:
        """How many others have been to each of the places, and one."""
        return 1.0 + np.bincount(self.which, minlength=len(self.places))

    def alike(self, weights: Floats, liked_too: bool = True) -> Floats:
        """User kNN: sum of cosine^3 over the nearest users, so that a thin overlap counts for little."""
        users, cosine = self._nearest(weights, liked_too, 0.5)
        return support(self.history, users, (cosine / cosine.max(initial=1e-12)) ** 3)

    def walk(self, weights: Floats) -> Floats:
        """P3: where a random walk from these places, through their visitors, ends. It favours rare places shared."""
        return support(self.history, *self._nearest(weights / self.crowd, True, 1))

    def sequel(self, weights: Floats) -> tuple[Floats, Floats]:
        """Where these people went in the few steps after the latest of the places, and in the few before."""
        history = self.history
        late = self.which >= len(self.places) - SEQUEL_FROM
        entries, pull = self.entries[late], (weights / np.sqrt(self.crowd))[self.which[late]]
        steps = np.arange(1, SEQUEL_STEPS + 1)

        def along(direction: int) -> Floats:
            reached = (entries[:, None] + direction * steps).clip(0, len(history.user) - 1)
            theirs = (history.user[reached] == history.user[entries, None]) & (
                reached - entries[:, None] == direction * steps
            )
            amounts = theirs * history.liking[reached] * pull[:, None] / np.sqrt(steps)
            return np.bincount(history.place[reached].ravel(), amounts.ravel(), history.shape[1]).astype(float)

        return along(1), along(-1)

    def _nearest(self, weights: Floats, liked_too: bool, damping: float) -> tuple[Indices, Floats]:
        shared = weights[self.which] * (self.history.liking[self.entries] if liked_too else 1)
        overlap = np.bincount(self.users, shared)
        users = np.flatnonzero(overlap)
        closeness = overlap[users] / self.history.sizes[users] ** damping
        top = best(users, np.log(closeness), NEIGHBOURS)
        return users[top], closeness[top]
