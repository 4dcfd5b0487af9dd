"""Which delegate stands for which member of a group, and so whose ranking it may have."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from agents.common.member import Member
from agents.common.service import Service
from behaviours.conversation import Conversation
from ontology.accounts import Account, Role
from ontology.content import Problem
from ontology.groups import Ranking, RankingWanted
from waymoot.store import accounts

NO_SEAT = Problem(error="this delegate has no such seat in a negotiation under way", cause="forbidden")


@dataclass
class Seat:
    account: Account
    jid: str
    """Of one connection of the delegate."""
    ranking: dict[str, float]
    talk: Conversation
    secret: str = field(default_factory=lambda: secrets.token_hex(8))
    is_logged: bool = False


class Seats(Service):
    """Seats delegates, and gives each the ranking of its own member while the negotiation lasts."""

    agent: Member
    kind, roles = RankingWanted, {Role.DELEGATE}

    def __init__(self) -> None:
        super().__init__()
        self._taken: dict[str, Seat] = {}

    @contextmanager
    def taken(self, talk: Conversation, rankings: Mapping[str, dict[str, float]]) -> Iterator[dict[str, Seat]]:
        """A seat for each member: a delegate of their own if that is present, or else one of the pool, if any is."""
        present, seats = self.agent.roster.present(), {}
        here = [account for account in accounts.delegates(self.agent.store) if account.jid in present]
        for member, ranking in rankings.items():
            fitting = (account for user in (member, None) for account in here if account.user == user)
            if ranking and (account := next(fitting, None)):
                here.remove(account)
                seats[member] = Seat(account, secrets.choice(present[account.jid]).jid, ranking, talk)
        self._taken |= {seat.secret: seat for seat in seats.values()}
        try:
            yield seats
        finally:
            for seat in seats.values():
                del self._taken[seat.secret]

    async def serve(self, talk: Conversation, sender: Account, queries: list[RankingWanted]) -> list[Ranking | Problem]:
        seats = (self._taken.get(query.seat) for query in queries)
        return [Ranking(utilities=seat.ranking) if seat and seat.account == sender else NO_SEAT for seat in seats]

    async def on_answered(self, talk: Conversation) -> None:
        """The first such exchange for a seat joins its group's conversation, for the log."""
        query, ranking = talk.transcript[0].items[0], talk.transcript[-1].items[0]
        seat = isinstance(query, RankingWanted) and isinstance(ranking, Ranking) and self._taken.get(query.seat)
        if seat and not seat.is_logged:
            seat.is_logged = True
            seat.talk.adopt(talk.transcript)
