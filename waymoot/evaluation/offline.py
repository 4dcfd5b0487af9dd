"""The society without its messages: the same proposers, tuning and election, in one process."""

from collections.abc import Collection, Mapping
from functools import cached_property

from ontology.accounts import RATAG
from ontology.negotiation import Call
from ontology.recommendation import Answer, Request
from ontology.society import Learned
from waymoot.evidence import Evidence
from waymoot.proposer import Model, Proposer, Query, cast_ballot, give_stars, tune_on_replay
from waymoot.tuning.replay import Replay
from waymoot.vote.election import Bid, Election
from waymoot.vote.learning import learn_weights
from waymoot.world.situation import worked_out


class OfflineSociety:
    def __init__(self, evidence: Evidence, proposers: Mapping[str, Proposer]) -> None:
        self.evidence = evidence
        self.proposers = proposers
        self.models: dict[str, Model] = {}
        self._learned: dict[str, Learned] = {}
        self._scales: dict[frozenset[str], Model] = {}

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.evidence)

    def tune(self, name: str) -> None:
        """As in the tuning conversation."""
        self.models[name], self._learned[name] = tune_on_replay(self.proposers[name], self.replay)

    def learn(self, name: str) -> None:
        """Enough for a proposer that takes part in no weighted vote."""
        self.models[name] = self.proposers[name].learn(self.evidence)

    def scales(self, voters: Collection[str]) -> Model:
        """What CorAg would learn if these were the whole society."""
        key = frozenset(voters)
        if key not in self._scales:
            learned = {name: self._learned[name] for name in voters if name in self._learned}
            self._scales[key] = learn_weights(self.replay, learned) if len(learned) > 1 else {}
        return self._scales[key]


class Sitting:
    """One request, which must name its method. Each proposer is asked once, however many votes are counted."""

    def __init__(self, society: OfflineSociety, request: Request) -> None:
        self.society = society
        self.call = Call(request=request, situation=worked_out(request), version=0, generation=0)
        self._bids: dict[str, Bid] = {}

    def election(self, voters: Collection[str], k: int | None = None) -> Election:
        """Among these voters alone, so that no place is added that they did not name. `k` may shorten the list."""
        request = self.call.request
        for name in voters:
            if name not in self._bids:
                self._bids[name] = cast_ballot(self.society.proposers[name], self._query(name))
        call = self.call.model_copy(
            update={"request": request.model_copy(update={"voters": list(voters), "k": k or request.k})}
        )
        model = self.society.scales(voters) if request.method == "tuned" else {}
        return Election(self.society.evidence, call, voters, {name: self._bids[name] for name in voters}, model)

    def answer(self, voters: Collection[str]) -> Answer:
        """With stars, but without reasons."""
        election = self.election(voters)
        wanted = election.stars_wanted() if RATAG in voters else None
        return election.answer(
            "", {}, wanted and give_stars(self.society.proposers[RATAG], self._query(RATAG), wanted.places)
        )

    def _query(self, name: str) -> Query:
        return Query(self.society.evidence, self.call.request, self.call.situation, self.society.models.get(name, {}))
