"""What the asker's own history says."""

from functools import cached_property

import numpy as np

from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.geo import nearest_km
from waymoot.history import History
from waymoot.proposer import Query
from waymoot.tuned.geography import among_haunts
from waymoot.tuned.neighbours import PROFILE, Company

ANCHORS = 3
RECENT = 8
"""A place fades to 1/e once the user has been to this many new ones."""


class Profile:
    """The user's latest places, oldest first."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.history = query.evidence.derive(History)
        entries = self.history.of(query.user)
        self.places: Indices = self.history.place[entries][-PROFILE:]
        self.liking: Floats = self.history.liking[entries][-PROFILE:]
        self.visits: Floats = self.history.visits[entries][-PROFILE:]
        self.recency: Floats = np.exp(-self.history.age[entries][-PROFILE:] / RECENT)

    @cached_property
    def company(self) -> Company:
        return Company(self.history, self.places, self.query.user)

    def haunts(self, places: Indices) -> dict[str, Floats]:
        return among_haunts(self.query, places, self.places, np.sqrt(self.visits))

    def around(self) -> Floats | float:
        """For every place, a rough decay from the user's latest and most visited places: good for a shortlist."""
        points = self.query.evidence.places.points
        located = np.flatnonzero(points[self.places].any(axis=1))
        if not len(located):
            return 1.0
        anchors = np.union1d(located[-ANCHORS:], located[np.argsort(self.visits[located], kind="stable")[-ANCHORS:]])
        return 1 / (nearest_km(points, points[self.places[anchors]]) + 2)

    def categories(self, places: Indices) -> dict[str, Floats]:
        """How much more than other people the user likes each place's categories, as a shrunk log ratio."""
        kinds = self.query.evidence.places.kinds
        if not kinds.nnz:
            return {}
        usual = self.query.evidence.derive(category_shares)
        own = self.liking @ kinds[self.places]
        return {"category": kinds[places] @ np.log((own + 3 * usual) / (own.sum() + 3) / usual)}


def category_shares(evidence: Evidence) -> Floats:
    fans = evidence.derive(History).fans @ evidence.places.kinds + 1
    return fans / fans.sum()
