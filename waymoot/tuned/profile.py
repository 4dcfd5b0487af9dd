"""The asker's own history, and the signals that come from it."""

from functools import cached_property

import numpy as np

from waymoot.arrays import Floats, Indices, Mask, rows_times, times_rows
from waymoot.evidence import Evidence
from waymoot.proposer import Query
from waymoot.tuned.geography import among_frequent_places
from waymoot.tuned.neighbours import CoVisitors
from waymoot.world.geo import nearest_km

ANCHORS = 3
RECENT = 8
"""A place's recency falls to 1/e once the user has been to this many new ones."""


class Profile:
    """The user's latest places, oldest first."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.history = query.evidence.history
        self.places: Indices = query.own.places
        self.preference: Floats = query.own.preference
        self.rated: Mask = query.own.rated
        self.visits: Floats = query.own.visits
        self.recency: Floats = np.exp(-np.arange(len(self.places))[::-1] / RECENT)

    @cached_property
    def covisitors(self) -> CoVisitors:
        return CoVisitors(self.query.privacy, self.places, self.query.user)

    def frequent_places(self, places: Indices) -> dict[str, Floats]:
        """Signals of how close each place is to the user's own."""
        return among_frequent_places(self.query, places, self.places, np.sqrt(self.visits))

    def around(self) -> Floats | float:
        """Over the area: 1 / (km + 2) to the nearest of the user's latest and most visited places."""
        catalogue = self.query.evidence.places
        (located,) = catalogue.located[self.places].nonzero()
        if not len(located):
            return 1.0
        anchors = np.append(located[-ANCHORS:], located[self.visits[located].argsort(kind="stable")[-ANCHORS:]])
        km = nearest_km(self.query.area.axes, catalogue.points[self.places[anchors]])
        return np.reciprocal(np.add(km, 2, out=km), out=km)

    def categories(self, places: Indices) -> dict[str, Floats]:
        """How much more than other people the user likes each place's categories, as a shrunk log ratio."""
        kinds = self.query.evidence.places.kinds
        if not kinds.nnz:
            return {}
        return {"category": rows_times(kinds, places, self._category_log_ratios)}

    @cached_property
    def _category_log_ratios(self) -> Floats:
        usual = self.query.evidence.statistic(category_shares)
        own = times_rows(self.preference, self.query.evidence.places.kinds, self.places)
        usual = np.append(usual, np.full(len(own) - len(usual), usual.min(initial=1)))  # for categories that are newer
        return np.log((own + 3 * usual) / (own.sum() + 3) / usual)


def category_shares(evidence: Evidence) -> Floats:
    """Each category's share of everyone's likes."""
    likes = evidence.history.likes @ evidence.places.kinds + 1
    return likes / likes.sum()
