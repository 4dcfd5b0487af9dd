"""Predicted stars: user and place biases, plus what neighbours, similar places and trusted people make of the rest."""

import numpy as np

from ontology.recommendation import Request
from waymoot.arrays import Floats, Indices, spans
from waymoot.evidence import Evidence, row
from waymoot.history import History
from waymoot.proposer import Model, Query
from waymoot.replay import Replay, shuffled

PLACE_PRIOR, USER_PRIOR = 5, 4
"""A bias is shrunk as if this many more ratings had shown none."""
USERS = 3000
PULL = 10.0
WEIGHTS = {
    "mean": 0.0,
    "user": 1.0,
    "place": 1.0,
    "place, by the user's slope": 0.5,
    "place, by the user's spread": 0.0,
    "place, by the user's mean": 0.0,
    "neighbours": 0.7,
    "similar places": 0.5,
    "kindred places": 0.2,
    "trusted": 0.3,
    "lately": 0.3,
    "usual": 0.0,
    "fame": 0.0,
    "the user's kind": 0.0,
    "the place's kind": 0.0,
}


class Biases:
    """r = mean + b_user + b_place + residual, by alternating shrunk means."""

    def __init__(self, evidence: Evidence) -> None:
        ratings = evidence.ratings
        users, places = ratings.shape
        self.rated, self.raters = np.diff(ratings.indptr), np.bincount(ratings.indices, minlength=places)
        user, place = np.repeat(np.arange(users), self.rated), ratings.indices
        self.mean = float(ratings.data.mean())
        left = ratings.data - self.mean
        self.user: Floats = np.zeros(users)
        for _ in range(4):
            self.place: Floats = np.bincount(place, left - self.user[user], places) / (self.raters + PLACE_PRIOR)
            self.user = np.bincount(user, left - self.place[place], users) / (self.rated + USER_PRIOR)
        self.residuals = ratings.copy()
        self.residuals.data = left - self.user[user] - self.place[place]
        self.by_place = self.residuals.tocsc()


def baseline(evidence: Evidence, user: int | None, places: Indices) -> Floats | None:
    """The biases alone; None while the store holds no rating."""
    if not evidence.ratings.nnz:
        return None
    biases = evidence.derive(Biases)
    return np.clip(biases.mean + (0 if user is None else biases.user[user]) + biases.place[places], 1, 5)


def predict(query: Query, places: Indices) -> Floats | None:
    if not query.evidence.ratings.nnz:
        return None
    weights = query.model.get("star weights", np.array(list(WEIGHTS.values())))
    return np.clip(query.evidence.derive(Biases).mean + signals(query, places) @ weights, 1, 5)


def weigh(replay: Replay) -> Model:
    """Ridge regression of the held-out ratings on the signals, drawn toward the built-in weights."""
    history, evidence = replay.history, replay.evidence
    held = replay.latest & history.rated
    if not (held.any() and evidence.ratings.nnz):
        return {}
    tables, stars = [], []
    for user in shuffled(evidence, np.unique(history.user[held]))[:USERS]:
        entries = history.indptr[user] + np.flatnonzero(held[history.of(user)])[-100:]
        tables.append(signals(Query(evidence, Request(user=evidence.users[user])), history.place[entries]))
        stars.append(history.stars[entries])
    x, prior = np.vstack(tables), np.array(list(WEIGHTS.values()))
    left = np.concatenate(stars) - evidence.derive(Biases).mean - x @ prior
    pull = PULL * np.diag(1 + 2 * x.var(axis=0))
    return {"star weights": (prior + np.linalg.solve(x.T @ x + pull, x.T @ left)).round(4)}


def signals(query: Query, places: Indices) -> Floats:
    """A row for each place, and a column for each of WEIGHTS."""
    evidence, biases = query.evidence, query.evidence.derive(Biases)
    own, mine = row(biases.residuals, query.user)
    user = 0 if query.user is None else biases.user[query.user]
    place, count = biases.place[places], len(places)
    positions, which = spans(biases.by_place.indptr, places)
    raters, theirs = biases.by_place.indices[positions], biases.by_place.data[positions]
    theirs = theirs * (raters != query.user)

    def weighted_mean(weights: Floats, prior: float) -> Floats:
        """Of the raters' residuals, shrunk toward none."""
        return np.bincount(which, weights * theirs, count) / (np.bincount(which, np.abs(weights), count) + prior)

    shared = biases.by_place[:, own].tocsr()
    overlap = np.diff(shared.indptr)
    agreement = shared @ mine / np.sqrt((shared.power(2).sum(axis=1) + 2) * (shared.sign().power(2) @ mine**2 + 2))
    ties = np.zeros(len(evidence.users))
    for matrix, scale in ((evidence.friends, 1), (evidence.trust, 5)):
        others, strength = row(matrix, query.user)
        ties[others] += strength / scale

    columns = biases.by_place[:, places].T
    together = (columns.sign().power(2) @ shared.sign().power(2)).toarray()
    similar = (columns @ shared).toarray() / (together + 25)
    kindred = together / np.sqrt(np.outer(biases.raters[places] + 3, biases.raters[own] + 3))
    for matrix in (similar, kindred):
        matrix[places[:, None] == own] = 0

    history = evidence.derive(History)
    entries = history.of(query.user)
    rated = history.rated[entries]
    recency = np.exp(-history.age[entries][rated] / 5)
    late = history.stars[entries][rated] - biases.mean - user - biases.place[history.place[entries][rated]]
    _, given = row(evidence.ratings, query.user)
    others = np.flatnonzero(overlap)
    others = others[others != query.user]
    likeness = (overlap[others] / np.sqrt(biases.rated[others] * max(len(own), 1))) ** 2
    values = {
        "mean": 1,
        "user": user,
        "place": place,
        "place, by the user's slope": place * (mine @ biases.place[own]) / (biases.place[own] @ biases.place[own] + 3),
        "place, by the user's spread": place * (np.sqrt((mine @ mine + 4) / (len(own) + 5)) - 0.9),
        "place, by the user's mean": place * user,
        "neighbours": weighted_mean(agreement[raters], 2),
        "similar places": similar @ mine / (np.abs(similar).sum(axis=1) + 1),
        "kindred places": kindred**2 @ mine / ((kindred**2).sum(axis=1) + 0.05),
        "trusted": weighted_mean(ties[raters], 3),
        "lately": recency @ late / (recency.sum() + 2),
        "usual": (np.median(given) - given.mean()) * len(own) / (len(own) + 5) if len(own) else 0,
        "fame": np.log1p(biases.raters[places]) - np.log1p(biases.raters[own]).mean() if len(own) else 0,
        "the user's kind": likeness @ biases.user[others] / (likeness.sum() + 0.1) / (1 + len(own) / 10),
        "the place's kind": np.bincount(which, biases.user[raters], count) / (biases.raters[places] + 3),
    }
    return np.column_stack([np.broadcast_to(values[name], count) for name in WEIGHTS])
