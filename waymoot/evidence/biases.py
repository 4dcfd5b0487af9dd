"""The baseline model of ratings: a global mean, plus a bias for each user and for each place."""

from copy import copy
from typing import Self

import numpy as np

from waymoot.arrays import Floats, Indices, padded
from waymoot.evidence import Evidence
from waymoot.evidence.history import History
from waymoot.evidence.patch import Patch, Patchable
from waymoot.evidence.relevance import carry_over, where_supported

PLACE_PRIOR, USER_PRIOR = 5, 4
"""A bias is shrunk as if this many more ratings had shown none."""
MIDDLE, PEOPLE_PRIOR = 3, 5
"""The mean is over people, so that no one sets it, and is shrunk toward the middle of the scale by this many more."""


class Biases(Patchable):
    """rating = mean + b_user + b_place + residual, fitted by alternating shrunk means. Use `evidence.derive`.

    A write fits its user's bias again. The mean and the places' biases lag until the next compaction.
    """

    def __init__(self, evidence: Evidence) -> None:
        history = evidence.history
        users, places = history.shape
        self.mean = float(evidence.mean_ratings.sum() + PEOPLE_PRIOR * MIDDLE) / (
            np.count_nonzero(history.ratings_by) + PEOPLE_PRIOR
        )
        user, place = history.user[history.rated], history.place[history.rated]
        deviations = history.stars[history.rated] - self.mean
        self.user: Floats = np.zeros(users)
        for _ in range(4):
            by_place = np.bincount(place, deviations - self.user[user], places)
            self.place: Floats = by_place / (history.totals.raters + PLACE_PRIOR)
            self.user = np.bincount(user, deviations - self.place[place], users) / (history.ratings_by + USER_PRIOR)

    def patched(self, evidence: Evidence, patch: Patch) -> Self:
        history, new = evidence.history, copy(self)
        new.user = padded(self.user, history.shape[0])
        if history.shape[1] > len(self.place):
            new.place = padded(self.place, history.shape[1])
        entries, which = history.ratings_of(patch.users)
        left = history.stars[entries] - self.mean - new.place[history.place[entries]]
        sums = np.bincount(which, left, len(patch.users))
        new.user[patch.users] = sums / (history.ratings_by[patch.users] + USER_PRIOR)
        return new

    def residuals(self, history: History, entries: Indices) -> Floats:
        """What the biases leave unexplained of some ratings."""
        return (
            history.stars[entries] - self.mean - (self.user[history.user[entries]] + self.place[history.place[entries]])
        )


def baseline_stars(evidence: Evidence, user: int | None, places: Indices) -> Floats:
    """Predict stars as mean + b_user + b_place. NaN where no ratings support a prediction."""
    if not evidence.history.has_ratings:
        return np.full(len(places), np.nan)
    biases = evidence.derive(Biases)
    own = 0 if user is None else biases.user[user] * carry_over(evidence, user, places)
    return where_supported(evidence, user, places, np.clip(biases.mean + own + biases.place[places], 1, 5))
