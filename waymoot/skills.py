"""The five proposers, each with a ranking for each method."""

from typing import ClassVar

import numpy as np

from ontology.negotiation import Ballot
from ontology.recommendation import Reason, Request
from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.paper import clusters as paper_clusters
from waymoot.paper import context as paper_context
from waymoot.paper import friends as paper_friends
from waymoot.paper import taste as paper_taste
from waymoot.paper import trust as paper_trust
from waymoot.proposer import Model, Proposer, Query, Scores, cast_ballot, give_reasons, give_stars
from waymoot.replay import Replay
from waymoot.settings import Settings
from waymoot.tuned import clusters, context, friends, taste, trust


class ByMethod(Proposer):
    """Hands each request to the ranking that its method names. The two share one model."""

    paper: ClassVar[type[Proposer]]
    tuned: ClassVar[type[Proposer]]

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._paper, self._tuned = self.paper(self.settings), self.tuned(self.settings)

    def learn(self, evidence: Evidence) -> Model:
        return self._paper.learn(evidence) | self._tuned.learn(evidence)

    def tune(self, evidence: Evidence, replay: Replay) -> tuple[Model, list[Scores | None]]:
        model, scores = self._tuned.tune(evidence, replay)
        return self._paper.learn(evidence) | model, scores

    def warm(self, evidence: Evidence, model: Model) -> None:
        """By answering, in passing, for those who have the most of each kind of evidence."""
        matrices = (evidence.visits, evidence.friends, evidence.trust)
        for user in {np.diff(matrix.indptr).argmax() for matrix in matrices if matrix.nnz}:
            query = Query(evidence, Request(user=evidence.user_ids[user], method="tuned"), model=model)
            if isinstance(ballot := cast_ballot(self, query), Ballot):
                give_reasons(self, query, ballot.places[:1])
                give_stars(self, query, ballot.places[:1])

    def rank(self, query: Query) -> Scores:
        return self._for(query).rank(query)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        return self._for(query).explain(query, places)

    def remark(self, query: Query, places: Indices) -> list[Reason | None]:
        return self._for(query).remark(query, places)

    def predict(self, query: Query, places: Indices) -> Floats | None:
        return self._for(query).predict(query, places)

    def _for(self, query: Query) -> Proposer:
        return self._paper if query.request.method == "paper" else self._tuned


class Taste(ByMethod):
    paper, tuned = paper_taste.Taste, taste.Taste


class DeclaredTrust(ByMethod):
    paper, tuned = paper_trust.DeclaredTrust, trust.DeclaredTrust


class Friends(ByMethod):
    paper, tuned = paper_friends.Friends, friends.Friends


class Clusters(ByMethod):
    paper, tuned = paper_clusters.Clusters, clusters.Clusters


class HereAndNow(ByMethod):
    paper, tuned = paper_context.HereAndNow, context.HereAndNow


SKILLS: dict[str, type[ByMethod]] = {
    "RatAg": Taste,
    "TrAg": DeclaredTrust,
    "FrAg": Friends,
    "ClusterAg": Clusters,
    "ContextAg": HereAndNow,
}
