"""The Python client: an agent that asks the society, and records things with it.

async with connect() as society:
    answer = await society.ask(Request(user="ana", k=3))
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from agents.login import login_as
from behaviours.conversation import Conversation
from ontology.accounts import CONTEXTAG, CORAG, OPERATOR, jid_of
from ontology.acl import Ontology, Performative
from ontology.content import MAX_ITEMS, Content, Problem, Refusal
from ontology.errors import WaymootError
from ontology.recommendation import Answer, Request
from ontology.records import Forget, Receipt, Record
from ontology.society import CATCH_UP_S, LEARN_S, CatchUp, CaughtUp, Roll, RollCall, Tune, Tuned
from waymoot.home import Home
from xmpp.agent import AclAgent
from xmpp.login import Login

T = TypeVar("T", bound=Content)


class Refused(WaymootError):
    """The society answered, and its answer was no."""

    def __init__(self, outcome: Refusal | Problem) -> None:
        super().__init__(outcome.gist())
        self.cause = outcome.cause if isinstance(outcome, Problem) else None


class Client(AclAgent):
    """`behalf` is for a gateway: the JID of the account that it speaks for."""

    async def ask(self, request: Request, behalf: str | None = None) -> Answer:
        return _granted((await self.ask_all([request], behalf))[0])

    async def ask_all(self, requests: Sequence[Request], behalf: str | None = None) -> list[Answer | Refusal | Problem]:
        """An outcome for each request, in order, asked in batches of 100."""
        outcomes = []
        for start in range(0, len(requests), MAX_ITEMS):
            batch = requests[start : start + MAX_ITEMS]
            talk, seconds = Conversation(self, Ontology.RECOMMENDATION, behalf=behalf), 15 + 0.5 * len(batch)
            outcomes += await talk.ask(self._jid(CORAG), Performative.REQUEST, batch, Answer, seconds)
        return outcomes

    async def record(self, record: Record, behalf: str | None = None) -> Receipt:
        """A Rate, CheckIn, Befriend, Trust, Listing or Forget."""
        seconds = 45 + (CATCH_UP_S if isinstance(record, Forget) else 0)
        talk = Conversation(self, Ontology.RECORDS, behalf=behalf)
        return _granted((await talk.ask(self._jid(CONTEXTAG), Performative.REQUEST, [record], Receipt, seconds))[0])

    async def tune(self) -> Tuned:
        return await self._one(CORAG, Ontology.TUNING, Performative.REQUEST, Tune(), Tuned, 2 * LEARN_S)

    async def catch_up(self, version: int) -> CaughtUp:
        """After writing to the store directly: returns once the agents that are present have read it."""
        request = CatchUp(version=version)
        return await self._one(CORAG, Ontology.SOCIETY, Performative.REQUEST, request, CaughtUp, CATCH_UP_S + 10)

    async def roll(self) -> Roll:
        return await self._one(CORAG, Ontology.SOCIETY, Performative.QUERY_REF, RollCall(), Roll, 5)

    async def _one(
        self, to: str, ontology: Ontology, performative: Performative, item: Content, kind: type[T], seconds: float
    ) -> T:
        (outcome,) = await Conversation(self, ontology).ask(self._jid(to), performative, [item], kind, seconds)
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
