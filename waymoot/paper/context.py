"""ContextAg's skill: what is near, or else what is popular. It always has something to propose."""

import numpy as np

from ontology.fields import Position
from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices
from waymoot.catalogue import Catalogue
from waymoot.evidence import row
from waymoot.geo import EARTH_KM, distance_km
from waymoot.proposer import Proposer, Query, Scores
from waymoot.reasons import CROWD


def nearest_or_most(popularity: Floats, places: Catalogue, at: Position | None) -> Floats:
    """A score for every place. Those without coordinates follow the farthest, most popular first."""
    if at is None:
        return popularity
    distance = distance_km(at, places.lat, places.lon)
    beyond_all = popularity - popularity.max(initial=0) - 4 * EARTH_KM
    return np.where(np.isnan(distance), beyond_all, -distance)


class HereAndNow(Proposer):
    def rank(self, query: Query) -> Scores:
        values = nearest_or_most(query.evidence.popularity, query.evidence.places, query.request.at)
        return Scores(np.arange(len(values)), values, personal=False)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        evidence = query.evidence
        own = dict(zip(*row(evidence.visits, query.user), strict=True))

        def reason(place: int) -> Reason | None:
            others, visits = evidence.visitors[place] - (place in own), evidence.popularity[place] - own.get(place, 0)
            return Reason(kind="popular", text=f"{visits:.0f} visits by {others} people") if others >= CROWD else None

        return [reasons.away(query, place) or reason(place) for place in places]
