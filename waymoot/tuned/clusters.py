"""ClusterAg's skill: the user's fuzzy memberships over the clusters, times a place's standing within them."""

import numpy as np

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices
from waymoot.clustering.places import Clusterer
from waymoot.evidence import Evidence
from waymoot.evidence.history import History
from waymoot.proposer import Abstain, Model, Query
from waymoot.tuned.blend import Blend, Signals, shortlist
from waymoot.tuned.geography import NEARNESS, nearness, within_reach
from waymoot.tuned.profile import Profile


class TunedClusters(Blend):
    WEIGHTS = {
        "affinity": 1.0,
        "fans": 1.0,
        **NEARNESS,
    }

    def learn(self, evidence: Evidence) -> Model:
        if not evidence.offered.any():
            return {}
        found = evidence.derive(Clusterer(self.settings.paper))
        appeal = evidence.derive(History).fans[found.places] + 0.5
        return {
            "places": evidence.places.named(found.places),
            "memberships": found.discreet_memberships.astype(np.float32),
            "mass": appeal @ found.discreet_memberships,
        }

    def signals(self, query: Query) -> Signals:
        """P(place | user) = sum_c P(c | user) u_c,place fans_place / sum_p u_c,p fans_p."""
        theirs, weights = self._own(query)
        taste = weights @ theirs / query.model["mass"]
        rows = query.evidence.places.align(query.model["places"]).rows
        affinity = (query.model["memberships"] @ (taste / taste.sum()))[rows] * (rows >= 0)
        fans = query.evidence.derive(History).fans
        overall = affinity * fans
        places = shortlist(query, within_reach(query, overall))
        values = {"affinity": np.log(affinity[places]), "fans": np.log1p(fans[places])}
        values |= nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        return reasons.likeness(query, places)

    @staticmethod
    def _own(query: Query) -> tuple[Floats, Floats]:
        """The memberships of the places that the user liked, and how much each counts."""
        own = Profile(query)
        if not own.liking.any():
            raise Abstain("this user has liked no place yet")
        rows = query.evidence.places.align(query.model["places"]).rows[own.places] if "places" in query.model else None
        if rows is None or not (known := (rows >= 0) & (own.liking > 0)).any():
            raise Abstain("the places this user has been to are in no cluster yet; `waymoot tune` waits for clustering")
        return query.model["memberships"][rows[known]].astype(float), (own.liking * (0.3 + own.recency))[known]
