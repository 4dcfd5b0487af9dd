"""Predicted stars: the mean rating plus a weighted sum of signals.

The signals are the user's and the place's biases, and the residuals of similar users, similar places and ties.
"""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import median
from typing import Any, Self

import numpy as np

from ontology.recommendation import Request
from waymoot.arrays import Floats, Indices, numbered
from waymoot.evidence.biases import Biases
from waymoot.evidence.history import History
from waymoot.evidence.relevance import carry_over, where_supported
from waymoot.proposer import Model, Query
from waymoot.tuned import named_weights
from waymoot.tuning.holdout import shuffled
from waymoot.tuning.replay import Replay

Values = dict[str, Any]
KEY = "star weights"
USERS = 3000
"""The weights are learned from at most this many users."""
RIDGE = 10.0
WEIGHTS = {
    "mean": 0.0,
    "user": 1.0,
    "place": 1.0,
    "place, by the user's slope": 0.5,
    "place, by the user's spread": 0.0,
    "place, by the user's mean": 0.0,
    "neighbours": 0.7,
    "similar places": 0.5,
    "co-rated places": 0.2,
    "trusted": 0.3,
    "recent ratings": 0.3,
    "median rating": 0.0,
    "number of raters": 0.0,
    "co-raters' bias": 0.0,
    "raters' bias": 0.0,
}
NOT_FROM_OWN_RATINGS = {"mean", "place", "trusted", "raters' bias"}
"""These count in full. The other signals are multiplied by `carry_over`."""


def predict(query: Query, places: Indices) -> Floats | None:
    """The stars that the user would give each place, or NaN where no ratings support a prediction."""
    if not query.evidence.history.has_ratings:
        return None
    weights = named_weights.from_model(query.model, KEY, WEIGHTS)
    stars = query.evidence.derive(Biases).mean + _table(query, places, weights) @ np.array(list(weights.values()))
    return where_supported(query.evidence, query.user, places, np.clip(stars, 1, 5))


def fits(model: Model) -> bool:
    return named_weights.fits(model, KEY, WEIGHTS)


def learn_weights(replay: Replay) -> Model:
    """Ridge regression of the held-out ratings on the signals, drawn toward the built-in weights."""
    history, evidence = replay.history, replay.evidence
    held = replay.latest & history.rated
    if not (held.any() and evidence.history.has_ratings):
        return {}
    tables, stars = [], []
    for user in shuffled(evidence, np.unique(history.user[held]))[:USERS]:
        entries = history.starts[user] + np.flatnonzero(held[history.of(user)])[-100:]
        tables.append(_table(Query(evidence, Request(user=evidence.users[user])), history.place[entries], WEIGHTS))
        stars.append(history.stars[entries])
    x, prior = np.vstack(tables), np.array(list(WEIGHTS.values()))
    unexplained = np.concatenate(stars) - evidence.derive(Biases).mean - x @ prior
    ridge = RIDGE * np.diag(1 + 2 * x.var(axis=0))
    return named_weights.to_model(KEY, WEIGHTS, (prior + np.linalg.solve(x.T @ x + ridge, x.T @ unexplained)).round(4))


def _table(query: Query, places: Indices, names: Collection[str]) -> Floats:
    """A row for each place, and a column for each name."""
    signals = StarSignals(query, places)
    values = signals.from_biases() | signals.from_people() | signals.from_places() | signals.from_own_ratings()
    if unmatched := values.keys() ^ set(names):
        raise KeyError(f"the star signals {sorted(unmatched)} need both a value and a line in WEIGHTS, in {__name__}")
    carried = carry_over(query.evidence, query.user, places)
    table = np.empty((len(places), len(names)))
    for column, name in enumerate(names):
        table[:, column] = values[name] * (1 if name in NOT_FROM_OWN_RATINGS else carried)
    return table


@dataclass(frozen=True)
class Residuals:
    """Everyone's ratings of some places, less the biases. `which` is the position of each one's place."""

    users: Indices
    which: Indices
    values: Floats

    @classmethod
    def at(cls, history: History, biases: Biases, places: Indices) -> Self:
        entries, which = history.ratings_at(places)
        return cls(history.user[entries], which, biases.residuals(history, entries))


class StarSignals:
    """The signals for one user and some places. Each is shrunk toward zero where its evidence is thin."""

    def __init__(self, query: Query, places: Indices) -> None:
        self.evidence, self.user, self.places = query.evidence, query.user, places
        self.biases = query.evidence.derive(Biases)
        self.bias = 0 if query.user is None else self.biases.user[query.user]
        self.history = history = query.evidence.history
        self.raters = history.totals.raters
        self.entries = history.rated_by(query.user)
        self.own, self.mine = history.place[self.entries], self.biases.residuals(history, self.entries)
        self.shared, self.asked = (Residuals.at(history, self.biases, chosen) for chosen in (self.own, places))
        """Everyone's residuals at the user's own places, and at those to be rated."""
        raters, self.rater = numbered(self.asked.users, len(self.biases.user))
        self.theirs = np.zeros((raters + 1, len(self.own)))
        """The raters of the places to be rated, by the user's own. The first row takes everyone else."""
        self.theirs[self.rater[self.shared.users], self.shared.which] = self.shared.values

    def from_biases(self) -> Values:
        """The biases, and products that let one user follow a place's bias more steeply than another."""
        place, known, mine = self.biases.place[self.places], self.biases.place[self.own], self.mine
        return {
            "mean": 1,
            "user": self.bias,
            "place": place,
            "place, by the user's slope": place * (mine @ known) / (known @ known + 3),
            "place, by the user's spread": place * (np.sqrt((mine @ mine + 4) / (len(mine) + 5)) - 0.9),
            "place, by the user's mean": place * self.bias,
        }

    def from_people(self) -> Values:
        """Means of the places' residuals, weighted by each rater's correlation with the user, or by their tie."""
        biases, shared, count = self.biases, self.theirs, len(self.places)
        raters, which = self.asked.users, self.asked.which
        theirs = self.asked.values * (raters != self.user)

        def weighted_mean(weights: Floats, prior: float) -> Floats:
            return np.bincount(which, weights * theirs, count) / (np.bincount(which, np.abs(weights), count) + prior)

        spreads = ((shared**2).sum(axis=1) + 2) * ((shared != 0) @ self.mine**2 + 2)
        agreement = shared @ self.mine / np.sqrt(spreads)
        ties = np.zeros(len(self.evidence.user_ids))
        for kind, strongest in ((self.evidence.friendships, 1), (self.evidence.trust_ties, 5)):
            others, strength = kind.row(self.user)
            ties[others] += strength / strongest
        return {
            "neighbours": weighted_mean(agreement[self.rater[raters]], 2),
            "trusted": weighted_mean(ties[raters], 3),
            "raters' bias": np.bincount(which, biases.user[raters], count) / (self.raters[self.places] + 3),
        }

    def from_places(self) -> Values:
        """Means of the user's residuals, weighted by how alike each place is rated, or by its shared raters."""
        columns, raters = np.zeros((len(self.places), len(self.theirs))), self.raters
        columns[self.asked.which, self.rater[self.asked.users]] = self.asked.values
        together = (columns != 0).astype(float) @ (self.theirs != 0).astype(float)
        other = self.places[:, None] != self.own
        similar = other * (columns @ self.theirs) / (together + 25)
        co_rated = other * together**2 / np.outer(raters[self.places] + 3, raters[self.own] + 3)
        return {
            "similar places": similar @ self.mine / (np.abs(similar).sum(axis=1) + 1),
            "co-rated places": co_rated @ self.mine / (co_rated.sum(axis=1) + 0.05),
        }

    def from_own_ratings(self) -> Values:
        """How the user has rated recently and typically, and the bias of people who rate the same places."""
        biases, count = self.biases, len(self.own)
        if not count:
            return dict.fromkeys(("recent ratings", "median rating", "number of raters", "co-raters' bias"), 0)
        given, recency = self.history.stars[self.entries], np.exp(-self.history.age(self.entries) / 5)
        others = self.shared.users[self.shared.users != self.user]
        overlap = np.bincount(others)[others] / (
            self.history.ratings_by[others] * count
        )  # summed over a user: overlap squared
        return {
            "recent ratings": recency @ self.mine / (recency.sum() + 2),
            "median rating": (median(given.tolist()) - given.mean()) * count / (count + 5),
            "number of raters": np.log1p(self.raters[self.places]) - np.log1p(self.raters[self.own]).mean(),
            "co-raters' bias": overlap @ biases.user[others] / (overlap.sum() + 0.1) / (1 + count / 10),
        }
