"""Which proposers CorAg can call on. It holds no list of them: any proposer account that announces itself counts."""

import asyncio
from typing import TypeVar

from agents.member import Member
from behaviours.conversation import Conversation
from behaviours.presence import Roster, Sighting
from ontology.accounts import Role
from ontology.acl import Performative
from ontology.content import Content, Problem, Refusal
from ontology.errors import NoReply
from waymoot.store import accounts
from waymoot.voting import in_precedence

T = TypeVar("T", bound=Content)


class Attendance:
    def __init__(self, agent: Member) -> None:
        self.store = agent.store
        self.roster = Roster(agent)

    async def proposers(self) -> dict[str, Sighting | None]:
        """By name, everyone who is here or has been before; None for the missing."""
        enrolled = {account.name: account for account in accounts.listed(self.store, role=Role.PROPOSER)}
        await self.roster.settle([account.jid for account in enrolled.values() if account.expected])
        present = self.roster.present()
        proposers = {}
        for name in in_precedence(enrolled):
            account = enrolled[name]
            if account.jid in present and not account.expected:
                await asyncio.to_thread(accounts.expect, self.store, account)
            if account.jid in present or account.expected:
                proposers[name] = present.get(account.jid)
        return proposers

    async def request(
        self, talk: Conversation, proposer: Sighting, item: Content, kind: type[T], seconds: float
    ) -> T | Refusal | Problem | None:
        """Ask for slow work, and wait for as long as the proposer stays. None if it goes or runs out of time."""
        asking = asyncio.create_task(talk.ask(proposer.jid, Performative.REQUEST, [item], kind, seconds))
        leaving = asyncio.create_task(self.roster.departure(proposer.jid))
        try:
            await asyncio.wait([asking, leaving], return_when=asyncio.FIRST_COMPLETED)
            return asking.result()[0] if asking.done() else None
        except NoReply:
            return None
        finally:
            asking.cancel()
            leaving.cancel()
