"""A cyclic behaviour that handles several messages at once, from a mailbox that is bounded."""

import asyncio
from abc import abstractmethod
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from spade.message import Message

from ontology.acl import Performative
from ontology.content import Problem
from xmpp.messages import error_reply, expects_reply, reply_to
from xmpp.patches import DirectMailbox

MAILBOX, MAILBOX_BYTES = 256, 64 * 2**20
LONGEST_WAIT_S = 5
"""Once the oldest message has waited this long, a new one is refused at once, and not when its time is up."""


class Listener(DirectMailbox):
    """An exception in `handle` is answered with `failure`. In a plain behaviour, it would end the behaviour."""

    at_once = 16

    def __init__(self) -> None:
        super().__init__()
        self._slots = asyncio.Semaphore(self.at_once)
        self._arrivals: deque[float] = deque()
        self._bytes = 0
        self._handling: set[asyncio.Task[None]] = set()

    @abstractmethod
    async def handle(self, message: Message) -> None: ...

    def turn_away(self, message: Message) -> Problem | None:
        """Why a message is refused unread, if it is."""
        waited = monotonic() - self._arrivals[0] if self._arrivals else 0
        is_full = len(self._arrivals) >= MAILBOX or self._bytes + len(message.body or "") > MAILBOX_BYTES
        if is_full or waited >= LONGEST_WAIT_S:
            return Problem(error=f"{self.agent.jid.bare} is busy; try again shortly")
        return None

    async def enqueue(self, message: Message) -> None:
        try:
            problem = self.turn_away(message)
        except Exception as error:
            return await self._answer_error(message, error)
        if problem is None:
            self._arrivals.append(monotonic())
            self._bytes += len(message.body or "")
            await super().enqueue(message)
        elif expects_reply(message):
            await self.send(reply_to(message, Performative.REFUSE, [problem]))
        return None

    async def run(self) -> None:
        await self._slots.acquire()
        if message := await self.receive(timeout=60):  # without a timeout it would spin
            self._arrivals.popleft()
            task = self.agent.submit(self._handle(message))
            self._handling.add(task)
            task.add_done_callback(self._handling.discard)
        else:
            self._slots.release()

    @asynccontextmanager
    async def making_room(self) -> AsyncIterator[None]:
        """For a long wait within `handle`, during which another message may be handled in its place."""
        self._slots.release()
        try:
            yield
        finally:
            await self._slots.acquire()

    async def drain(self) -> None:
        """Wait until the messages now being handled are done."""
        if self._handling:
            await asyncio.wait(self._handling)

    async def _handle(self, message: Message) -> None:
        try:
            await self.handle(message)
        except Exception as error:
            await self._answer_error(message, error)
        finally:
            self._bytes -= len(message.body or "")
            self._slots.release()

    async def _answer_error(self, message: Message, error: Exception) -> None:
        if reply := error_reply(message, error):
            await self.send(reply)
