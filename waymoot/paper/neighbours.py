"""Equations 1 to 5 of msrpra: which users are similar, and the stars that their ratings predict."""

from dataclasses import dataclass

import numpy as np

from waymoot.arrays import DECIMALS, Floats, Indices, best
from waymoot.evidence import Evidence
from waymoot.evidence.history import History
from waymoot.proposer import Query, Scores


@dataclass(frozen=True)
class Neighbours:
    users: Indices
    weights: Floats

    def __len__(self) -> int:
        return len(self.users)

    def nearest(self, query: Query, count: int) -> "Neighbours":
        """The `count` most similar of the others whose similarity is above zero. Ties go to the smaller id."""
        alike = np.flatnonzero((self.weights.round(DECIMALS) > 0) & (self.users != query.user))
        top = alike[best(query.evidence.user_numbering.order(self.users[alike]), self.weights[alike], count)]
        return Neighbours(self.users[top], self.weights[top])


def pearson(evidence: Evidence, user: int) -> Neighbours:
    """Equation 1, over the places j that u and v both rated, with each one's mean over all their ratings:

    sim(u, v) = sum (r_uj - mean_u)(r_vj - mean_v) / sqrt(sum (r_uj - mean_u)^2 * sum (r_vj - mean_v)^2)

    Where a sum of squares is zero the correlation is undefined, and v is no neighbour.
    """
    history, own = evidence.history, evidence.history.rated_by(user)
    shared, which = history.ratings_at(history.place[own])
    others, group = np.unique(history.user[shared], return_inverse=True)
    mine = (history.stars[own] - history.mean_stars(np.array([user])))[which]
    theirs = history.stars[shared] - history.mean_stars(others)[group]
    spreads = np.bincount(group, mine**2), np.bincount(group, theirs**2)
    defined = np.minimum(*spreads) > 1e-18
    covariance = np.bincount(group, mine * theirs)
    return Neighbours(others[defined], covariance[defined] / np.sqrt(spreads[0] * spreads[1])[defined])


def jaccard(evidence: Evidence, user: int | None) -> Neighbours:
    """Equation 3, over sets of friends: sim(u, v) = |F_u & F_v| / |F_u | F_v|."""
    ties = evidence.friendships
    friends, _ = ties.row(user)
    others, shared = np.unique(ties.other[ties.of_users(friends)[0]], return_counts=True)
    theirs = ties.sizes[others]
    return Neighbours(others, shared / (len(friends) + theirs - shared))


def mean_centred(evidence: Evidence, neighbours: Neighbours, own_mean: float) -> Scores:
    """Equations 2 and 4, over neighbours v who rated p: mean_u + sum (r_vp - mean_v) sim(u, v) / sum |sim(u, v)|."""
    places, deviation = _weighted_mean(evidence.history, neighbours, evidence.history.mean_stars(neighbours.users))
    return Scores(places, own_mean + deviation, stars=own_mean + deviation)


def trust_weighted(evidence: Evidence, trusted: Neighbours) -> Scores:
    """Equation 5, over the trusted users v who rated p: sum r_vp d_uv / sum d_uv."""
    places, stars = _weighted_mean(evidence.history, trusted, np.zeros(len(trusted)))
    return Scores(places, stars, stars=stars)


def _weighted_mean(history: History, neighbours: Neighbours, offsets: Floats) -> tuple[Indices, Floats]:
    entries, rater = history.ratings_of(neighbours.users)
    places, group = np.unique(history.place[entries], return_inverse=True)
    weights = neighbours.weights[rater]
    return places, np.bincount(group, (history.stars[entries] - offsets[rater]) * weights) / np.bincount(group, weights)
