"""Which proposers CorAg can call on. It holds no list of them: any proposer account that announces itself counts."""

import asyncio
from collections.abc import Mapping
from itertools import count
from time import monotonic
from typing import TypeVar

from agents.common.member import Member
from behaviours.conversation import Conversation
from behaviours.presence import Sighting
from ontology.acl import Performative
from ontology.content import Content, Problem, Refusal
from ontology.errors import NoReply
from waymoot.store import accounts
from waymoot.vote.borda import in_precedence

T = TypeVar("T", bound=Content)
STRIKES, BENCH_S = 3, 10


class Attendance:
    def __init__(self, agent: Member) -> None:
        self.store = agent.store
        self.roster = agent.roster
        self._turns = count()
        self._late: dict[str, tuple[int, float]] = {}
        """By connection: how often in a row it alone was late, and when last."""

    async def proposers(self) -> dict[str, list[Sighting]]:
        """By name, everyone who is here or has been before, with their live replicas."""
        enrolled = {account.name: account for account in accounts.proposers(self.store)}
        await self.roster.settle([account.jid for account in enrolled.values() if account.expected])
        present = self.roster.present()
        proposers = {}
        for name in in_precedence(enrolled):
            account = enrolled[name]
            if account.jid in present and not account.expected:
                await asyncio.to_thread(accounts.expect, self.store, account)
            if account.jid in present or account.expected:
                proposers[name] = present.get(account.jid, [])
        return proposers

    def callable(self, proposers: Mapping[str, list[Sighting]]) -> dict[str, str]:
        """One address for each, its replicas in turn. One that keeps holding up the vote sits out for a while."""
        present = {seen.jid for replicas in proposers.values() for seen in replicas}
        self._late = {jid: late for jid, late in self._late.items() if jid in present}
        benched = {
            jid for jid, (times, last) in self._late.items() if times >= STRIKES and monotonic() - last < BENCH_S
        }
        turn = next(self._turns)
        willing = {name: [seen.jid for seen in all_ if seen.jid not in benched] for name, all_ in proposers.items()}
        return {name: jids[turn % len(jids)] for name, jids in willing.items() if jids}

    def note_lateness(self, talk: Conversation) -> None:
        """If several were late, or there was nobody else, the cause may be the machine's."""
        for jid in talk.replies.keys() - talk.silent:
            self._late.pop(jid, None)
        if len(talk.silent) == 1 and talk.replies.keys() - talk.silent:
            (jid,) = talk.silent
            self._late[jid] = self._late.get(jid, (0, 0))[0] + 1, monotonic()

    async def request(
        self, talk: Conversation, replica: Sighting, item: Content, kind: type[T], seconds: float
    ) -> T | Refusal | Problem | None:
        """Ask for slow work, and wait for as long as the replica stays. None if it goes or runs out of time."""
        asking = asyncio.create_task(talk.ask(replica.jid, Performative.REQUEST, [item], kind, seconds))
        leaving = asyncio.create_task(self.roster.departure(replica.jid))
        try:
            await asyncio.wait([asking, leaving], return_when=asyncio.FIRST_COMPLETED)
            return asking.result()[0] if asking.done() else None
        except NoReply:
            return None
        finally:
            asking.cancel()
            leaving.cancel()
