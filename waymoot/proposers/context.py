"""ContextAg's skill: what is near, or else what is popular. It always has something to propose."""

import numpy as np

from ontology.fields import Position
from ontology.recommendation import Reason
from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence, row
from waymoot.geo import EARTH_KM, distance_km, spoken
from waymoot.proposer import Proposer, Query, Scores

CROWD = 3
"""Check-ins are private: a reason speaks of other people's only where this many agree."""


def nearest_or_most_visited(evidence: Evidence, at: Position | None) -> Floats:
    """A score for every place. Those without coordinates follow the farthest, most visited first."""
    if at is None:
        return evidence.popularity
    distance = distance_km(at, evidence.places.lat, evidence.places.lon)
    beyond_all = evidence.popularity - evidence.popularity.max(initial=0) - 4 * EARTH_KM
    return np.where(np.isnan(distance), beyond_all, -distance)


class HereAndNow(Proposer):
    personal = False

    def rank(self, query: Query) -> Scores:
        return Scores(np.arange(len(query.evidence.places)), nearest_or_most_visited(query.evidence, query.request.at))

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        evidence, at = query.evidence, query.request.at
        own = dict(zip(*row(evidence.visits, query.user), strict=True))

        def reason(place: int) -> Reason | None:
            lat, lon = evidence.places.lat[place], evidence.places.lon[place]
            if at and not np.isnan(lat):
                return Reason(kind="distance", text=f"{spoken(float(distance_km(at, lat, lon)))} away")
            others, visits = evidence.visitors[place] - (place in own), evidence.popularity[place] - own.get(place, 0)
            return Reason(kind="popular", text=f"{visits:.0f} visits by {others} people") if others >= CROWD else None

        return [reason(place) for place in places]
