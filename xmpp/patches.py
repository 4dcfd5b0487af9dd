"""All that reaches past the public interfaces of SPADE and slixmpp.

The patches are subclasses, so other agents in the process behave as ever. Importing this module fails if anything
that it relies on is gone.
"""

import asyncio
import atexit
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import spade.agent
from pyjabber.plugins.xep_0363 import upload_server
from slixmpp.xmlstream import XMLStream
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour, PeriodicBehaviour
from spade.message import Message, MessageBase

for _owner, _name in (
    (spade.agent, "Container"),
    (Agent, "_async_connect"),
    (PeriodicBehaviour, "_run"),
    (MessageBase, "_metadata"),
    (XMLStream, "_run_out_filters"),
    (XMLStream, "_spawn_event"),
    (upload_server, "TEMP_DIR"),
):
    if _name not in {*vars(_owner), *vars(_owner).get("__annotations__", ())}:
        raise ImportError(f"{_owner.__name__}.{_name} is gone; install the versions in constraints.txt")


class PatchedAgent(Agent):
    """An agent that makes its own connection, and whose every message goes through `transmit`.

    SPADE's agents share one container. It hands messages between agents of a process without XMPP, so that a sender
    can be forged; it keeps the first event loop that it saw; and it sets the process's event loop policy. This agent
    has a container of its own.
    """

    def __init__(self, jid: str, password: str, port: int) -> None:
        shared, spade.agent.Container = spade.agent.Container, _OwnContainer  # for this one call, which never awaits
        try:
            super().__init__(jid, password, port, verify_security=True)
        finally:
            spade.agent.Container = shared

    async def connect(self) -> None:
        """Log `client` in. SPADE's way knows no host but the JID's domain."""
        raise NotImplementedError

    async def transmit(self, message: Message) -> None:
        """Write a message to the server."""
        raise NotImplementedError

    def on_stanza(self, stanza: Element) -> None:
        """Take a `message` from the server, for `dispatch`. It skips slixmpp's stanza objects, which are slow."""
        raise NotImplementedError

    def writer_tasks(self) -> set[asyncio.Task[Any]]:
        """The task that empties slixmpp's send queue, if there is one. It outlives the connection."""
        return {self.client._run_out_filters} - {None} if self.client else set()

    async def _async_connect(self) -> None:
        others = self.client._spawn_event
        self.client._spawn_event = lambda xml: (self.on_stanza if xml.tag == "{jabber:client}message" else others)(xml)
        await self.connect()


class _OwnContainer:
    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()

    def register(self, agent: Agent) -> None:
        pass

    async def send(self, message: Message, behaviour: CyclicBehaviour) -> None:
        await behaviour.agent.transmit(message)


class MonotonicPeriodicBehaviour(PeriodicBehaviour):
    """Waits its period after each run. SPADE's goes by the wall clock, and stalls for an hour when summer time ends."""

    async def _run(self) -> None:
        await self.run()
        await asyncio.sleep(self.period.total_seconds())


class DirectMailbox(CyclicBehaviour):
    """`enqueue` and `receive` as SPADE's, which start a task for each message, and may swallow a cancellation."""

    async def enqueue(self, message: Message) -> None:
        self.queue.put_nowait(message)

    async def receive(self, timeout: float | None = None) -> Message | None:  # noqa: ASYNC109, as it is SPADE's signature
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout or 0):
                return await self.queue.get()
        return None


def metadata_of(message: Message) -> Mapping[str, str]:
    """All of a message's metadata. SPADE gives it only by key."""
    return message._metadata


@atexit.register
def _remove_upload_folder() -> None:
    """Importing SPADE makes a temporary folder for its built-in server. It is removed only if it is empty."""
    with suppress(OSError):
        Path(upload_server.TEMP_DIR).rmdir()
