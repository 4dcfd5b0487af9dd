"""Two linear models from the places that a user has been to, to those they will like. Neither stores any user."""

import numpy as np
from scipy.linalg import eigh, qr

from waymoot.arrays import Floats, Indices, best
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.history import History
from waymoot.evidence.privacy import co_occurrences
from waymoot.proposer import Model, Query

BLOCK = 2000
"""EASE is a dense solve, so it covers only this many of the most visited places."""
RANK = 64


def ease(history: History, places: Catalogue) -> Model:
    """EASE (Steck 2019), from seen X to liked Y:  B = argmin |Y - XB|^2 + ridge |B|^2  with a zero diagonal.

    It needs only X'X and X'Y, which come through the privacy rule. That can give X'X negative eigenvalues, taken as 0.
    """
    visitors = history.totals.visitors
    shared = np.flatnonzero(visitors > 1)
    block = np.sort(shared[best(shared, visitors[shared].astype(float), BLOCK)])
    if len(block) < 2:
        return {}
    gram, ridge = co_occurrences(history, block, liked=False), 50 + 5 * visitors[block].mean()
    values, vectors = eigh(gram, driver="evd")
    precision = vectors / (np.maximum(values, 0) + ridge) @ vectors.T
    free = np.eye(len(block)) - ridge * precision
    if history.preference.min() < 1:
        free += precision @ (co_occurrences(history, block, liked=True) - gram)
    weights = free - precision * (np.diag(free) / np.diag(precision))
    return {"ease places": places.named(block), "ease": weights.astype(np.float16)}


def svd(history: History, places: Catalogue) -> Model:
    """A low-rank model: the leading singular vectors of the liked ratings, with rows and columns normalised.

    It reads no check-in, since the vector of a place with few visitors would reveal where else they went.
    """
    preference = history.preference * history.rated
    likes = np.bincount(history.place, preference, history.shape[1])
    covered = np.flatnonzero(likes > 1)
    if len(covered) < 2 * RANK:
        return {}
    rated = np.bincount(history.user, history.rated, history.shape[0])
    values = preference / np.sqrt(np.maximum(rated[history.user], 1) * (likes[history.place] + 2))
    matrix = history.matrix(values)[rated > 0][:, covered]
    basis = np.random.default_rng(0).normal(size=(len(covered), RANK + 16))
    for _ in range(4):
        basis = qr(matrix.T @ (matrix @ basis), mode="economic")[0]
    projected = matrix @ basis
    _, vectors = np.linalg.eigh(projected.T @ projected)
    return {
        "spectrum places": places.named(covered),
        "spectrum": (basis @ vectors[:, ::-1][:, :RANK]).astype(np.float32),
    }


def by_ease(query: Query, own: Indices, *weights: Floats) -> list[Floats]:
    """Over the area: EASE's score w @ B[own], for each weighting w."""
    if "ease" not in query.model:
        return [np.zeros(len(query.area)) for _ in weights]
    aligned = query.evidence.places.align(query.model["ease places"])
    rows, still_there = aligned.rows[own], aligned.places >= 0
    scores = np.array(weights)[:, rows >= 0] @ query.model["ease"][rows[rows >= 0]].astype(float)
    return [query.area.sums(aligned.places[still_there], each[still_there]) for each in scores]


def by_svd(query: Query, own: Indices, weights: Floats, places: Indices) -> Floats:
    """The cosine between each place's vector and the weighted sum of those of the user's own places."""
    if "spectrum" not in query.model:
        return np.zeros(len(places))
    rows = query.evidence.places.align(query.model["spectrum places"]).rows

    def directions(chosen: Indices) -> Floats:
        vectors = query.model["spectrum"][rows[chosen]].astype(float) * (rows[chosen] >= 0)[:, None]
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    taste = weights @ directions(own)
    return directions(places) @ taste / max(float(np.linalg.norm(taste)), 1e-12)
