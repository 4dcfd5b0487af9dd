"""A SPADE agent that sends every message through a real server, and stays connected."""

import asyncio
import secrets
from collections.abc import Coroutine
from contextlib import suppress
from time import monotonic
from typing import Any
from xml.etree.ElementTree import Element

from spade.message import Message

from ontology.acl import Performative
from ontology.errors import NotReady, WaymootError, report
from xmpp import connection
from xmpp.login import Login
from xmpp.messages import Reply, Undelivered, error_reply, is_chat, objection, ontology_of, performative_of
from xmpp.patches import PatchedAgent, metadata_of
from xmpp.stanzas import MAX_PARTS, Parts, decode, encode

RECONNECT_S = 0.5


class AclAgent(PatchedAgent):
    """Its behaviours send and receive as in any SPADE agent. Make it inside the event loop that it will run in."""

    reply_to_chat: str | None = None
    """A plain text for a person who writes to it from a chat app."""

    def __init__(self, login: Login) -> None:
        super().__init__(f"{login.jid}/{secrets.token_hex(4)}", login.password, login.port)
        self.traces.size = 0  # or SPADE keeps the last thousand messages
        self.login = login
        self.online = asyncio.Event()
        self.online_since = monotonic()
        self.lost: asyncio.Future[WaymootError] = self.loop.create_future()
        """Resolves when the server will not have this agent back."""
        self._parts = Parts(self.max_parts)
        self._tasks: set[asyncio.Task[Any]] = set()

    def admits(self, sender: str) -> bool:
        """Whether this sender is heard at all."""
        return True

    def max_parts(self, sender: str) -> int:
        """How many parts a message of this sender may have."""
        return MAX_PARTS

    async def start(self, auto_register: bool = False) -> None:
        try:
            await super().start(auto_register=auto_register)
        except BaseException:
            await self.stop()
            raise
        self.client.add_event_handler("disconnected", self._disconnected)
        self._go_online()

    async def stop(self) -> None:
        self.online.clear()
        await self._end_tasks(self._tasks)
        await super().stop()
        if self.client and self.client.is_connected():  # `setup` failed
            await self.client.disconnect()
        await self._end_tasks(self._tasks | self.writer_tasks())  # with whatever arrived meanwhile

    def submit(self, coro: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run a coroutine until it ends, or the agent stops."""
        task = asyncio.create_task(coro)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def transmit(self, message: Message) -> None:
        """Write to the socket at once, where slixmpp's queue would wait for the event loop.

        While the server is away, a message waits for it. A Reply is dropped instead, so that its conversation ends, and
        is not logged after its user was forgotten.
        """
        stanzas = encode(message)
        while not self.online.is_set():
            if isinstance(message, Reply):
                return
            await self.online.wait()
        self.client.send_raw("".join(stanzas))

    def on_stanza(self, stanza: Element) -> None:
        try:
            if stanza.get("type") == "error":
                self.dispatch(Undelivered("is not running", stanza.get("from", self.jid.domain), stanza.get("id")))
            elif (message := decode(stanza)).body or metadata_of(message):  # not a chat program's "is typing"
                self._receive(message)
        except Exception as error:  # or the connection would close
            report(error)

    def dispatch(self, msg: Message) -> list[asyncio.Task[Any]]:
        """If no behaviour's template matches, tell the sender. SPADE would only print the message, body and all."""
        if any(behaviour.match(msg) for behaviour in self.behaviours):
            return super().dispatch(msg)
        performative, ontology = performative_of(msg)[:100], ontology_of(msg)[:100]
        if performative == Performative.CANCEL:
            answer, why = Performative.FAILURE, "nothing can be cancelled once it has been asked"
        elif performative:
            answer, why = (
                Performative.NOT_UNDERSTOOD,
                f"{self.jid.bare} takes no {performative} in the ontology {ontology}",
            )
        else:
            answer, why = Performative.NOT_UNDERSTOOD, "this is no FIPA-ACL message: it has no performative"
        reply = objection(msg, answer, why)
        if reply and self.reply_to_chat and is_chat(msg):
            reply.body = self.reply_to_chat
        self._object(reply)
        return []

    async def connect(self) -> None:
        connection.configure(self.client, self.login)
        await connection.connect(self.client, self.login)

    async def _end_tasks(self, tasks: set[asyncio.Task[Any]]) -> None:
        """A SPADE behaviour stops waiting only if it is both cancelled and killed."""
        tasks = tasks - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        for behaviour in self.behaviours:
            behaviour.kill()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _receive(self, message: Message) -> None:
        try:
            if not self.admits(str(message.sender)):
                why = "this society has no such account; see `waymoot account add`"
                self._object(objection(message, Performative.REFUSE, why))
            elif whole := self._parts.add(message):
                self.dispatch(whole)
        except Exception as error:
            self._object(error_reply(message, error))

    def _object(self, reply: Message | None) -> None:
        if reply:
            self.submit(self.transmit(reply))

    def _go_online(self) -> None:
        if not self.client.is_connected():  # the server went away during `setup`
            self.submit(self._reconnect())
            return
        self.client.send_raw("<presence/>")
        self.online_since = monotonic()
        self.online.set()

    def _disconnected(self, _: Any) -> None:
        if self.online.is_set():
            self.online.clear()
            self.dispatch(Undelivered("was cut off when the XMPP server went away"))
            self.submit(self._reconnect())

    async def _reconnect(self) -> None:
        while self.is_alive():
            await asyncio.sleep(RECONNECT_S)
            try:
                with suppress(NotReady):
                    await connection.connect(self.client, self.login)
                    self._go_online()
                    return
            except WaymootError as error:
                self.lost.set_result(error)
                return
