"""Support from people who have been to the same places, read straight from the history, so always up to date."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv

from waymoot.arrays import Floats, Indices, best, numbered, spans
from waymoot.evidence.privacy import Discretion

PROFILE = 200
"""A user is known by this many of their latest places."""
NEIGHBOURS = 150
RIDGE = 200
SEQUEL_FROM, SEQUEL_STEPS = 15, 4


@dataclass(frozen=True)
class Neighbours:
    users: Indices
    weights: Floats
    open_weights: Floats
    """What the weights would be without strangers' check-ins."""

    def support(self, discretion: Discretion) -> Floats:
        """For every place, the summed weight of those who liked it."""
        entries, which = spans(discretion.history.indptr, self.users)
        liking = discretion.history.liking[entries]
        return discretion.support(entries, self.weights[which] * liking, self.open_weights[which] * liking)


def _in_common(users: Indices, places: Indices, count: int) -> Floats:
    """Off the diagonal, how many places each two users share. It is dense over the places that any two do."""
    visitors = np.bincount(places)
    shared = visitors[places] > 1
    columns, column = numbered(places[shared], len(visitors))
    seen = np.zeros((count, columns + 1), dtype=np.float32)
    seen[users[shared], column[places[shared]]] = 1
    return (seen @ seen.T).astype(float)


class CoVisitors:
    """Everyone else who has been to some places, given oldest first, as far as the privacy rule lets them count."""

    def __init__(self, discretion: Discretion, places: Indices, besides: int | None) -> None:
        self.discretion = discretion
        self.history = history = discretion.history
        self.places = places
        positions, which = spans(history.by_place.indptr, places)
        others = history.by_place.indices[positions] != besides
        entries, which = history.by_place.data[positions[others]], which[others]
        self.crowd: Floats = 1.0 + np.bincount(which, minlength=len(places))
        """How many others have been to each of the places, and one."""
        is_open = discretion.is_open(entries)
        links = discretion.may_link(entries, is_open)
        self.entries, self.which, self.is_open = entries[links], which[links], is_open[links]
        self.users: Indices = history.user[self.entries]

    def alike(self, weights: Floats, liked_too: bool = True) -> Floats:
        """User kNN: sum of cosine^3 over the nearest users, so that a thin overlap counts for little."""
        near = self.nearest(weights, liked_too=liked_too)
        return Neighbours(near.users, near.weights**3, near.open_weights**3).support(self.discretion)

    def walk(self, weights: Floats, damping: float = 1) -> Floats:
        """P3: where a random walk from these places, through their visitors, ends. It favours rare places shared."""
        return self.nearest(weights / self.crowd, damping).support(self.discretion)

    def ridge(self, *weights: Floats) -> list[Floats]:
        """Regress these places on the nearest users' own, so that neighbours who say the same share one voice.

        It is EASE solved on the users' side, among neighbours: a = (N N' + ridge I)^-1 N w, for each weighting w.
        """
        users = self.nearest(sum(weights) / np.sqrt(self.crowd)).users
        entries, which = spans(self.history.indptr, users)
        overlaps = np.column_stack([overlap[users] for w in weights for overlap in self._overlaps(w[self.which])])
        system = _in_common(which, self.history.place[entries], len(users))
        np.fill_diagonal(system, self.history.sizes[users] + RIDGE)
        voices = (dposv(system, overlaps)[1] if len(users) else overlaps).T
        open_voices = voices[1::2] * (overlaps.T[1::2] > 0)
        return [
            Neighbours(users, *both).support(self.discretion) for both in zip(voices[::2], open_voices, strict=True)
        ]

    def next_places(self, weights: Floats) -> tuple[Floats, Floats]:
        """Where these people went in the few steps after the latest of the places, and in the few before."""
        history = self.history
        late = self.which >= len(self.places) - SEQUEL_FROM
        entries, pull = self.entries[late], (weights / np.sqrt(self.crowd))[self.which[late]]
        first, end = history.indptr[self.users[late]], history.indptr[self.users[late] + 1]

        def along(direction: int) -> Floats:
            reached = entries[:, None] + direction * np.arange(1, SEQUEL_STEPS + 1)
            link, step = ((reached >= first[:, None]) & (reached < end[:, None])).nonzero()
            amounts = history.liking[reached[link, step]] * pull[link] / np.sqrt(step + 1)
            return self.discretion.support_of_repeats(reached[link, step], amounts, self.is_open[late][link])

        return along(1), along(-1)

    def nearest(self, weights: Floats, damping: float = 0.5, liked_too: bool = True) -> Neighbours:
        """The users with the greatest weight of shared places, over a power of how many places they have."""
        overlap, open_overlap = self._overlaps(
            weights[self.which] * (self.history.liking[self.entries] if liked_too else 1)
        )
        (users,) = (overlap > 0).nonzero()
        closeness = overlap[users] / self.history.sizes[users] ** damping
        top = best(users, np.log(closeness), NEIGHBOURS)
        users, closeness = users[top], closeness[top] / closeness.max(initial=1e-12)
        return Neighbours(users, closeness, closeness * (open_overlap[users] / overlap[users]))

    def _overlaps(self, shared: Floats) -> tuple[Floats, Floats]:
        """By user, the sum of a weight for each entry: over all of them, and over the open ones."""
        return np.bincount(self.users, shared).astype(float), np.bincount(self.users, shared * self.is_open).astype(
            float
        )
