"""The Python client: an agent that asks the society, and records things with it.

async with connect() as society:
    answer = await society.ask(Request(user="ana", k=3))
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any, TypeVar

from pydantic import SerializerFunctionWrapHandler, model_serializer
from spade.behaviour import CyclicBehaviour
from spade.message import Message
from spade.template import Template

from agents.login import login_as
from behaviours.conversation import Conversation
from behaviours.initiator import is_awaited
from behaviours.request import ask
from ontology.accounts import CONTEXTAG, CORAG, OPERATOR, jid_of
from ontology.acl import Ontology, Performative
from ontology.content import MAX_ITEMS, Content, Problem, Refusal
from ontology.errors import NoReply, WaymootError
from ontology.recommendation import Answer, Request
from ontology.records import Forget, Receipt, Record
from ontology.rows import Rows, RowsWanted
from ontology.society import CATCH_UP_S, LEARN_S, CatchUp, CaughtUp, Roll, RollCall, Tune, Tuned
from waymoot.home import Home
from xmpp.agent import AclAgent
from xmpp.login import Login

T = TypeVar("T", bound=Content)
RETRY_S = 15
BATCH_PLACES = 2000
"""A batch asks for at most this many places, so that the reply has room for their attributes."""


class Refused(WaymootError):
    """The society answered, and its answer was no."""

    def __init__(self, outcome: Refusal | Problem) -> None:
        super().__init__(outcome.gist())
        self.cause = outcome.cause if isinstance(outcome, Problem) else None


class FollowUp(Request):
    """Its JSON has only the fields that were set, as a default would replace what the round before it said."""

    @classmethod
    def of(cls, request: Request) -> "FollowUp":
        return cls.model_construct(request.model_fields_set, **dict(request))

    @model_serializer(mode="wrap")
    def _without_defaults(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unset = type(self).model_fields.keys() - self.model_fields_set
        return {name: value for name, value in serialize(self).items() if name not in unset}


class Unasked(Template):
    """Matches every message but the replies to a client's own calls."""

    def __init__(self, client: AclAgent) -> None:
        super().__init__()
        self.client = client

    def match(self, message: Message) -> bool:
        return not is_awaited(self.client, message)


class Client(AclAgent):
    """Each call adds a behaviour that holds one conversation. `behalf` is the JID that a gateway speaks for."""

    def add_behaviour(self, behaviour: CyclicBehaviour, template: Template | None = None) -> None:
        """A behaviour without a template gets no copy of each answer, which would pile up unread in its mailbox."""
        super().add_behaviour(behaviour, template or Unasked(self))

    async def ask(self, request: Request, behalf: str | None = None) -> Answer:
        return _granted((await self.ask_all([request], behalf))[0])

    async def ask_all(self, requests: Sequence[Request], behalf: str | None = None) -> list[Answer | Refusal | Problem]:
        """An outcome for each request, in order, asked in batches of 100, or smaller ones if their lists are long."""
        outcomes, size = [], min(MAX_ITEMS, BATCH_PLACES // max((request.k for request in requests), default=1))
        for start in range(0, len(requests), size):
            batch = [FollowUp.of(each) if each.follows else each for each in requests[start : start + size]]
            talk = Conversation(self, Ontology.RECOMMENDATION, batch[0].follows if len(batch) == 1 else None, behalf)
            seconds = 15 + sum(0.5 + len(each.with_ or ()) + 2 * bool(each.follows) for each in batch)
            outcomes += await ask(talk, self._jid(CORAG), Performative.REQUEST, batch, Answer, seconds)
        return outcomes

    async def record(self, record: Record, behalf: str | None = None) -> Receipt:
        """Any write of `ontology.records`, such as a Rate or a Feedback. Through a restart it is stored once."""
        return _granted((await self.record_all([record], behalf))[0])

    async def record_all(
        self, records: Sequence[Record], behalf: str | None = None
    ) -> list[Receipt | Refusal | Problem]:
        """An outcome for each write. They are made in order, each in a transaction of its own, 100 to a message."""
        keyed = [each if each.key else each.model_copy(update={"key": secrets.token_hex(12)}) for each in records]
        outcomes = []
        for start in range(0, len(keyed), MAX_ITEMS):
            outcomes += await self._record_batch(keyed[start : start + MAX_ITEMS], behalf)
        return outcomes

    async def _record_batch(self, batch: list[Record], behalf: str | None) -> list[Receipt | Refusal | Problem]:
        seconds = 45 + CATCH_UP_S * sum(isinstance(record, Forget) for record in batch)
        to, last_try = self._jid(CONTEXTAG), monotonic() + RETRY_S
        while True:
            talk = Conversation(self, Ontology.RECORDS, on_behalf_of=behalf)
            try:
                return await ask(talk, to, Performative.REQUEST, batch, Receipt, seconds, lengthy=True)
            except NoReply as error:
                if monotonic() > last_try:
                    raise NoReply(f"the write may or may not be stored: {error}") from None
            await asyncio.sleep(0.5)

    async def rows(self, wanted: RowsWanted, behalf: str | None = None) -> Rows:
        """A page of a user's stored rows."""
        talk = Conversation(self, Ontology.RECORDS, on_behalf_of=behalf)
        return _granted((await ask(talk, self._jid(CONTEXTAG), Performative.QUERY_REF, [wanted], Rows, 15))[0])

    async def tune(self) -> Tuned:
        return await self._one(CORAG, Ontology.TUNING, Tune(), Tuned, 2 * LEARN_S)

    async def catch_up(self, version: int) -> CaughtUp:
        """After writing to the store directly: returns once the agents that are present have read it."""
        return await self._one(CORAG, Ontology.SOCIETY, CatchUp(version=version), CaughtUp, CATCH_UP_S + 10)

    async def roll(self, engagement: bool = False) -> Roll:
        """Who is present and, with `engagement`, how many answers were acted on."""
        talk, call = Conversation(self, Ontology.SOCIETY), RollCall(engagement=engagement)
        return _granted((await ask(talk, self._jid(CORAG), Performative.QUERY_REF, [call], Roll, 5))[0])

    async def _one(self, to: str, ontology: Ontology, item: Content, kind: type[T], seconds: float) -> T:
        talk = Conversation(self, ontology)
        (outcome,) = await ask(talk, self._jid(to), Performative.REQUEST, [item], kind, seconds, lengthy=True)
        return _granted(outcome)

    def _jid(self, name: str) -> str:
        return jid_of(name, self.jid.domain)


def _granted(outcome: T | Refusal | Problem) -> T:
    if isinstance(outcome, Refusal | Problem):
        raise Refused(outcome)
    return outcome


@asynccontextmanager
async def connect(login: Login | None = None) -> AsyncIterator[Client]:
    """By default, as the operator of whichever society is running in WAYMOOT_HOME."""
    client = Client(login or login_as(OPERATOR, Home.find()))
    await client.start()
    try:
        yield client
    finally:
        await client.stop()
