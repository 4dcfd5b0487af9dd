"""ContextAg's behaviours for what users tell it: writing rows, listing them, and merging and forgetting users."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from agents.common.forgetting import forget
from agents.common.scrubber import Scrubber
from agents.common.service import Service
from behaviours.conversation import Conversation
from ontology.access import NOT_OWN, only_confirms, vet_act, vet_list
from ontology.accounts import CLIENTS, Account, Role
from ontology.content import Problem
from ontology.errors import WaymootError, report
from ontology.records import Act, Feedback, Forget, Listing, Merge, Receipt, Record
from ontology.rows import Rows, RowsWanted
from waymoot.context.filling import Filling, fill
from waymoot.store import recording, versions
from waymoot.store.caching import wait_for_caches
from waymoot.store.listing import rows_of
from waymoot.store.receipts import fingerprint
from waymoot.store.recording.conversations import record_feedback, record_merge
from waymoot.world.weather import Forecasts


class RecordWrites(Service):
    """Stores users' rows and places, and gives a receipt for each."""

    kind, roles, lengthy = Record, CLIENTS, True

    def __init__(self, forecasts: Forecasts | None) -> None:
        super().__init__()
        self.forecasts = forecasts
        self._threads = ThreadPoolExecutor(self.at_once)  # so that no conversation waits for another's weather

    async def on_start(self) -> None:
        self.scrubber = Scrubber(self.agent, self.agent.log, self.agent.store)
        self.scrubber.start()  # it finishes what a kill cut short

    def vet(self, sender: Account, record: Record) -> Problem | None:
        return vet_act(sender, record)

    async def serve(self, talk: Conversation, sender: Account, records: list[Record]) -> list[Receipt | Problem]:
        fillings = await asyncio.wrap_future(self._threads.submit(fill, self.agent.store, self.forecasts, records))
        outcomes: list[Receipt | Problem] = []
        for record, filling in zip(records, fillings, strict=True):
            if isinstance(record, Forget):
                outcomes.append(await forget(self.agent, self.scrubber, sender, record))
            else:
                outcomes.append(await self.agent.run_write(self._write, talk, sender, record, filling))
        if any(isinstance(record, Merge) for record in records):
            await asyncio.to_thread(wait_for_caches)  # an account may have changed its user
        return outcomes

    async def on_answered(self, talk: Conversation) -> None:
        await self.agent.run_write(self._log, talk)

    def _write(
        self, talk: Conversation, sender: Account, record: recording.Entry | Listing | Merge, filling: Filling
    ) -> Receipt | Problem:
        if talk.opening.is_overdue():
            return Problem(error="it was not written, as its reply-by had passed")
        filled, for_both = record.model_copy(update=filling.columns), sender.role == Role.OPERATOR
        store, mark = self.agent.store, fingerprint(sender.jid, record)
        try:
            if isinstance(record, Feedback):
                return record_feedback(store, self.agent.log, record, for_both, mark)
            if isinstance(record, Merge):
                return record_merge(store, self.agent.log, record, mark)
            if isinstance(record, Act) and only_confirms(sender, record):
                return recording.confirm(store, record) or NOT_OWN
            outcome = recording.record(store, filled, for_both, mark)
        except WaymootError as error:  # the writes before it in the batch stand, and keep their receipts
            return Problem(error=report(error))
        if isinstance(outcome, Problem) or outcome.note:
            return outcome
        note = filling.note and f"done, but {filling.note}"
        return outcome.model_copy(update={"note": note, "filled": outcome.filled | filling.columns})

    def _log(self, talk: Conversation) -> None:
        """Log a conversation, without anything that forgetting a user has erased or could not find.

        A write from before the latest forgetting, such as a retried one, is left out. So are the particulars of a
        place beside a refusal, which does not tell whose the place is.
        """
        request, reply = talk.transcript[0], talk.transcript[-1]
        made = [outcome.version for outcome in reply.items if isinstance(outcome, Receipt)]
        with self.agent.store.reading() as connection:
            if made and min(made) < versions.last_forget(connection):
                return
        if len(made) < len(reply.items):
            items = [item.without_particulars() if isinstance(item, Listing) else item for item in request.items]
            request = replace(request, items=items)
        self.agent.log.append([request, *talk.transcript[1:]], talk.decisions, self.agent.account_of)


class ListRows(Service):
    """Gives a page of a user's stored rows."""

    kind, roles = RowsWanted, CLIENTS

    def vet(self, sender: Account, wanted: RowsWanted) -> Problem | None:
        return vet_list(sender, wanted)

    async def serve(self, talk: Conversation, sender: Account, queries: list[RowsWanted]) -> list[Rows]:
        return await asyncio.to_thread(lambda: [rows_of(self.agent.store, wanted) for wanted in queries])
