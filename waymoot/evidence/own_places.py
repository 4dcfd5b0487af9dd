"""The places from which a request's taste is read."""

import numpy as np

from ontology.recommendation import Request
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence


class OwnPlaces:
    """The asker's history, oldest first. A request's `like` stands in for it, as if they had rated just those well."""

    def __init__(self, evidence: Evidence, request: Request) -> None:
        named = np.array(list(dict.fromkeys(evidence.places.find(request.like or ()).tolist())), dtype=int)
        self.examples: Indices = named[evidence.known[named] & evidence.places.is_visible(named, request.user)]
        """The places of `like` that the asker may see."""
        history, ones = evidence.history, np.ones(len(self.examples))
        entries = history.of(evidence.user(request.user))
        self.places: Indices = self.examples if len(ones) else history.place[entries]
        self.preference: Floats = ones if len(ones) else history.preference[entries]
        self.rated: Mask = ones > 0 if len(ones) else history.rated[entries]
        self.visits: Floats = ones if len(ones) else history.visits[entries]
