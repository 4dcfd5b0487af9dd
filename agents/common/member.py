"""What all agents of the society share: an account, the store, and the check on every sender."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from agents.common import memory
from agents.login import login_as
from behaviours.conversation import Conversation
from behaviours.presence import Announce, Roster
from behaviours.responder import Responder, Service
from ontology.accounts import CORAG, PERSONS_BYTES, Account, Role, jid_of
from ontology.acl import Acl, bare
from ontology.errors import WaymootError
from waymoot.evidence import Evidence
from waymoot.home import Home
from waymoot.proposer import Model
from waymoot.store import accounts, generations
from waymoot.store.database import Store
from waymoot.store.log import Log
from waymoot.store.mirror import Mirror
from xmpp.agent import AclAgent
from xmpp.behaviour import Routine
from xmpp.stanzas import PART_BYTES

T = TypeVar("T")


class Member(AclAgent):
    def __init__(self, home: Home, name: str) -> None:
        self.home = home
        self.store = Store.open(home)
        self.mirror = Mirror(self.store)
        self.log = Log.open(home)
        super().__init__(login_as(name, home))
        self.corag = jid_of(CORAG, self.jid.domain)
        account = self.account_of(self.login.jid)
        if account is None:
            raise WaymootError(f"{self.store.name} has no account {self.login.jid}; see `waymoot account list`")
        self.account = account
        self._loaded: tuple[int, Model] = (0, {})
        self._thinker, self._scribe = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._latest = self._settled = 0, 0
        """The store's version and generation: as last seen, and as last caught up with."""

    def account_of(self, jid: str) -> Account | None:
        return accounts.find(self.store, bare(jid))

    def admits(self, sender: str) -> bool:
        return self.account_of(sender) is not None

    def takes(self, acl: Acl) -> bool:
        return self.roster.is_own_share(acl)

    def allowance(self, sender: str) -> int:
        account = self.account_of(sender)
        return PERSONS_BYTES // PART_BYTES if account and account.role == Role.PERSON else super().allowance(sender)

    async def setup(self) -> None:
        self.roster = Roster(self)
        await self.catch_up()
        self.add_behaviour(Announce(self.login.jid))
        self.add_behaviour(Routine(0.5, self._keep_up))

    async def catch_up(self) -> int:
        """Read the store, and have what is on its way to the log arrive there. Gives the version."""
        await self.in_turn(int)
        generation, version = generations.current(self.store).number, (await self.think(self.read_store)).version
        self._settled = version, generation
        await self.think(memory.release)
        return version

    def read_store(self) -> Evidence:
        """Catch up, and derive what the next request would otherwise wait for."""
        evidence = self.mirror.latest()
        _ = evidence.places.hours, evidence.offered, evidence.visits, evidence.friends, evidence.trust
        return evidence

    async def _keep_up(self) -> None:
        """After writes or a tuning, once they have paused."""
        before, self._latest = self._latest, (self.store.version(), generations.current(self.store).number)
        if before == self._latest != self._settled:
            await self.catch_up()

    async def think(self, work: Callable[..., T], *arguments: object) -> T:
        """Off the event loop, and one thing at a time, so that a skill need not be thread-safe."""
        return await asyncio.wrap_future(self._thinker.submit(work, *arguments))

    def model(self, generation: int) -> Model:
        """This agent's model in that generation or a later one."""
        if generation > self._loaded[0]:
            self._loaded = generation, generations.load_model(self.store, self.account.name)
        return self._loaded[1]

    def offer(self, service: Service) -> Responder:
        responder = Responder(service, self.account_of)
        self.add_behaviour(responder)
        return responder

    async def write_log(self, talk: Conversation) -> None:
        await self.in_turn(self.log.append, talk.transcript, talk.minutes, self.account_of)

    async def in_turn(self, work: Callable[..., T], *arguments: object) -> T:
        """Writes and their log take turns, so a user's earlier writes are in the log by the time it is erased."""
        return await asyncio.wrap_future(self._scribe.submit(work, *arguments))
