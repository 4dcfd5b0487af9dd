"""ContextAg's ranking: what is near, or else what is popular. It never abstains."""

import numpy as np
from scipy.sparse import csc_array

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Indices
from waymoot.evidence import Evidence, row
from waymoot.evidence.fallback import nearest_or_most_popular
from waymoot.evidence.privacy import CROWD
from waymoot.proposer import Proposer, Query, Scores


class PaperContext(Proposer):
    def rank(self, query: Query) -> Scores:
        values = nearest_or_most_popular(query.evidence.popularity, query.evidence.places, query.request.at)
        return Scores(np.arange(len(values)), values, personal=False)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        evidence, visitors = query.evidence, query.evidence.derive(_visits_by_place)

        def visited(place: int) -> Reason | None:
            users, visits = row(visitors, place)
            rated, others = np.isin(users, row(evidence.raters, place)[0]), users != query.user
            counted = visits if ((visits > rated) & others).sum() >= CROWD else rated
            count = np.count_nonzero(counted[others])
            text = f"{counted[others].sum():.0f} visits by {count} people"
            return Reason(kind="popular", text=text) if count >= CROWD else None

        return [
            away or visited(place) for place, away in zip(places, reasons.distance_away(query, places), strict=True)
        ]


def _visits_by_place(evidence: Evidence) -> csc_array:
    return evidence.visits.tocsc()
