"""What places are like by who rates them: implicit ALS (Hu, Koren and Volinsky 2008). It stores no user.

It reads no check-in, since the vector of a place with few visitors would reveal where else they went.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.proposer import Model, Query

RANK, SWEEPS, STEPS = 32, 10, 3
FEWEST_PLACES = 2 * RANK
UNRATED = 0.05
"""What each possible rating adds to a ridge that grows with the count, beside alpha for each one given."""
CHUNK = 2**16


@dataclass(frozen=True)
class Variant:
    """Minimises  sum_all (x_u . y_p)^2 + sum_rated r (alpha (x_u . y_p)^2 - 2 (1 + alpha) x_u . y_p) + ridges."""

    alpha: float
    ridge: float
    """In units of (1 + alpha) times the largest singular value that noise would have, so that it suits any data."""
    by_count: float
    """1 if a vector's ridge grows with its number of ratings (Rendle et al., RecSys 2022), or 0."""
    disliked: float
    """r for a low rating, beside 1 for a good one. It helps to place a user, and is never evidence for a place."""

    def weights(self, preference: Floats) -> Floats:
        return (self.disliked + (1 - self.disliked) * preference).astype(np.float32)

    def ridges(self, base: float, counts: Indices, usual: float, others: int) -> Floats:
        """For vectors with so many ratings each, of `others` that are possible."""
        mass, usual_mass = (self.alpha * count + UNRATED * others for count in (counts, usual))
        return np.asarray(base * (mass / usual_mass) ** self.by_count, dtype=np.float32)


class Fitted(NamedTuple):
    rated: Floats
    liked: Floats
    """Each place's vector by all its ratings, to which a user's is fitted; and by its good ones, which scores it."""
    gram: Floats
    ridge: Floats
    """The usual ridge, and the usual number of a user's ratings."""


VARIANTS = {"audience": Variant(4, 0.5, 1, 0.4), "broad audience": Variant(1, 1.1, 0, 0)}


def learn(evidence: Evidence) -> Model:
    history = evidence.history
    covered = np.flatnonzero(history.totals.rated_well > 1)
    if len(covered) < FEWEST_PLACES:
        return {}

    def matrix(values: Floats) -> csr_array:
        rated = history.matrix((values * history.rated).astype(np.float32))[history.ratings_by > 0][:, covered]
        rated.eliminate_zeros()
        return rated

    model: Model = {"factor places": evidence.places.named(covered)}
    for name, variant in VARIANTS.items():
        fitted = _fit(variant, matrix(variant.weights(history.preference)), matrix(history.preference))
        model |= {f"{name}: {part}": values for part, values in fitted._asdict().items()}
    return model


def scores(query: Query, places: Indices) -> dict[str, Floats]:
    """By variant, x . y for each place, with x fitted to the asker's own places now. Empty if none is covered."""
    if "factor places" not in query.model:
        return {}
    rows, own, found = query.evidence.places.align(query.model["factor places"]).rows, query.own, dict[str, Floats]()
    if not own.preference[known := rows[own.places] >= 0].any():
        return {}
    (covered,) = (rows[places] >= 0).nonzero()
    for name, variant in VARIANTS.items():
        rated, liked, gram, (base, usual) = (query.model[f"{name}: {part}"] for part in Fitted._fields)
        vectors, weights = rated[rows[own.places[known]]].astype(float), variant.weights(own.preference[known])
        ridge = variant.ridges(base, np.array(np.count_nonzero(weights)), usual, len(rated))
        system = gram + variant.alpha * (vectors.T * weights) @ vectors + ridge * np.eye(RANK)
        user = np.linalg.solve(system, weights @ vectors).astype(np.float32)
        found[name] = np.zeros(len(places))
        is_most = 4 * len(covered) > len(liked)  # then it is quicker to score all than to pick some
        found[name][covered] = (liked @ user)[rows[places[covered]]] if is_most else liked[rows[places[covered]]] @ user
    return found


def _fit(variant: Variant, rated: csr_array, liked: csr_array) -> Fitted:
    """Alternate between users and places. Then fit each place a second vector, to its good ratings alone."""
    count, by_place = rated.shape, rated.T.tocsr()
    base = variant.ridge * (1 + variant.alpha) * np.sqrt((rated.data**2).sum() / np.array(count)).sum()
    users = np.zeros((count[0], RANK), np.float32)
    places = np.random.default_rng(0).normal(0, 0.1 / np.sqrt(RANK), (count[1], RANK)).astype(np.float32)
    for _ in range(SWEEPS):
        users = _improved(variant, base, rated, users, places, STEPS)
        places = _improved(variant, base, by_place, places, users, STEPS)
    users = _improved(variant, base, rated, users, places, STEPS)
    by_likes = _improved(variant, base, liked.T.tocsr(), places, users, 2 * STEPS)
    return Fitted(places.astype(np.float16), by_likes, places.T @ places, np.array([base, rated.nnz / count[0]]))


def _improved(variant: Variant, base: float, ratings: csr_array, vectors: Floats, fixed: Floats, steps: int) -> Floats:
    """The rows' vectors after some steps of conjugate gradients, taken for all rows at once."""
    counts, gram = np.diff(ratings.indptr), fixed.T @ fixed
    row = np.arange(len(counts)).repeat(counts)
    ridges = variant.ridges(base, counts, counts.mean(), len(fixed))[:, None]

    def times_system(these: Floats) -> Floats:
        chunks = (slice(start, start + CHUNK) for start in range(0, len(row), CHUNK))
        dots = np.concatenate([_dots(these[row[chunk]], fixed[ratings.indices[chunk]]) for chunk in chunks])
        weighted = csr_array((ratings.data * dots, ratings.indices, ratings.indptr), shape=ratings.shape)
        return these @ gram + ridges * these + variant.alpha * (weighted @ fixed)

    direction = residual = (1 + variant.alpha) * (ratings @ fixed) - times_system(vectors)
    for _ in range(steps):
        moved, size = times_system(direction), _dots(residual, residual)[:, None]
        step = size / (_dots(direction, moved)[:, None] + 1e-20)
        vectors, residual = vectors + step * direction, residual - step * moved
        direction = residual + _dots(residual, residual)[:, None] / (size + 1e-20) * direction
    return vectors


def _dots(these: Floats, those: Floats) -> Floats:
    return np.einsum("ij,ij->i", these, those)
