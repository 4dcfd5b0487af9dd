"""ClusterAg's ranking: the user's fuzzy memberships over the clusters, times a place's popularity within them."""

import numpy as np

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices
from waymoot.clustering.places import Clusterer
from waymoot.evidence import Evidence
from waymoot.proposer import Abstain, Model, Query
from waymoot.tuned.blend import Blend, Signals, shortlist
from waymoot.tuned.geography import NEARNESS, nearness, within_reach
from waymoot.tuned.profile import Profile


class TunedClusters(Blend):
    WEIGHTS = {
        "affinity": 1.0,
        "likes": 1.0,
        **NEARNESS,
    }

    def learn(self, evidence: Evidence) -> Model:
        if not evidence.offered.any():
            return {}
        found = evidence.derive(Clusterer(self.settings.paper))
        appeal = evidence.history.likes[found.places] + 0.5
        return {
            "places": evidence.places.named(found.places),
            "memberships": found.safe_memberships.astype(np.float32),
            "mass": appeal @ found.safe_memberships,
        }

    def signals(self, query: Query) -> Signals:
        """P(place | user) = sum_c P(c | user) u_c,place likes_place / sum_p u_c,p likes_p, for memberships u."""
        theirs, weights = self._own(query)
        taste = weights @ theirs / query.model["mass"]
        area, likes = query.area, query.evidence.history.likes
        rows = area.pick(query.evidence.places.align(query.model["places"]).rows)
        affinity = query.model["memberships"].take(rows, axis=0) @ (taste / taste.sum()) * (rows >= 0)
        places = shortlist(query, within_reach(query, affinity * area.pick(likes)))
        values = {"affinity": np.log(affinity[area.slots(places)]), "likes": np.log1p(likes[places])}
        values |= nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        return reasons.like_own_places(query, places)

    @staticmethod
    def _own(query: Query) -> tuple[Floats, Floats]:
        """The memberships of the places that the user liked, and how much each counts."""
        own = Profile(query)
        if not own.preference.any():
            raise Abstain("this user has liked no place yet")
        rows = query.evidence.places.align(query.model["places"]).rows[own.places] if "places" in query.model else None
        if rows is None or not (known := (rows >= 0) & (own.preference > 0)).any():
            raise Abstain("the places this user has been to are in no cluster yet; `waymoot tune` waits for clustering")
        return query.model["memberships"][rows[known]].astype(float), (own.preference * (0.3 + own.recency))[known]
