"""ClusterAg's ranking (ica-fcm, section 4): places like those the user has been to."""

import numpy as np

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Indices
from waymoot.clustering.places import Clusterer
from waymoot.evidence import Evidence
from waymoot.proposer import Abstain, Model, Proposer, Query, Scores
from waymoot.settings import Settings


class PaperClusters(Proposer):
    def __init__(self, settings: Settings | None = None, clusterer: Clusterer | None = None) -> None:
        super().__init__(settings)
        self.clusterer = clusterer or Clusterer(self.settings.paper)

    def learn(self, evidence: Evidence) -> Model:
        if not evidence.offered.any():
            return {}
        found = evidence.derive(self.clusterer)
        cluster = found.memberships.argmax(axis=1)
        distance = np.linalg.norm(found.features.to_numpy() - found.centres[cluster], axis=1)
        places = evidence.places.named(found.places)
        return {"places": places, "cluster": cluster, "distance": distance, "course": found.convergence}

    def rank(self, query: Query) -> Scores:
        """The places of the cluster that holds most of the user's own, nearest to its centre first."""
        favourite = self._visits_by_cluster(query).argmax()
        places = query.evidence.places.align(query.model["places"]).places
        members = np.flatnonzero((query.model["cluster"] == favourite) & (places >= 0))
        return Scores(places[members], -query.model["distance"][members])

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        return reasons.like_own_places(query, places)

    def _visits_by_cluster(self, query: Query) -> Indices:
        visited = query.evidence.history.place[query.evidence.history.of(query.user)]
        if not len(visited):
            raise Abstain("this user has been nowhere yet")
        rows = query.evidence.places.align(query.model["places"]).rows[visited] if query.model else np.array([-1])
        if (rows < 0).all():
            raise Abstain("the places this user has been to are in no cluster yet; `waymoot tune` waits for clustering")
        return np.bincount(query.model["cluster"][rows[rows >= 0]])
