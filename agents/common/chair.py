"""CorAg's part in a group's negotiation. It passes offers on and keeps the rules, and each delegate decides.

chair                       delegates
cfp         ---->           all at first, and then those with the least risk
            <----           propose, or refuse
propose     ---->           all
            <----           accept-proposal, or reject-proposal; each with its risk
inform      ---->           all, at the end
"""

from collections.abc import Mapping
from time import monotonic

from agents.common.seats import Seat
from behaviours.canvass import Canvasser
from behaviours.conversation import Conversation
from behaviours.protocol import Step
from ontology.acl import Ontology, Performative
from ontology.content import Content
from ontology.groups import Closing, Offer, Stance
from waymoot.groups import news
from waymoot.groups.agenda import Agenda
from waymoot.groups.bargaining import Bargaining
from xmpp.messages import compose

REPLY_S, LONGEST_S = 2, 6
"""A delegate is lost after that long without a reply. No round begins after the second."""


class Chair(Canvasser[Bargaining]):
    protocol = "monotonic-concession"

    def __init__(self, talk: Conversation, agenda: Agenda, seats: Mapping[str, Seat]) -> None:
        super().__init__(talk.under(Ontology.GROUP))
        self.seats, self.name_of = seats, agenda.name_of
        self.bargaining = Bargaining(seats, agenda.places)
        self.deadline = monotonic() + min(LONGEST_S, talk.opening.seconds_left() / 2)

    def setup(self) -> None:
        self.add_states(
            {
                self.call_for_offers: [self.pass_offers_on, self.close],
                self.pass_offers_on: [self.call_for_offers],
                self.close: [],
            }
        )

    async def call_for_offers(self) -> Step:
        if monotonic() > self.deadline or not (called := self.bargaining.next_round()):
            return self.close
        told = {member: news.call(self.bargaining, member) for member in called}
        goes_on = self.bargaining.hear_offers(await self._put(Performative.CFP, told, Offer))
        return self.pass_offers_on if goes_on else self.close

    async def pass_offers_on(self) -> Step:
        delegates = {member: seat.account.name for member, seat in self.seats.items()}
        told = {
            member: news.offers(self.bargaining, member, delegates, self.name_of) for member in self.bargaining.offers
        }
        self.bargaining.hear_stances(await self._put(Performative.PROPOSE, told, Stance))
        return self.call_for_offers

    async def close(self) -> None:
        outcome = news.outcome(self.bargaining, self.name_of)
        for seat in self.seats.values() if self.bargaining.rounds else ():
            closing = [Closing(seat=seat.secret, news=outcome)]
            message = compose(seat.jid, Performative.INFORM, closing, self.replies.thread, protocol=self.protocol)
            await self.send_by(monotonic() + REPLY_S, self.talk.include(message, closing))
        self.finish(self.bargaining)

    async def _put(
        self, performative: Performative, told: Mapping[str, str], kind: type[Content]
    ) -> dict[str, Content]:
        """Show some members' delegates the table, each with some news. Gives their replies by member."""
        seats = {member: self.seats[member] for member in told}
        tables = {seat.jid: self.bargaining.table(member, seat.secret, told[member]) for member, seat in seats.items()}
        replies = await self.canvass(performative, tables, kind, REPLY_S)
        return {member: replies[seat.jid] for member, seat in seats.items() if seat.jid in replies}
