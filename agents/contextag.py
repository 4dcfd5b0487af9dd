"""ContextAg knows position and time, and keeps the society's records."""

import asyncio
from contextlib import suppress

from agents.enrolment import expel
from agents.proposer import COORDINATOR, ProposerAgent
from behaviours.conversation import Conversation
from behaviours.responder import Service
from ontology.accounts import CLIENTS, Account, Role
from ontology.acl import Ontology, Performative
from ontology.content import Problem
from ontology.errors import NoReply
from ontology.negotiation import Briefing
from ontology.recommendation import Request
from ontology.records import Forget, Receipt, Record
from ontology.society import CATCH_UP_S, CatchUp, CaughtUp
from waymoot.access import vet_act
from waymoot.clock import zone_at
from waymoot.proposers.context import HereAndNow
from waymoot.situation import worked_out
from waymoot.store import accounts, recording


class ContextAg(ProposerAgent):
    """Describes the situation, records what users do, and proposes what is near or else popular."""

    skill = HereAndNow

    async def setup(self) -> None:
        await super().setup()
        await asyncio.to_thread(zone_at, 0, 0)  # the first look-up loads the map of time zones
        self.offer(Service(Ontology.RECOMMENDATION, Performative.QUERY_REF, Request, COORDINATOR, self.describe))
        # One at a time, so that when a user is forgotten, their earlier writes are in the log to be erased.
        self.offer(
            Service(Ontology.RECORDS, Performative.REQUEST, Record, CLIENTS, self.record, vet_act, self.write_log, 1)
        )

    async def describe(self, _talk: Conversation, _sender: Account, requests: list[Request]) -> list[Briefing]:
        version = self.store.version()
        return [Briefing(situation=worked_out(request), version=version) for request in requests]

    async def record(self, _talk: Conversation, sender: Account, records: list[Record]) -> list[Receipt | Problem]:
        return [
            await self.forget(record.user)
            if isinstance(record, Forget)
            else await asyncio.to_thread(recording.record, self.store, record, sender.role == Role.OPERATOR)
            for record in records
        ]

    async def forget(self, user: str) -> Receipt:
        """The log goes last, once CorAg has logged the conversations that it had in hand."""
        version = await asyncio.to_thread(recording.forget, self.store, user)
        for account in accounts.listed(self.store, user=user):
            await asyncio.to_thread(expel, self.home, self.store, account)
        with suppress(NoReply):
            talk = Conversation(self, Ontology.SOCIETY)
            await talk.ask(self.corag, Performative.REQUEST, [CatchUp(version=version)], CaughtUp, CATCH_UP_S)
        await asyncio.to_thread(self.log.erase, user)
        await asyncio.to_thread(self.store.scrub)
        return Receipt(version=version)
