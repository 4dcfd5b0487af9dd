"""Support from people who have been to the same places, read straight from the history, so always up to date."""

from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dposv

from waymoot.arrays import Floats, Indices, Mask, best, numbered, spans
from waymoot.history import History

PROFILE = 200
"""A user is known by this many of their latest places."""
NEIGHBOURS = 150
RIDGE = 200
SEQUEL_FROM, SEQUEL_STEPS = 15, 4


def support(history: History, users: Indices, weights: Floats) -> Floats:
    """For every place, the summed weight of those of the users who liked it."""
    entries, which = spans(history.indptr, users)
    return by_place(history, entries, weights[which] * history.liking[entries])


def by_place(history: History, entries: Indices | slice, amounts: Floats) -> Floats:
    return np.bincount(history.place[entries], amounts, history.shape[1]).astype(float, copy=False)


def _in_common(users: Indices, places: Indices, count: int) -> Floats:
    """Off the diagonal, how many places each two users share. It is dense over the places that any two do."""
    visitors = np.bincount(places)
    shared = visitors[places] > 1
    columns, column = numbered(places[shared], len(visitors))
    seen = np.zeros((count, columns + 1), dtype=np.float32)
    seen[users[shared], column[places[shared]]] = 1
    return (seen @ seen.T).astype(float)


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

    def keep(self, mask: Mask) -> None:
        self.entries, self.which, self.users = self.entries[mask], self.which[mask], self.users[mask]

    @cached_property
    def crowd(self) -> Floats:
        """How many others have been to each of the places, and one."""
        return 1.0 + np.bincount(self.which, minlength=len(self.places))

    def alike(self, weights: Floats, liked_too: bool = True) -> Floats:
        """User kNN: sum of cosine^3 over the nearest users, so that a thin overlap counts for little."""
        users, cosine = self.nearest(weights, liked_too=liked_too)
        return support(self.history, users, (cosine / cosine.max(initial=1e-12)) ** 3)

    def walk(self, weights: Floats) -> Floats:
        """P3: where a random walk from these places, through their visitors, ends. It favours rare places shared."""
        return support(self.history, *self.nearest(weights / self.crowd, damping=1))

    def ridge(self, *weights: Floats) -> list[Floats]:
        """Regress these places on the nearest users' own, so that neighbours who say the same share one voice.

        It is EASE solved on the users' side, among neighbours: a = (N N' + ridge I)^-1 N w, for each weighting w.
        """
        users, _ = self.nearest(sum(weights) / np.sqrt(self.crowd))
        entries, which = spans(self.history.indptr, users)
        overlaps = np.column_stack([np.bincount(self.users, w[self.which])[users] for w in weights])
        system = _in_common(which, self.history.place[entries], len(users))
        np.fill_diagonal(system, self.history.sizes[users] + RIDGE)
        voices, liking = dposv(system, overlaps)[1] if len(users) else overlaps, self.history.liking[entries]
        return [by_place(self.history, entries, voice[which] * liking) for voice in voices.T]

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
            return by_place(history, reached.ravel(), amounts.ravel())

        return along(1), along(-1)

    def nearest(self, weights: Floats, damping: float = 0.5, liked_too: bool = True) -> tuple[Indices, Floats]:
        """The users with the greatest weight of shared places, over a power of how many places they have."""
        shared = weights[self.which] * (self.history.liking[self.entries] if liked_too else 1)
        overlap = np.bincount(self.users, shared)
        (users,) = (overlap > 0).nonzero()
        closeness = overlap[users] / self.history.sizes[users] ** damping
        top = best(users, np.log(closeness), NEIGHBOURS)
        return users[top], closeness[top]
