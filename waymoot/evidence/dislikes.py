"""Places that the asker, their ties or nearly everyone disliked. Ties are friends and trusted people."""

from collections.abc import Iterable

import numpy as np

from ontology.fields import DISLIKED, LIKED
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence
from waymoot.evidence.feedback import DISMISSED

FEWEST_DISLIKES = 3


class Dislikes:
    """How many of one user's ties liked and disliked each place.

    It reads their ratings alone, since being trusted does not share a person's check-ins.
    """

    def __init__(self, evidence: Evidence, user: int | None, named: Iterable[str] = ()) -> None:
        """The places that a request has `named` are never ruled out."""
        self._named = np.sort(evidence.places.find(named))
        self.history = history = evidence.history
        self.user = user
        self._dismissed = np.sort(evidence.feedback.places_of(user, DISMISSED))
        entries, _ = history.of_users(evidence.ties(user))
        places, stars = history.place[entries], history.stars[entries]
        self._liked, self._disliked = np.sort(places[stars >= LIKED]), np.sort(places[stars <= DISLIKED])

    def share(self, places: Indices) -> Floats:
        """Among the ties: dislikes / (likes + dislikes + 1)."""
        likes, dislikes = _count(self._liked, places), _count(self._disliked, places)
        return dislikes / (likes + dislikes + 1)

    def ruled_out(self, places: Indices) -> Mask:
        """Which of some places no tuned proposer may shortlist.

        The asker's own rating or dismissal decides first, then their ties, then everyone. Two or more ties rule it out
        unless more liked it. So does one alone, unless most of its raters liked it. Everyone does if at least three
        disliked it, and over twice as many as liked it.
        """
        history, totals = self.history, self.history.totals
        likes, dislikes = _count(self._liked, places), _count(self._disliked, places)
        is_liked = 2 * totals.rated_well[places] > totals.raters[places]
        badly = totals.rated_badly[places]
        out = ((dislikes > 1) & (dislikes >= likes)) | ((dislikes > likes) & ~is_liked)
        out |= (badly >= FEWEST_DISLIKES) & (badly > 2 * totals.likes[places]) & (likes <= dislikes)
        own = history.rated_by(self.user)
        low = history.stars[own] <= DISLIKED
        own_low, own_high = (_count(np.sort(history.place[own[side]]), places) > 0 for side in (low, ~low))
        out = own_low | (out & ~own_high) | (_count(self._dismissed, places) > 0)
        return out & (_count(self._named, places) == 0)


def _count(in_order: Indices, places: Indices) -> Indices:
    """How often each place comes in a sorted array."""
    return in_order.searchsorted(places, "right") - in_order.searchsorted(places)
