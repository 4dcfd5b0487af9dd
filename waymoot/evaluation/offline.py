"""The society without its messages: the same proposers, tuning and negotiation, in one process."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from ontology.accounts import RATAG
from ontology.negotiation import Briefing, Call, Prediction, StarsWanted
from ontology.recommendation import Answer, Request
from ontology.society import Learned
from waymoot.evidence import Evidence
from waymoot.groups.agenda import Agenda, members_requests
from waymoot.groups.bargaining import Bargaining
from waymoot.groups.decision import GroupDecision
from waymoot.groups.strategy import Strategy, make_offer, take_stance
from waymoot.proposer import Model, Proposer, Query, cast_ballot, give_stars, tune_on_replay
from waymoot.settings import Settings
from waymoot.skills import SKILLS
from waymoot.text.understanding import understand
from waymoot.tuning.replay import Replay
from waymoot.vote.election import Bid, Election
from waymoot.vote.learning import learn_weights
from waymoot.vote.negotiation import Negotiation
from waymoot.world.situation import worked_out


class OfflineSociety:
    def __init__(self, evidence: Evidence, proposers: Mapping[str, Proposer]) -> None:
        self.evidence = evidence
        self.proposers = proposers
        self.models: dict[str, Model] = {}
        self._learned: dict[str, Learned] = {}
        self._vote_models: dict[frozenset[str], Model] = {}

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.evidence)

    def tune(self, name: str) -> None:
        """Tune a proposer as a running society does, and keep its ballots on the replay."""
        self.models[name], self._learned[name] = tune_on_replay(self.proposers[name], self.replay)

    def learn(self, name: str) -> None:
        """Build a proposer's model without the replay. That is enough for one that joins no weighted vote."""
        self.models[name] = self.proposers[name].learn(self.evidence)

    def vote_model(self, voters: Collection[str]) -> Model:
        """The voters' weights that CorAg would learn if these were the whole society."""
        key = frozenset(voters)
        if key not in self._vote_models:
            learned = {name: self._learned[name] for name in voters if name in self._learned}
            self._vote_models[key] = learn_weights(self.replay, learned) if learned else {}
        return self._vote_models[key]


def tuned_society(evidence: Evidence, settings: Settings) -> OfflineSociety:
    """The five built-in proposers."""
    society = OfflineSociety(evidence, {name: skill(settings) for name, skill in SKILLS.items()})
    for name in SKILLS:
        society.tune(name)
    return society


class OfflineRequest:
    """Puts one request to any choice of voters. Each proposer ranks once, however many votes are counted."""

    def __init__(self, society: OfflineSociety, request: Request, is_understood: bool = False) -> None:
        self.society = society
        self.request = request if is_understood else understand(society.evidence, request)
        self.briefing = Briefing(situation=worked_out(self.request), version=0)
        self._bids: dict[tuple[str, str], Bid] = {}
        self._ratings: dict[str, float | None] = {}

    def election(self, voters: Collection[str], k: int | None = None) -> Election:
        """The vote among these voters alone, so no place is added that they did not name. `k` may shorten the list."""
        request = self.request.model_copy(update={"voters": list(voters), "k": k or self.request.k})
        negotiation = Negotiation(request, self.briefing, generation=0, default_method="tuned", proposers=voters)
        model = self.society.vote_model(voters) if negotiation.call.request.method == "tuned" else {}
        bids = {name: self._bid(name, call) for name, call in negotiation.invitations(voters).items()}
        election = negotiation.count(self.society.evidence, bids, model)
        while RATAG in self.society.proposers and (wanted := election.stars_wanted()):
            election.hear(wanted, self._stars(wanted))
        return election

    def answer(self, voters: Collection[str]) -> Answer:
        """The answer of these voters, without their reasons."""
        return self.election(voters).answer("", {})

    def _bid(self, name: str, call: Call) -> Bid:
        """Calls that differ only in `voters` and `k` share one bid, made for the longest list."""
        request = call.request.model_copy(update={"voters": self.request.voters, "k": self.request.k})
        call = call.model_copy(update={"request": request})
        if (key := (name, call.model_dump_json())) not in self._bids:
            self._bids[key] = cast_ballot(self.society.proposers[name], self._query(name, call))
        return self._bids[key]

    def _stars(self, wanted: StarsWanted) -> Prediction:
        """RatAg gives them whether it votes or not, as in a running society. It rates each place once."""
        if new := [place for place in wanted.places if place not in self._ratings]:
            given = give_stars(self.society.proposers[RATAG], self._query(RATAG, wanted.call), new)
            self._ratings |= dict.fromkeys(new) | given.ratings
        return Prediction(ratings={place: stars for place in wanted.places if (stars := self._ratings[place])})

    def _query(self, name: str, call: Call) -> Query:
        return Query.for_call(call, self.society.evidence, self.society.models.get(name, {}))


def negotiate(society: OfflineSociety, request: Request) -> GroupDecision:
    """A group's decision, with the built-in strategy for every member."""
    request = understand(society.evidence, request)
    asked = (OfflineRequest(society, own, is_understood=True) for own in members_requests(society.evidence, request))
    agenda = Agenda(request, [each.election(society.proposers) for each in asked])
    strategies = {member: Strategy(ranking) for member, ranking in agenda.rankings.items() if ranking}
    return GroupDecision(agenda, bargain(strategies, agenda.places))


def bargain(strategies: Mapping[str, Strategy], agenda: Sequence[str]) -> Bargaining:
    talks = Bargaining(strategies, agenda)
    while called := talks.next_round():
        if talks.hear_offers({party: make_offer(strategies[party], talks.table(party)) for party in called}):
            talks.hear_stances({party: take_stance(strategies[party], talks.table(party)) for party in talks.offers})
    return talks
