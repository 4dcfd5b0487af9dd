"""Which proposers CorAg can call on. It holds no list of them: any proposer account that announces itself counts."""

import asyncio
from collections.abc import Mapping
from itertools import count
from time import monotonic
from typing import TypeVar

from agents.common.member import Member
from behaviours import presence
from behaviours.conversation import Conversation
from behaviours.presence import Sighting
from behaviours.request import ask
from ontology.acl import Performative
from ontology.content import Content, Problem, Refusal
from ontology.errors import NoReply, Silence
from waymoot.store import accounts
from waymoot.vote.borda import in_precedence

T = TypeVar("T", bound=Content)
MOST_LATE, PAUSE_S = 3, 10
"""A replica that alone is late this many times in a row is not called on for this long."""


class Attendance:
    def __init__(self, agent: Member) -> None:
        self.agent = agent
        self.store = agent.store
        self.roster = agent.roster
        self._turns = count()
        self._late: dict[str, tuple[int, float]] = {}
        """By connection: how often in a row it alone was late, and when last."""

    async def proposers(self) -> dict[str, list[Sighting]]:
        """By name, every proposer that is here or has been before, with its live replicas."""
        enrolled = {account.name: account for account in accounts.proposers(self.store)}
        await self._wait_for({account.jid for account in enrolled.values() if account.expected})
        present = self.roster.present()
        proposers = {}
        for name in in_precedence(enrolled):
            account = enrolled[name]
            if account.jid in present and not account.expected:
                await asyncio.to_thread(accounts.expect, self.store, account)
            if account.jid in present or account.expected:
                proposers[name] = present.get(account.jid, [])
        return proposers

    async def wait_for_pool(self) -> None:
        await self._wait_for({account.jid for account in accounts.delegates(self.store) if account.expected})

    def addresses(self, proposers: Mapping[str, list[Sighting]]) -> dict[str, str]:
        """The JID to call for each proposer that is present: its replicas in turn, but none that keeps being late."""
        present = {seen.jid for replicas in proposers.values() for seen in replicas}
        self._late = {jid: late for jid, late in self._late.items() if jid in present}
        paused = {
            jid for jid, (times, last) in self._late.items() if times >= MOST_LATE and monotonic() - last < PAUSE_S
        }
        turn = next(self._turns)
        willing = {name: [seen.jid for seen in all_ if seen.jid not in paused] for name, all_ in proposers.items()}
        return {name: jids[turn % len(jids)] for name, jids in willing.items() if jids}

    def note_lateness(self, talk: Conversation) -> None:
        """Count a replica as late only if it alone was, and others answered. Otherwise the machine may be the cause."""
        punctual = talk.answered - talk.silent
        for jid in punctual:
            self._late.pop(jid, None)
        if len(talk.silent) == 1 and punctual:
            (jid,) = talk.silent
            self._late[jid] = self._late.get(jid, (0, 0))[0] + 1, monotonic()

    async def request(
        self, talk: Conversation, replica: Sighting, item: Content, kind: type[T], seconds: float
    ) -> T | Refusal | Problem | None:
        """Ask a replica for lengthy work. None if it leaves meanwhile, and a Problem if it stays and says nothing."""
        asking = asyncio.create_task(ask(talk, replica.jid, Performative.REQUEST, [item], kind, seconds, lengthy=True))
        leaving = asyncio.create_task(self.roster.departure(replica.jid))
        try:
            await asyncio.wait([asking, leaving], return_when=asyncio.FIRST_COMPLETED)
            return asking.result()[0] if asking.done() else None
        except Silence as error:
            return Problem(error=str(error))
        except NoReply:
            return None
        finally:
            asking.cancel()
            leaving.cancel()

    async def _wait_for(self, expected: set[str]) -> None:
        """Just after connecting, give these accounts the time that they need to announce themselves."""
        due = self.agent.online_since + presence.ANNOUNCE_S + 1
        while monotonic() < due and not self.roster.present().keys() >= expected:
            await asyncio.sleep(0.05)
