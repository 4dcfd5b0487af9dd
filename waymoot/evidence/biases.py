"""The baseline model of ratings: a global mean, plus a bias for each user and for each place."""

import numpy as np

from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.evidence.relevance import carry_over, where_supported

PLACE_PRIOR, USER_PRIOR = 5, 4
"""A bias is shrunk as if this many more ratings had shown none."""
MIDDLE, PEOPLE_PRIOR = 3, 5
"""The mean is over people, so that no one sets it, and is shrunk toward the middle of the scale by this many more."""


class Biases:
    """rating = mean + b_user + b_place + residual, fitted by alternating shrunk means. Use `evidence.derive`."""

    def __init__(self, evidence: Evidence) -> None:
        ratings = evidence.ratings
        users, places = ratings.shape
        self.rated, self.raters = np.diff(ratings.indptr), np.bincount(ratings.indices, minlength=places)
        self.mean = float(evidence.mean_ratings.sum() + PEOPLE_PRIOR * MIDDLE) / (
            np.count_nonzero(self.rated) + PEOPLE_PRIOR
        )
        self.residuals, given = ratings.copy(), ratings.sign()
        self.residuals.data -= self.mean
        by_place, by_user = self.residuals.sum(axis=0), self.residuals.sum(axis=1)
        self.user: Floats = np.zeros(users)
        for _ in range(4):
            self.place: Floats = (by_place - self.user @ given) / (self.raters + PLACE_PRIOR)
            self.user = (by_user - given @ self.place) / (self.rated + USER_PRIOR)
        self.residuals.data -= self.user.repeat(self.rated) + self.place[ratings.indices]
        self.by_place = self.residuals.tocsc()


def baseline_stars(evidence: Evidence, user: int | None, places: Indices) -> Floats:
    """Predict stars as mean + b_user + b_place. NaN where no ratings support a prediction."""
    if not evidence.ratings.nnz:
        return np.full(len(places), np.nan)
    biases = evidence.derive(Biases)
    own = 0 if user is None else biases.user[user] * carry_over(evidence, user, places)
    return where_supported(evidence, user, places, np.clip(biases.mean + own + biases.place[places], 1, 5))
