"""The places from which a request's taste is read."""

import numpy as np

from ontology.recommendation import MAX_LIKE, Request
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence
from waymoot.evidence.feedback import OPENED, SAVED

PROFILE, SAVES = MAX_LIKE, 50
"""Only so many of a user's latest places are used, of which at most SAVES are saved ones."""


class OwnPlaces:
    """The places that the asker saved, and then their history, oldest first.

    A request's `like` stands in for both, as if they had rated just those places well.
    """

    def __init__(self, evidence: Evidence, request: Request) -> None:
        named = np.array(list(dict.fromkeys(evidence.places.find(request.like or ()).tolist())), dtype=int)
        self.examples: Indices = named[evidence.known[named] & evidence.places.is_visible(named, request.user)]
        """The places of `like` that the asker may see."""
        history, user = evidence.history, None if len(self.examples) else evidence.user(request.user)
        entries = history.of(user)
        saved, opened = (evidence.feedback.places_of(user, interest) for interest in (SAVED, OPENED))
        self.saved: Indices = _besides(saved, history.place[entries])[-SAVES:]
        self.opened: Indices = _besides(opened, history.place[entries])[-PROFILE:]
        """These say too little to be among `places`."""
        others = np.append(self.examples, self.saved)
        entries = slice(max(entries.start, entries.stop - PROFILE + len(others)), entries.stop)
        self.places: Indices = np.append(others, history.place[entries])
        self.preference: Floats = np.append(np.ones(len(others)), history.preference[entries])
        self.visits: Floats = np.append(np.ones(len(others)), history.visits[entries])
        self.rated: Mask = np.append(np.full(len(others), bool(len(self.examples))), history.rated[entries])


def _besides(places: Indices, others: Indices) -> Indices:
    return places[~np.isin(places, others)] if len(places) else places
