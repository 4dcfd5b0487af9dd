"""Support from people who have been to the same places, read straight from the history, so always up to date."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv

from waymoot.arrays import Floats, Indices, best
from waymoot.evidence.privacy import PrivacyRule, may_link

NEIGHBOURS = 150
RIDGE = 200
LATEST_PLACES, STEPS = 15, 4
"""`next_places` starts from this many of the latest places, and follows each visitor for this many steps."""


@dataclass(frozen=True)
class Neighbours:
    """Some users, each with a weight."""

    users: Indices
    weights: Floats
    open_weights: Floats
    """What the weights would be without strangers' check-ins."""

    def support(self, privacy: PrivacyRule) -> Floats:
        """Over the area: the summed weight of those who liked it."""
        entries, which = privacy.history.of_users(self.users)
        (liked,) = ((preference := privacy.history.preference[entries]) > 0).nonzero()
        entries, which, preference = entries[liked], which[liked], preference[liked]
        return privacy.support(entries, self.weights[which] * preference, self.open_weights[which] * preference)


def _in_common(users: Indices, places: Indices, count: int) -> Floats:
    """Off the diagonal, how many places each two users share. It is dense over the places that any two do."""
    _, which, visitors = np.unique(places, return_inverse=True, return_counts=True)
    shared, column = visitors[which] > 1, (visitors > 1).cumsum()
    seen = np.zeros((count, column[-1] + 1 if len(column) else 0), dtype=np.float32)
    seen[users[shared], column[which[shared]]] = 1
    return (seen @ seen.T).astype(float)


class CoVisitors:
    """The other users who have been to some places, as far as the privacy rule lets them count.

    The places are given oldest first. Each method takes a weight for each of them, and most return support over the
    request's area.
    """

    def __init__(self, privacy: PrivacyRule, places: Indices, besides: int | None) -> None:
        self.privacy = privacy
        self.history = history = privacy.history
        self.places = places
        entries, which = history.at_places(places)
        others = history.user[entries] != (-1 if besides is None else besides)
        entries, which = entries[others], which[others]
        self.visitors: Floats = 1.0 + np.bincount(which, minlength=len(places))
        """How many others have been to each of the places, plus one."""
        is_open = privacy.is_open(entries)
        links = may_link(which, is_open)
        self.entries, self.which, self.is_open = entries[links], which[links], is_open[links]
        self.users: Indices = history.user[self.entries]

    def user_knn(self, weights: Floats, liked_too: bool = True) -> Floats:
        """User kNN: sum of cosine^3 over the nearest users, so that a thin overlap counts for little."""
        near = self.nearest(weights, liked_too=liked_too)
        return Neighbours(near.users, near.weights**3, near.open_weights**3).support(self.privacy)

    def random_walk(self, weights: Floats, damping: float = 1) -> Floats:
        """P3: where a random walk from these places, through their visitors, ends. It favours rare places shared."""
        return self.nearest(weights / self.visitors, damping).support(self.privacy)

    def ridge(self, *weights: Floats) -> list[Neighbours]:
        """Ridge regression of these places on the nearest users' own, so that alike neighbours share one weight.

        It is EASE solved on the users' side, among neighbours: a = (N N' + ridge I)^-1 N w, for each weighting w.
        """
        users = self.nearest(sum(weights) / np.sqrt(self.visitors)).users
        entries, which = self.history.of_users(users)
        overlaps = np.column_stack([overlap[users] for w in weights for overlap in self._overlaps(w[self.which])])
        system = _in_common(which, self.history.place[entries], len(users))
        np.fill_diagonal(system, self.history.sizes[users] + RIDGE)
        coefficients = (dposv(system, overlaps)[1] if len(users) else overlaps).T
        open_coefficients = coefficients[1::2] * (overlaps.T[1::2] > 0)
        return [Neighbours(users, *both) for both in zip(coefficients[::2], open_coefficients, strict=True)]

    def next_places(self, weights: Floats, direction: int) -> Floats:
        """Where these people went in the few steps after the latest of the places or, for direction -1, before."""
        history = self.history
        late = self.which >= len(self.places) - LATEST_PLACES
        entries, link_weights = self.entries[late], (weights / np.sqrt(self.visitors))[self.which[late]]
        first = history.starts[self.users[late]]
        end = first + history.sizes[self.users[late]]
        reached = entries[:, None] + direction * np.arange(1, STEPS + 1)
        link, step = ((reached >= first[:, None]) & (reached < end[:, None])).nonzero()
        amounts = history.preference[reached[link, step]] * link_weights[link] / np.sqrt(step + 1)
        return self.privacy.support_of_repeats(reached[link, step], amounts, self.is_open[late][link])

    def nearest(self, weights: Floats, damping: float = 0.5, liked_too: bool = True) -> Neighbours:
        """The most similar users, by  summed weight of shared places / their number of places^damping."""
        overlap, open_overlap = self._overlaps(
            weights[self.which] * (self.history.preference[self.entries] if liked_too else 1)
        )
        (users,) = (overlap > 0).nonzero()
        closeness = overlap[users] / self.history.sizes[users] ** damping
        top = best(self.privacy.choices.evidence.user_numbering.order(users), np.log(closeness), NEIGHBOURS)
        users, closeness = users[top], closeness[top] / closeness.max(initial=1e-12)
        return Neighbours(users, closeness, closeness * (open_overlap[users] / overlap[users]))

    def _overlaps(self, shared: Floats) -> tuple[Floats, Floats]:
        """By user, the sum of a weight for each entry: over all of them, and over the open ones."""
        return np.bincount(self.users, shared).astype(float), np.bincount(self.users, shared * self.is_open).astype(
            float
        )
