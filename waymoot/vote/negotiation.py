"""The course of one request, from its situation to its answer. CorAg and `evaluate` both follow it.

It decides what is asked of whom, and sends nothing itself. CorAg carries each step over XMPP, and `evaluate` calls the
proposers directly:

    negotiation = Negotiation(request, briefing, generation, default_method, proposers)
    while not negotiation.is_decided:
        bids = ...  # the replies to negotiation.invitations(present)
        negotiation.count(evidence, bids, model)
    election = negotiation.election
    reasons, stars = ...  # the replies to election.verdicts() and election.stars_wanted()
    answer = election.answer(conversation, reasons, stars)

A step that changes the list belongs in `Election`, and one that calls for proposals again in `Negotiation.count`.
"""

from collections.abc import Collection, Iterable, Mapping

from ontology.negotiation import Briefing, Call
from ontology.recommendation import Method, Request
from waymoot.evidence import Evidence
from waymoot.proposer import Model
from waymoot.vote.election import Bid, Election


class Negotiation:
    election: Election
    """The vote that was counted last."""

    def __init__(
        self, request: Request, briefing: Briefing, generation: int, default_method: Method, proposers: Collection[str]
    ) -> None:
        """`proposers` are all who are expected to bid, whether they are present or not."""
        request = request.model_copy(update={"method": request.method or default_method})
        self.call = Call(request=request, generation=generation, **dict(briefing))
        self.proposers = proposers
        self.is_decided = False

    def invitations(self, present: Iterable[str]) -> dict[str, Call]:
        """The call for proposals, for each proposer that is to get it."""
        return {name: self.call for name in present if self.call.request.invites(name)}

    def count(self, evidence: Evidence, bids: Mapping[str, Bid], model: Model) -> None:
        """Count the replies to the invitations, by the weights in CorAg's model. One round decides."""
        self.election = Election(evidence, self.call, self.proposers, bids, model)
        self.is_decided = True
