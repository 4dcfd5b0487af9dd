"""What the asker, their friends, the people whom they trust, or nearly everyone disliked. It counts on every ballot."""

from typing import NamedTuple

import numpy as np

from waymoot.arrays import Floats, Indices, Mask, spans
from waymoot.evidence import Evidence, row
from waymoot.evidence.history import DISLIKED, LIKED, History

FEWEST_CRITICS = 3


class Reputation(NamedTuple):
    """For every place."""

    is_liked: Mask
    """By most of its raters."""
    is_panned: Mask
    """At least three people disliked it, and over twice as many as liked it."""


def _reputation(evidence: Evidence) -> Reputation:
    ratings, count = evidence.ratings, len(evidence.places)
    sides = (slice(None), ratings.data >= LIKED, ratings.data <= DISLIKED)
    raters, likes, dislikes = (np.bincount(ratings.indices[side], minlength=count) for side in sides)
    return Reputation(2 * likes > raters, (dislikes >= FEWEST_CRITICS) & (dislikes > 2 * evidence.derive(History).fans))


class Dislikes:
    """Of the asker's ties it reads ratings alone, as those who are trusted do not share their check-ins."""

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
        """The asker's own rating decides, then their ties', then everyone's.

        Two or more ties rule a place out unless more liked it. One alone is overruled by a good reputation.
        """
        reputation, likes, dislikes = self.evidence.derive(_reputation), self.likes, self.dislikes
        out = ((dislikes > 1) & (dislikes >= likes)) | ((dislikes > likes) & ~reputation.is_liked)
        out |= reputation.is_panned & (likes <= dislikes)
        own, stars = row(self.evidence.ratings, self.user)
        out[own] = stars <= DISLIKED
        return out
