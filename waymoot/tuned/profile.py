"""What the asker's own history says."""

from functools import cached_property

import numpy as np

from waymoot.arrays import Floats, Indices, rows_times, times_rows
from waymoot.evidence import Evidence
from waymoot.evidence.history import History
from waymoot.proposer import Query
from waymoot.tuned.geography import among_frequent_places
from waymoot.tuned.neighbours import PROFILE, CoVisitors
from waymoot.world.geo import nearest_km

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
    def covisitors(self) -> CoVisitors:
        return CoVisitors(self.query.discretion, self.places, self.query.user)

    def frequent_places(self, places: Indices) -> dict[str, Floats]:
        return among_frequent_places(self.query, places, self.places, np.sqrt(self.visits))

    def around(self) -> Floats | float:
        """For every place, a rough decay from the user's latest and most visited places: good for a shortlist."""
        catalogue = self.query.evidence.places
        (located,) = catalogue.located[self.places].nonzero()
        if not len(located):
            return 1.0
        anchors = np.append(located[-ANCHORS:], located[self.visits[located].argsort(kind="stable")[-ANCHORS:]])
        km = nearest_km(catalogue.axes, catalogue.points[self.places[anchors]])
        return np.reciprocal(np.add(km, 2, out=km), out=km)

    def categories(self, places: Indices) -> dict[str, Floats]:
        """How much more than other people the user likes each place's categories, as a shrunk log ratio."""
        kinds = self.query.evidence.places.kinds
        if not kinds.nnz:
            return {}
        return {"category": rows_times(kinds, places, self._leanings)}

    @cached_property
    def _leanings(self) -> Floats:
        usual = self.query.evidence.derive(category_shares)
        own = times_rows(self.liking, self.query.evidence.places.kinds, self.places)
        return np.log((own + 3 * usual) / (own.sum() + 3) / usual)


def category_shares(evidence: Evidence) -> Floats:
    fans = evidence.derive(History).fans @ evidence.places.kinds + 1
    return fans / fans.sum()
