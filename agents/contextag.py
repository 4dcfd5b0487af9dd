"""ContextAg knows position, time, weather and opening hours, and keeps the society's records."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from agents.common.proposer import COORDINATOR, LearnModel, ProposePlaces, ProposerAgent, ReadStore
from agents.common.records import ListRows, RecordWrites
from agents.common.service import Service
from behaviours.conversation import Conversation
from behaviours.presence import Announce
from ontology.accounts import Account
from ontology.acl import CONTRACT_NET, Ontology
from ontology.negotiation import Briefing
from ontology.recommendation import Request
from waymoot.context.briefing import brief
from waymoot.evidence import Evidence
from waymoot.skills import ContextSkill
from waymoot.world.clock import zone_at
from waymoot.world.weather import Forecasts
from xmpp.messages import AclTemplate


class ContextAg(ProposerAgent):
    """Describes the situation, records what users do, and proposes what suits here and now."""

    skill = ContextSkill

    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(Announce(self.corag, self.status))
        self.add_behaviour(ProposePlaces(), AclTemplate(Ontology.RECOMMENDATION, *CONTRACT_NET))
        self.add_behaviour(LearnModel(), AclTemplate(Ontology.TUNING, "request"))
        self.add_behaviour(ReadStore(), AclTemplate(Ontology.SOCIETY, "request"))
        self.add_behaviour(DescribeSituation(self.forecasts), AclTemplate(Ontology.RECOMMENDATION, "query-ref"))
        self.add_behaviour(RecordWrites(self.forecasts), AclTemplate(Ontology.RECORDS, "request"))
        self.add_behaviour(ListRows(), AclTemplate(Ontology.RECORDS, "query-ref"))

    def read_store(self) -> Evidence:
        zone_at(0, 0)  # the first look-up loads the map of time zones
        return super().read_store()

    @cached_property
    def forecasts(self) -> Forecasts | None:
        """None unless the society may go online."""
        return Forecasts(self.home.settings.weather_url) if self.home.settings.online else None


class DescribeSituation(Service):
    """Tells CorAg the time, season and weather of each request."""

    kind, roles = Request, COORDINATOR

    def __init__(self, forecasts: Forecasts | None) -> None:
        super().__init__()
        self.forecasts = forecasts
        self._threads = ThreadPoolExecutor(self.at_once)  # so that no conversation waits for another's weather

    async def serve(self, talk: Conversation, sender: Account, requests: list[Request]) -> list[Briefing]:
        if self.forecasts is None:
            return brief(self.agent.store, None, requests)
        return await asyncio.wrap_future(self._threads.submit(brief, self.agent.store, self.forecasts, requests))
