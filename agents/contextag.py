"""ContextAg knows position, time, weather and opening hours, and keeps the society's records."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from agents.common.enrolment import expel
from agents.common.proposer import COORDINATOR, ProposerAgent
from agents.common.scrubber import Scrubber
from behaviours.conversation import Conversation
from behaviours.responder import Service
from ontology.access import NOT_OWN, only_confirms, vet_act, vet_list
from ontology.accounts import CLIENTS, Account, Role
from ontology.acl import Ontology, Performative
from ontology.content import Problem
from ontology.errors import NoReply, WaymootError
from ontology.negotiation import Briefing
from ontology.recommendation import Request
from ontology.records import Forget, Listing, Receipt, Record
from ontology.rows import Rows, RowsWanted
from ontology.society import CATCH_UP_S, CatchUp, CaughtUp
from waymoot.context.briefing import brief
from waymoot.context.filling import Filling, fill
from waymoot.skills import ContextSkill
from waymoot.store import accounts, recording, users, versions
from waymoot.store.listing import rows_of
from waymoot.store.receipts import fingerprint
from waymoot.world.clock import zone_at
from waymoot.world.weather import Forecasts
from xmpp.behaviour import report


class ContextAg(ProposerAgent):
    """Describes the situation, records what users do, and proposes what suits here and now."""

    skill = ContextSkill

    async def setup(self) -> None:
        await super().setup()
        await asyncio.to_thread(zone_at, 0, 0)  # the first look-up loads the map of time zones
        settings = self.home.settings
        self.forecasts = Forecasts(settings.weather_url) if settings.online else None
        self._lookouts = ThreadPoolExecutor(32)  # for each conversation, so that none waits for another's weather
        self.offer(Service(Ontology.RECOMMENDATION, Performative.QUERY_REF, Request, COORDINATOR, self.describe))
        self.scrubber = Scrubber(self, self.log, self.store)
        self.scrubber.start()  # it finishes what a kill cut short
        request, log = Performative.REQUEST, self.log_writes
        self.offer(Service(Ontology.RECORDS, request, Record, CLIENTS, self.record, vet_act, log, lengthy=True))
        self.offer(Service(Ontology.RECORDS, Performative.QUERY_REF, RowsWanted, CLIENTS, self.list_rows, vet_list))

    async def describe(self, _talk: Conversation, _sender: Account, requests: list[Request]) -> list[Briefing]:
        if self.forecasts is None:
            return brief(self.store, self.forecasts, requests)
        return await asyncio.wrap_future(self._lookouts.submit(brief, self.store, self.forecasts, requests))

    async def list_rows(self, _talk: Conversation, _sender: Account, lists: list[RowsWanted]) -> list[Rows]:
        return await asyncio.to_thread(lambda: [rows_of(self.store, wanted) for wanted in lists])

    async def record(self, talk: Conversation, sender: Account, records: list[Record]) -> list[Receipt | Problem]:
        def write(record: recording.Entry | Listing, filling: Filling) -> Receipt | Problem:
            if talk.transcript[0].message.is_overdue():
                return Problem(error="it was not written, as its reply-by had passed")
            filled, for_both = record.model_copy(update=filling.columns), sender.role == Role.OPERATOR
            try:
                if not isinstance(record, Listing) and only_confirms(sender, record):
                    return recording.confirm(self.store, record) or NOT_OWN
                outcome = recording.record(self.store, filled, for_both, fingerprint(sender.jid, record))
            except WaymootError as error:  # the writes before it in the batch stand, and keep their receipts
                return Problem(error=report(error))
            if isinstance(outcome, Problem) or outcome.note:
                return outcome
            note = filling.note and f"done, but {filling.note}"
            return outcome.model_copy(update={"note": note, "filled": outcome.filled | filling.columns})

        fillings = await asyncio.wrap_future(self._lookouts.submit(fill, self.store, self.forecasts, records))
        return [
            await (self.forget(record, sender) if isinstance(record, Forget) else self.in_turn(write, record, filling))
            for record, filling in zip(records, fillings, strict=True)
        ]

    async def log_writes(self, talk: Conversation) -> None:
        await self.in_turn(self._log_writes, talk)

    def _log_writes(self, talk: Conversation) -> None:
        """Log a conversation, without what a forgetting has erased or could not find.

        A write from before the latest forgetting, such as a retried one, is left out. So are the particulars of a
        place beside a refusal, which does not tell whose the place is.
        """
        request, reply = talk.transcript[0], talk.transcript[-1]
        made = [outcome.version for outcome in reply.items if isinstance(outcome, Receipt)]
        with self.store.reading() as connection:
            if made and min(made) < versions.last_reload(connection):
                return
        if len(made) < len(reply.items):
            items = [item.without_particulars() if isinstance(item, Listing) else item for item in request.items]
            request = replace(request, items=items)
        self.log.append([request, *talk.transcript[1:]], talk.minutes, self.account_of)

    async def forget(self, wish: Forget, sender: Account) -> Receipt:
        """The log is erased while the store still tells the user's places, and again once CorAg's log is complete."""
        places = await self.in_turn(self._erase_log, wish.user)
        receipt = await self.in_turn(recording.forget, self.store, wish.user, fingerprint(sender.jid, wish))
        with suppress(NoReply):
            talk, now = Conversation(self, Ontology.SOCIETY), [CatchUp(version=receipt.version)]
            await talk.ask(self.corag, Performative.REQUEST, now, CaughtUp, CATCH_UP_S, lengthy=True)
        await self.in_turn(self._erase_traces, wish.user, places)
        if hindrance := await self.scrubber.scrub():
            note = f"{receipt.note}; old copies leave the files later, as {hindrance}"
            return receipt.model_copy(update={"note": note})
        return receipt

    def _erase_log(self, user: str) -> set[str]:
        """Gives the places that are or were private to the user."""
        places = users.private_places(self.store, user) | self.log.places_once_of(user)
        self.log.erase(user, places)
        return places

    def _erase_traces(self, user: str, places: set[str]) -> None:
        """The accounts go last, since their connections close with them, and one may be waiting for the receipt."""
        self.log.erase(user, places)
        for account in accounts.listed(self.store, user=user):
            expel(self.home, self.store, account)
            self.log.erase(user)  # what it asked until then
