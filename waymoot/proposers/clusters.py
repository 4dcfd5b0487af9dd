"""ClusterAg's skill (ica-fcm, section 4): places like those the user has been to."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Floats, Indices
from waymoot.catalogue import Catalogue
from waymoot.clustering.fcm import fuzzy_c_means
from waymoot.clustering.features import place_features
from waymoot.clustering.ica import find_centres
from waymoot.evidence import Evidence, row
from waymoot.proposer import Abstain, Model, Proposer, Query, Scores

UNCLUSTERED = -1


class Clusters(Proposer):
    _aligned: tuple[Model, Catalogue, Indices, Floats] | None = None

    def learn(self, evidence: Evidence) -> Model:
        """ICA finds how many clusters there are, and where; fuzzy c-means refines them."""
        places = np.flatnonzero(evidence.offered)
        if not len(places):
            return {}
        features = place_features(evidence, places)
        points = features.to_numpy(dtype=float)
        paper = self.settings.paper
        centres, memberships = fuzzy_c_means(points, find_centres(points, paper), paper.fuzziness)
        cluster = memberships.argmax(axis=1)
        return {
            "places": np.array([evidence.places.ids[place] for place in places]),
            "cluster": cluster,
            "distance": np.linalg.norm(points - centres[cluster], axis=1),
        }

    def rank(self, query: Query) -> Scores:
        """The places of the favourite cluster, nearest to its centre first."""
        cluster, distance = self._clusters(query)
        members = np.flatnonzero(cluster == self._visits_by_cluster(query).argmax())
        return Scores(members, -distance[members])

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        count = self._visits_by_cluster(query).max()
        text = f"like {count} places you have been to" if count > 1 else "like a place you have been to"
        return [Reason(kind="cluster", text=text)] * len(places)

    def _visits_by_cluster(self, query: Query) -> Indices:
        visited, _ = row(query.evidence.visits, query.user)
        if not len(visited):
            raise Abstain("this user has been nowhere yet")
        theirs = self._clusters(query)[0][visited]
        if (theirs == UNCLUSTERED).all():
            raise Abstain("the places this user has been to are in no cluster yet; `waymoot tune` waits for clustering")
        return np.bincount(theirs[theirs != UNCLUSTERED])

    def _clusters(self, query: Query) -> tuple[Indices, Floats]:
        """Each place's cluster and distance to its centre. The model goes by id, as the catalogue may have changed."""
        model, places = query.model, query.evidence.places
        if not (self._aligned and self._aligned[0] is model and self._aligned[1] is places):
            cluster, distance = np.full(len(places), UNCLUSTERED), np.zeros(len(places))
            if model:
                ids = model["places"].tolist()
                still_known = np.array([place in places.index for place in ids])
                cluster[places.find(ids)] = model["cluster"][still_known]
                distance[places.find(ids)] = model["distance"][still_known]
            self._aligned = model, places, cluster, distance
        return self._aligned[2:]
