"""The five proposers, each with a ranking for each method."""

from itertools import product
from typing import ClassVar

from ontology.negotiation import Ballot
from ontology.recommendation import Reason, Request
from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.paper.clusters import PaperClusters
from waymoot.paper.context import PaperContext
from waymoot.paper.friends import PaperFriends
from waymoot.paper.taste import PaperTaste
from waymoot.paper.trust import PaperTrust
from waymoot.proposer import Model, Proposer, Query, Scores, cast_ballot, give_reasons, give_stars
from waymoot.settings import Settings
from waymoot.tuned.clusters import TunedClusters
from waymoot.tuned.context import TunedContext
from waymoot.tuned.friends import TunedFriends
from waymoot.tuned.taste import TunedTaste
from waymoot.tuned.trust import TunedTrust
from waymoot.tuning.replay import Replay
from waymoot.world.clock import now
from waymoot.world.situation import worked_out


class ByMethod(Proposer):
    """Hands each request to the ranking that its method names. The two share one model."""

    paper: ClassVar[type[Proposer]]
    tuned: ClassVar[type[Proposer]]

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._paper, self._tuned = self.paper(self.settings), self.tuned(self.settings)
        self._warmed: Model | None = None

    def learn(self, evidence: Evidence) -> Model:
        return self._paper.learn(evidence) | self._tuned.learn(evidence)

    def tune(self, evidence: Evidence, replay: Replay) -> tuple[Model, list[Scores | None]]:
        model, scores = self._tuned.tune(evidence, replay)
        return self._paper.learn(evidence) | model, scores

    def fits(self, model: Model) -> bool:
        return self._paper.fits(model) and self._tuned.fits(model)

    def warm(self, evidence: Evidence, model: Model) -> None:
        """Fill the caches with dummy requests for the users who have the most visits, friends and trust.

        A write empties none of them, so it is done only for a new model or a new base.
        """
        if evidence.base is not evidence and model is self._warmed:
            return
        self._warmed, places = model, evidence.places
        somewhere = [(places.lat[place], places.lon[place]) for place in places.located.nonzero()[0][:1]]
        sizes = (evidence.history.sizes, evidence.friendships.sizes, evidence.trust_ties.sizes)
        for user, at in product({size.argmax() for size in sizes if size.any()}, [None, *somewhere]):
            request = Request(user=evidence.user_ids[user], at=at, when=now(), method="tuned")
            query = Query(evidence, request, worked_out(request), model)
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


class TasteSkill(ByMethod):
    paper, tuned = PaperTaste, TunedTaste


class TrustSkill(ByMethod):
    paper, tuned = PaperTrust, TunedTrust


class FriendsSkill(ByMethod):
    paper, tuned = PaperFriends, TunedFriends


class ClustersSkill(ByMethod):
    paper, tuned = PaperClusters, TunedClusters


class ContextSkill(ByMethod):
    paper, tuned = PaperContext, TunedContext


SKILLS: dict[str, type[ByMethod]] = {
    "RatAg": TasteSkill,
    "TrAg": TrustSkill,
    "FrAg": FriendsSkill,
    "ClusterAg": ClustersSkill,
    "ContextAg": ContextSkill,
}
