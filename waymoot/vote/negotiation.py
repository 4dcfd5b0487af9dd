"""The course of one request, from its situation to its answer. CorAg and `evaluate` both follow it.

It decides what is asked of whom, and sends nothing itself. CorAg carries each step over XMPP, and `evaluate` calls the
proposers directly:

    negotiation = Negotiation(request, briefing, generation, default_method, proposers)
    bids = ...  # the replies to negotiation.invitations(present)
    election = negotiation.count(evidence, bids, model)
    election.hear(wanted, ...)  # RatAg's reply to each wanted = election.stars_wanted(), of which there are up to two
    reasons = ...  # the replies to election.verdicts()
    answer = election.answer(conversation, reasons)

A step that changes the list belongs in `Election`, where both will take it.
"""

from collections.abc import Collection, Iterable, Mapping

from ontology.negotiation import Briefing, Call
from ontology.recommendation import Method, Request
from waymoot.evidence import Evidence
from waymoot.proposer import Model
from waymoot.vote.election import Bid, Election


class Negotiation:
    def __init__(
        self, request: Request, briefing: Briefing, generation: int, default_method: Method, proposers: Collection[str]
    ) -> None:
        """`proposers` are all who are expected to bid, whether they are present or not."""
        request = request.model_copy(update={"method": request.method or default_method})
        self.call = Call(request=request, generation=generation, **dict(briefing))
        self.proposers = proposers

    def invitations(self, present: Iterable[str]) -> dict[str, Call]:
        """The call for proposals, for each proposer that is to get it."""
        return {name: self.call for name in present if self.call.request.invites(name)}

    def count(self, evidence: Evidence, bids: Mapping[str, Bid], model: Model) -> Election:
        """Count the replies to the invitations, by the weights in CorAg's model."""
        return Election(evidence, self.call, self.proposers, bids, model)
