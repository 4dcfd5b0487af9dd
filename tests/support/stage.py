"""Agents in the test's own event loop. Their messages cross a real Prosody all the same."""

import socket
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

import httpx

from agents.client import Client
from agents.common.enrolment import enrol
from agents.common.proposer import ProposerAgent
from agents.common.society import FOUNDERS, founder
from behaviours.presence import Announce
from interfaces.web.gateway import Gateway
from ontology.accounts import Role
from ontology.acl import Acl, Performative
from tests.support.data import load
from tests.support.waiting import PATIENCE_S, eventually
from waymoot.store import accounts
from waymoot.store.database import Store
from waymoot.store.log import Log
from xmpp.agent import AclAgent
from xmpp.behaviour import Listener


class Script(Listener):
    """Keeps what it hears, and replies with whatever `answer` returns: a performative and a body."""

    def __init__(self, answer=None, at_once=16):
        super().__init__(at_once)
        self.answer = answer
        self.heard = []

    def wants(self, acl):
        return True

    async def handle(self, acl):
        self.heard.append(acl)
        if self.answer and (reply := await self.answer(acl)):
            self.agent.post(acl.reply(reply[0], []).model_copy(update={"content": reply[1]}))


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

    async def outsider(self, skill):
        self.enrol(skill.__name__, "proposer")
        return await self.start(ProposerAgent.around(skill)(self.home))

    async def founders(self, *names, scripted=()):
        """CorAg and the named agents. The other founders' accounts go, so that nobody is missing."""
        names = ["CorAg", *names]
        for name in set(FOUNDERS) - {*names, *scripted}:
            accounts.remove(self.store, accounts.find(self.store, self.jid(name)))
        self.agents = {name: await self.start(founder(name)(self.home)) for name in names}
        return await self.client()

    async def web(self, **settings):
        """Start the web server, and give an HTTP client with the operator's token."""
        home = replace(self.home, settings=self.home.settings.model_copy(update=settings))
        listener = self.stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.gateway = await self.start(Gateway(home, listener))
        return await self.http(self.home.token_file.read_text())

    async def http(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.AsyncClient(base_url=self.gateway.url, headers=headers, timeout=PATIENCE_S, trust_env=False)
        return await self.stack.enter_async_context(client)

    async def present(self, client, name):
        async def seen():
            return any(agent.name == name and agent.ready for agent in (await client.roll()).agents)

        await eventually(seen)

    async def logged(self, conversation):
        return await eventually(lambda: self.log.since(0, conversation, whole=True))

    async def send(self, agent, to, content, performative=Performative.REQUEST, **parameters):
        acl = Acl(
            sender=str(agent.jid), receiver=self.jid(to), performative=performative, content=content, **parameters
        )
        return await agent.exchange(acl, PATIENCE_S)


@asynccontextmanager
async def staged(society):
    async with AsyncExitStack() as stack:
        yield Stage(society, stack)
