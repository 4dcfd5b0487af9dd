"""A SPADE agent that speaks FIPA-ACL through a real server, and stays connected."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from time import monotonic
from typing import Any
from xml.etree.ElementTree import Element

from slixmpp import ClientXMPP
from spade.agent import Agent

from ontology.acl import PROTOCOLS, Acl, Performative, bare
from ontology.content import NotUnderstood, Problem
from ontology.errors import NoReply, NotReady, WaymootError
from xmpp import connection
from xmpp.behaviour import Listener, report
from xmpp.login import Login
from xmpp.stanzas import MAX_PARTS, Parts, decode, encode, parameters_of

logging.getLogger("slixmpp").setLevel(logging.CRITICAL)  # its errors quote whole stanzas, or repeat ours

RECONNECT_S = 0.5


class AclAgent(Agent):
    def __init__(self, login: Login) -> None:
        """Call it inside the event loop that it will run in."""
        policy = asyncio.get_event_loop_policy()
        super().__init__(f"{login.jid}/{secrets.token_hex(4)}", login.password, login.port, verify_security=True)
        # SPADE's container lets agents of one process bypass XMPP, holds on to its first loop and sets a global policy.
        self.container.unregister(self.jid)
        asyncio.set_event_loop_policy(policy)
        self.loop = asyncio.get_running_loop()
        asyncio.set_event_loop(self.loop)
        self.traces.size = 0
        self.login = login
        self.online = asyncio.Event()
        self.online_since = monotonic()
        self.lost: asyncio.Future[WaymootError] = self.loop.create_future()
        """Resolves when the server will not have this agent back."""
        self._parts = Parts(self.allowance)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._awaited: dict[str | None, tuple[str, asyncio.Queue[Acl | str]]] = {}

    def admits(self, sender: str) -> bool:
        """Asked of every message and presence, before anything else."""
        return True

    def takes(self, acl: Acl) -> bool:
        """Whether a message that nobody here waits for is this replica's to handle."""
        return True

    def allowance(self, sender: str) -> int:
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
        """A behaviour swallows cancellation unless it is killed too."""
        self.online.clear()
        self._alive.clear()
        for behaviour in self.behaviours:
            behaviour.kill()
        tasks = set(self._tasks)
        if self.client:
            await self.client.disconnect(wait=1)
            tasks |= {self.client._run_out_filters} - {None}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def submit(self, coro: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(coro)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def post(self, acl: Acl) -> None:
        """Write to the socket now: SPADE's `send` only queues. While offline, the receiver's deadline tells it."""
        stanzas = encode(acl)
        if self.online.is_set():
            self.client.send_raw("".join(stanzas))

    def object_to(self, acl: Acl, performative: Performative, why: str) -> None:
        """Only a message that expects a reply gets one, so two agents never trade errors for ever."""
        if acl.performative in PROTOCOLS:
            self.post(acl.reply(performative, [Problem(error=why)]))

    async def exchange(self, acl: Acl, seconds: float, silence: float | None = None) -> Acl:
        """Send a message, and return the reply from the account that it went to.

        With `silence`, give up once that many seconds pass without an `agree`: a dead agent bounces nothing it took.
        """
        replies: asyncio.Queue[Acl | str] = asyncio.Queue()
        try:
            async with asyncio.timeout(seconds) as deadline:
                async with asyncio.timeout(silence):
                    await self.online.wait()
                self._awaited[acl.reply_with] = (bare(acl.receiver), replies)
                self.post(acl)
                reply: Acl | str | None = None
                while reply is None or (isinstance(reply, Acl) and reply.performative == Performative.AGREE):
                    async with asyncio.timeout(silence):
                        reply = await replies.get()
        except TimeoutError:
            reply = f"did not answer within {seconds:g} s" if deadline.expired() else f"was silent for {silence:g} s"
        finally:
            self._awaited.pop(acl.reply_with, None)
        if isinstance(reply, str):
            raise NoReply(f"{bare(acl.receiver)} {reply}; see `waymoot status`")
        return reply

    def announce(self, to: str, status: str) -> None:
        """Directed presence: it needs no roster, and the server withdraws it when this agent dies."""
        if self.online.is_set():
            self.client.send_presence(pto=to, pstatus=status)

    def watch_presence(self, seen: Callable[[str, str], None], gone: Callable[[str], None]) -> None:
        def available(presence: Any) -> None:
            if self.admits(str(presence["from"])):
                seen(str(presence["from"]), presence["status"])

        self.client.add_event_handler("presence_available", available)
        self.client.add_event_handler("presence_unavailable", lambda presence: gone(str(presence["from"])))

    def _received(self, xml: Element) -> None:
        """A message skips slixmpp's stanza objects and handlers, which take longer than all that is done with it."""
        if xml.tag != "{jabber:client}message":
            ClientXMPP._spawn_event(self.client, xml)
        elif xml.get("type") == "error":
            self._settle(xml.get("id"), xml.get("from", ""), "is not running")
        elif xml.find("{jabber:client}body") is not None:
            try:
                self._read(parameters_of(xml))
            except Exception as error:  # or the connection would close
                report(error)

    def _read(self, parameters: dict[str, str]) -> None:
        acl = None
        try:
            acl = decode(parameters)
            if not self.admits(acl.sender):
                self.object_to(acl, Performative.REFUSE, "this society has no such account; see `waymoot account add`")
            elif whole := self._parts.add(acl, parameters.get("x-part")):
                self._deliver(whole)
        except WaymootError as error:
            acl = acl or Acl(sender=parameters["sender"], receiver=str(self.jid), performative="request", content="")
            why = Performative.NOT_UNDERSTOOD if isinstance(error, NotUnderstood) else Performative.FAILURE
            self.object_to(acl, why, str(error))

    def _deliver(self, acl: Acl) -> None:
        if self._settle(acl.in_reply_to, acl.sender, acl) or not self.takes(acl):
            return
        for behaviour in self.behaviours:
            if isinstance(behaviour, Listener) and behaviour.wants(acl):
                behaviour.take(acl)
                return
        raise NotUnderstood(f"{self.jid.bare} takes no {acl.performative} in the ontology {acl.ontology}")

    def _settle(self, token: str | None, sender: str, reply: Acl | str) -> bool:
        asked, replies = self._awaited.get(token, (None, None))
        if replies is None or asked != bare(sender):
            return False
        replies.put_nowait(reply)
        return True

    async def _async_connect(self) -> None:
        connection.configure(self.client, self.login)
        self.client._spawn_event = self._received
        await connection.connect(self.client, self.login)

    def _go_online(self) -> None:
        if self.client.transport is None:  # the server went away during `setup`
            self.submit(self._reconnect())
            return
        self.client.send_raw("<presence/>")
        self.online_since = monotonic()
        self.online.set()

    def _disconnected(self, _: Any) -> None:
        if not self.online.is_set():
            return
        self.online.clear()
        for token, (asked, _replies) in self._awaited.items():
            self._settle(token, asked, "was cut off when the XMPP server went away")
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
