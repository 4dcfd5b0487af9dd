"""Places that the asker, their ties or nearly everyone disliked. Ties are friends and trusted people."""

from typing import NamedTuple

import numpy as np

from waymoot.arrays import Floats, Indices, Mask, spans
from waymoot.evidence import Evidence, row
from waymoot.evidence.history import DISLIKED, LIKED, History

FEWEST_DISLIKES = 3


class Reputation(NamedTuple):
    """What everyone's ratings say of every place."""

    is_liked: Mask
    """Most of its raters liked it."""
    is_disliked: Mask
    """At least three people disliked it, and over twice as many as liked it."""


def _reputation(evidence: Evidence) -> Reputation:
    ratings, count = evidence.ratings, len(evidence.places)
    sides = (slice(None), ratings.data >= LIKED, ratings.data <= DISLIKED)
    raters, likes, dislikes = (np.bincount(ratings.indices[side], minlength=count) for side in sides)
    return Reputation(
        2 * likes > raters, (dislikes >= FEWEST_DISLIKES) & (dislikes > 2 * evidence.derive(History).likes)
    )


class Dislikes:
    """How many of one user's ties liked and disliked each place.

    It reads their ratings alone, since being trusted does not share a person's check-ins.
    """

    def __init__(self, evidence: Evidence, user: int | None) -> None:
        self.evidence = evidence
        self.user = user
        positions, _ = spans(evidence.ratings.indptr, evidence.ties(user))
        places, stars = evidence.ratings.indices[positions], evidence.ratings.data[positions]
        self.likes = np.bincount(places[stars >= LIKED], minlength=len(evidence.places))
        self.dislikes = np.bincount(places[stars <= DISLIKED], minlength=len(evidence.places))

    def share(self, places: Indices) -> Floats:
        """Among the ties: dislikes / (likes + dislikes + 1)."""
        return self.dislikes[places] / (self.likes[places] + self.dislikes[places] + 1)

    def ruled_out(self) -> Mask:
        """The places that no tuned proposer may shortlist.

        The asker's own rating decides first, then their ties', then everyone's. Two or more ties rule a place out
        unless more liked it. So does one alone, unless most of its raters liked it.
        """
        reputation, likes, dislikes = self.evidence.derive(_reputation), self.likes, self.dislikes
        out = ((dislikes > 1) & (dislikes >= likes)) | ((dislikes > likes) & ~reputation.is_liked)
        out |= reputation.is_disliked & (likes <= dislikes)
        own, stars = row(self.evidence.ratings, self.user)
        out[own] = stars <= DISLIKED
        return out
