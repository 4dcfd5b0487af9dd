"""Agents in the test's own event loop. Their messages cross a real Prosody all the same."""

import asyncio
import socket
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from unittest.mock import patch

import httpx
from slixmpp import ClientXMPP
from spade.agent import Agent
from spade.message import Message
from spade.xmpp_client import XMPPClient

from agents.client import Client
from agents.common.built_in import BUILT_IN_AGENTS, agent_class
from agents.common.enrolment import enrol
from agents.outside import agent_for
from behaviours.conversation import Conversation
from behaviours.initiator import is_awaited
from behaviours.listener import Listener
from behaviours.presence import Announce
from behaviours.request import RequestInitiator
from interfaces.web.gateway import Gateway
from ontology.accounts import Role
from ontology.acl import Performative
from tests.support.data import load
from tests.support.waiting import HTTP_OPTIONS, PATIENCE_S, eventually
from waymoot.store import accounts
from waymoot.store.database import Store
from waymoot.store.log import Log
from xmpp.agent import AclAgent
from xmpp.messages import Undelivered, read, reply_to


class Script(Listener):
    """Keeps what it hears, and replies with whatever `answer` returns: a performative and a body."""

    def __init__(self, answer=None, at_once=16):
        self.at_once = at_once
        super().__init__()
        self.answer = answer
        self.heard = []

    def match(self, message):
        return not isinstance(message, Undelivered) and not is_awaited(self.agent, message)

    async def handle(self, message):
        self.heard.append(acl := read(message))
        if self.answer and (answer := await self.answer(acl)):
            reply = reply_to(message, answer[0], [])
            reply.body = answer[1]
            await self.send(reply)

    async def say(self, to, body, performative="inform", **metadata):
        metadata = {name.replace("_", "-"): value for name, value in metadata.items()}
        await self.send(Message(to=str(to), body=body, metadata={"performative": performative, **metadata}))


class RawRequest(RequestInitiator):
    """Its body is any text, and its result is the reply as it came."""

    def question(self, to, performative, body, seconds):
        message = super().question(to, performative, [], seconds)
        message.body = body
        for name, value in self.metadata.items():
            message.set_metadata(name.replace("_", "-"), value)
        return message

    def outcomes(self, reply, *_):
        return read(reply)


class Stage:
    def __init__(self, society, stack):
        self.society = society
        self.home = society.home
        self.store = Store.open(self.home)
        self.log = Log.open(self.home)
        self.stack = stack

    def jid(self, name):
        return f"{name.lower()}@{self.home.settings.xmpp_domain}"

    def load(self, **texts):
        return load(self.store, **texts)

    def enrol(self, name, role, user=None):
        return enrol(self.home, self.store, name, Role(role), user)

    async def start(self, agent):
        await agent.start()
        self.stack.push_async_callback(agent.stop)
        await agent.client["xep_0199"].ping()  # by its reply, the server has seen the agent go online
        return agent

    async def client(self, name="operator"):
        return await self.start(Client(self.society.login(name)))

    async def scripted(self, name, answer=None, announce=False, at_once=16):
        agent = AclAgent(self.society.login(name))
        agent.script = Script(answer, at_once)
        agent.add_behaviour(agent.script)
        if announce:
            agent.add_behaviour(Announce(self.jid("CorAg")))
        return await self.start(agent)

    async def stock(self, name, behaviour, template=None):
        """An agent of SPADE's own class, with one behaviour. Only its way to the server differs from SPADE's."""
        login, policy = self.society.login(name), asyncio.get_event_loop_policy()
        agent = Agent(login.jid, login.password, login.port)
        asyncio.set_event_loop_policy(policy)  # SPADE has set its own, for every later test
        agent.container.unregister(agent.jid)  # so that its messages cross the server
        agent.set_loop(asyncio.get_running_loop())
        asyncio.set_event_loop(agent.loop)
        agent.add_behaviour(behaviour, template)
        with patch.object(
            XMPPClient, "connect", lambda client, host, port: ClientXMPP.connect(client, login.host, port)
        ):
            await agent.start(auto_register=False)
        self.stack.push_async_callback(_stop_stock, agent)
        await agent.client["xep_0199"].ping()
        return agent

    async def outsider(self, skill):
        self.enrol(skill.__name__, "proposer")
        return await self.start(agent_for(skill)(self.home))

    async def start_agents(self, *names, scripted=()):
        """CorAg and the named agents. The other built-in agents' accounts go, so that nobody is missing."""
        names = ["CorAg", *names]
        for name in set(BUILT_IN_AGENTS) - {*names, *scripted}:
            accounts.remove(self.store, accounts.find(self.store, self.jid(name)))
        self.agents = {name: await self.start(agent_class(name)(self.home)) for name in names}
        return await self.client()

    async def web(self, **settings):
        """Start the web server, and give an HTTP client with the operator's token."""
        home = replace(self.home, settings=self.home.settings.model_copy(update=settings))
        listener = self.stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.gateway = await self.start(Gateway(home, listener))
        return await self.http(self.home.token_file.read_text())

    async def http(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.AsyncClient(base_url=self.gateway.url, headers=headers, **HTTP_OPTIONS)
        return await self.stack.enter_async_context(client)

    async def present(self, client, name):
        async def seen():
            return any(agent.name == name and agent.ready for agent in (await client.roll()).agents)

        await eventually(seen)

    async def logged(self, conversation):
        return await eventually(lambda: self.log.since(0, conversation, whole=True))

    async def send(self, agent, to, content, performative=Performative.REQUEST, ontology="waymoot", **metadata):
        to = str(to.jid) if isinstance(to, AclAgent) else self.jid(to)
        request = RawRequest(Conversation(agent, ontology), to, performative, content, None, PATIENCE_S)
        request.metadata = metadata
        async with request:
            return await request.result


async def _stop_stock(agent):
    await agent.stop()
    for behaviour in agent.behaviours:
        behaviour.queue.put_nowait(None)  # a killed behaviour goes on waiting for a message


@asynccontextmanager
async def staged(society):
    async with AsyncExitStack() as stack:
        yield Stage(society, stack)
