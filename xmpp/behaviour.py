"""SPADE behaviours that survive an exception. A plain one is removed in silence."""

import asyncio
import logging
from abc import abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable
from time import monotonic

from spade.behaviour import CyclicBehaviour

from ontology.acl import Acl, Performative
from ontology.errors import WaymootError

MAILBOX, MAILBOX_BYTES = 256, 64 * 2**20
LONGEST_WAIT_S = 5
"""While the oldest message has waited this long, a new one is refused at once, and not when its time is up."""
AFTER_FAILURE_S = 5
log = logging.getLogger(__name__)


def report(error: Exception) -> str:
    """Log a failure, and word it for the other side, which learns nothing private from an unforeseen one."""
    if isinstance(error, WaymootError):
        log.error("%s", error)
        return str(error)
    log.error("unforeseen failure", exc_info=error)
    return f"an unforeseen {type(error).__name__}; the agent's output has the details"


class Listener(CyclicBehaviour):
    """Handles the messages it wants, `at_once` at a time, from a bounded mailbox."""

    def __init__(self, at_once: int = 16) -> None:
        super().__init__()
        self._slots = asyncio.Semaphore(at_once)
        self._arrivals: deque[float] = deque()
        self._bytes = 0
        self._handling: set[asyncio.Task[None]] = set()

    @abstractmethod
    def wants(self, acl: Acl) -> bool: ...

    @abstractmethod
    async def handle(self, acl: Acl) -> None: ...

    def take(self, acl: Acl) -> None:
        waited = monotonic() - self._arrivals[0] if self._arrivals else 0
        if (
            len(self._arrivals) < MAILBOX
            and self._bytes + len(acl.content) <= MAILBOX_BYTES
            and waited < LONGEST_WAIT_S
        ):
            self._arrivals.append(monotonic())
            self._bytes += len(acl.content)
            self.queue.put_nowait(acl)
        else:
            self.agent.object_to(acl, Performative.REFUSE, f"{self.agent.jid.bare} is busy; try again shortly")

    async def drain(self) -> None:
        """Wait for the messages now in hand."""
        if self._handling:
            await asyncio.wait(self._handling)

    async def run(self) -> None:
        await self._slots.acquire()
        acl = None
        while acl is None and not self.is_killed():
            acl = await self.receive(timeout=60)  # without a timeout it would spin
        if acl:
            self._arrivals.popleft()
            task = self.agent.submit(self._guarded(acl))
            self._handling.add(task)
            task.add_done_callback(self._handling.discard)

    async def _guarded(self, acl: Acl) -> None:
        try:
            await self.handle(acl)
        except Exception as error:
            self.agent.object_to(acl, Performative.FAILURE, report(error))
        finally:
            self._bytes -= len(acl.content)
            self._slots.release()


class Routine(CyclicBehaviour):
    """Does something again and again. SPADE's periodic behaviour goes by the wall clock, which can jump."""

    def __init__(self, seconds: float, step: Callable[[], Awaitable[None]]) -> None:
        super().__init__()
        self._seconds = seconds
        self._do = step

    async def run(self) -> None:
        await self.agent.online.wait()
        try:
            await self._do()
        except Exception as error:
            report(error)
            await asyncio.sleep(AFTER_FAILURE_S)
        await asyncio.sleep(self._seconds)
