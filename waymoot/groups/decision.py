"""A group's answer, once its delegates have negotiated."""

from collections.abc import Mapping
from functools import cached_property

from ontology.accounts import CORAG
from ontology.content import Problem, Refusal
from ontology.groups import Minutes
from ontology.negotiation import Award, Explanation
from ontology.recommendation import Answer, GroupResult, Reason
from waymoot.arrays import Indices
from waymoot.evidence.eligibility import eligible
from waymoot.groups.agenda import Agenda
from waymoot.groups.bargaining import Bargaining
from waymoot.groups.news import NAMED
from waymoot.vote.details import DETAILS_BYTES
from waymoot.vote.election import Election
from waymoot.vote.notes import Notes

AGREED = Reason(kind="agreed", text="the group agreed on it", by=CORAG)
FAIR = Reason(kind="fair", text="a fair choice for the whole group", by=CORAG)
LEAST_BAD = Reason(kind="least-bad", text="it does not suit everyone, but is among the least bad", by=CORAG)


class GroupDecision(Election):
    """The asker's own election, with the group's list. So its points, stars and reasons tell of no other member."""

    def __init__(self, agenda: Agenda, bargaining: Bargaining) -> None:
        own = agenda.elections[agenda.request.user or ""]
        super().__init__(own.evidence, own.call, own.proposers, own.bids, own.query.model)
        self.request = agenda.request.model_copy(update={"method": own.request.method})
        self.stars = own.stars
        self.agenda, self.bargaining = agenda, bargaining
        self.missing = sorted({name for election in agenda.elections.values() for name in election.missing})

    @cached_property
    def order(self) -> list[str]:
        """The agreed place, and then the others by the fair rule."""
        agreed = self.bargaining.agreed
        return sorted(self.agenda.order, key=lambda place: place != agreed)[: self.request.end]

    @cached_property
    def result(self) -> GroupResult:
        rounds, size, agreed = len(self.bargaining.rounds), len(self.request.members), bool(self.bargaining.agreed)
        absent, counted = size - len(self.bargaining.offers), f"{rounds} round{'s' * (rounds != 1)}"
        if agreed:
            how = f"the delegates agreed on the first place in {counted}, and the fair rule ordered the rest"
        else:
            how = f"the delegates reached no agreement in {counted}, so the fair rule decided"
        return GroupResult(
            size=size,
            rounds=rounds,
            agreed=agreed,
            suits_everyone=self.agenda.suits_everyone,
            absent=absent if self.order else 0,
            how=how if rounds else "there was no negotiation, so the fair rule decided",
        )

    def verdicts(self) -> dict[str, Award | Refusal]:
        """A proposer that had a ballot only for other members is told too."""
        bids = (bid for election in self.agenda.elections.values() for bid in election.bids.items())
        told = Refusal(refused="counted, but only the asker is given reasons")
        return {voter: told for voter, bid in bids if not isinstance(bid, Refusal)} | super().verdicts()

    def answer(
        self, conversation: str, results: Mapping[str, Explanation | Refusal | Problem], room: int = DETAILS_BYTES
    ) -> Answer:
        """A vetoed place has no other reason, since what friends thought of it might tell whose veto it is."""
        answer, places = super().answer(conversation, results, room), []
        for place in answer.places:
            reasons = [AGREED if place.id == self.bargaining.agreed else FAIR, *place.reasons]
            places.append(place.model_copy(update={"reasons": reasons if self.agenda.suits_everyone else [LEAST_BAD]}))
        return answer.model_copy(update={"places": places, "group": self.result})

    def minutes(self, delegates: Mapping[str, str]) -> Minutes:
        vetoes, rounds = self.agenda.vetoes_among_ranked(), self.bargaining.rounds
        lists = [*vetoes.values(), *(offer for each in rounds for offer in each.offers.values())]
        shown = {*self.order, *(place for places in lists for place in places[:NAMED])}
        return Minutes(
            request=self.request,
            delegates=dict(delegates),
            vetoes=vetoes,
            rounds=rounds,
            result=self.result,
            order=self.order,
            utilities={place: self.agenda.utilities_of(place) for place in self.order},
            names={place: self.agenda.name_of(place) for place in sorted(shown)},
        )

    @property
    def _leading(self) -> list[str]:
        return []

    def _why_empty(self) -> str | None:
        """A count of the places that fit would tell how many are vetoed."""
        if self.order:
            return "the list ends before this page"
        if eligible(self.evidence, self.request.model_copy(update={"user": None}), self.call.situation).any():
            return "everyone in the group has been to every place that fits; set `revisit` to see those again"
        return None

    def _notes(self, won: Indices) -> list[str]:
        """Those of a request by nobody, as the asker's own visits and dismissals do not decide here."""
        request = self.call.request.model_copy(update={"user": None, "offset": self.request.offset})
        why = None if len(won) else self._why_empty()
        notes = [*self.call.notes, *([why] if why else Notes(self.evidence, request, self.call.situation).on(won))]
        if len(won) and not self.agenda.suits_everyone:
            notes.append("nothing suits everyone: someone dislikes each place that fits, and these are the least bad")
        if absent := self.result.absent:
            notes.append(f"{absent} of the group had no delegate to the end; their rankings and vetoes still count")
        return notes
