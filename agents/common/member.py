"""What all agents of the society have: an account, a mirror of the store, and a check on every sender."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from spade.message import Message

from agents.common.announcing import own_announcement
from agents.common.built_in import BUILT_IN_AGENTS
from agents.common.replicas import ReplicaRoster
from agents.common.upkeep import Compact, ReleaseMemory
from agents.login import login_as
from behaviours.conversation import Conversation
from behaviours.initiator import is_awaited
from behaviours.periodic import Routine
from behaviours.presence import Announce
from ontology.accounts import CLIENTS, CORAG, PERSONS_BYTES, Account, Role, jid_of, pointer_to_guide
from ontology.acl import bare
from ontology.errors import WaymootError
from waymoot.evidence import Evidence
from waymoot.home import Home
from waymoot.proposer import Model
from waymoot.store import accounts, generations
from waymoot.store.database import Store
from waymoot.store.log import Log
from waymoot.store.mirror import Mirror
from xmpp.agent import AclAgent
from xmpp.messages import Undelivered
from xmpp.stanzas import PART_BYTES

T = TypeVar("T")


class Member(AclAgent):
    def __init__(self, home: Home, name: str) -> None:
        self.home = home
        self.store = Store.open(home)
        self.mirror = Mirror(self.store, with_context=name not in BUILT_IN_AGENTS)
        self.log = Log.open(home)
        super().__init__(login_as(name, home))
        self.corag = jid_of(CORAG, self.jid.domain)
        self.reply_to_chat = pointer_to_guide(self.jid.domain)
        self.status = own_announcement().model_dump_json()
        account = self.account_of(self.login.jid)
        if account is None:
            raise WaymootError(f"{self.store.name} has no account {self.login.jid}; see `waymoot account list`")
        self.account = account
        self.caught_up = 0, 0
        """The store's version and generation at the last catching up."""
        self._model: tuple[int, Model] = (0, {})
        self._worker, self._writer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    async def setup(self) -> None:
        self.roster = ReplicaRoster(self)
        await self.catch_up()
        self.add_behaviour(Announce(self.login.jid, self.status))
        self.add_behaviour(KeepUp(period=0.5))
        self.add_behaviour(Compact(self.mirror, then=self.catch_up))
        self.add_behaviour(ReleaseMemory())

    def account_of(self, jid: str) -> Account | None:
        return accounts.find(self.store, bare(jid))

    def speaker(self, sender: str, on_behalf_of: str | None) -> Account | None:
        """The sender's account or, from a gateway alone, that of the client that it speaks for."""
        account = self.account_of(sender)
        if on_behalf_of is None:
            return account
        client = self.account_of(on_behalf_of)
        return client if account and account.role == Role.GATEWAY and client and client.role in CLIENTS else None

    def admits(self, sender: str) -> bool:
        return self.account_of(sender) is not None

    def max_parts(self, sender: str) -> int:
        account = self.account_of(sender)
        return PERSONS_BYTES // PART_BYTES if account and account.role == Role.PERSON else super().max_parts(sender)

    def dispatch(self, msg: Message) -> list[asyncio.Task[Any]]:
        """Leave out a message that another replica handles."""
        is_ours = isinstance(msg, Undelivered) or self.roster.is_own_share(msg) or is_awaited(self, msg)
        return super().dispatch(msg) if is_ours else []

    async def catch_up(self) -> int:
        """Finish the queued writes, read the store, and give its version.

        For a new generation it also compacts the mirror, so that after a tuning no statistic lags on any replica.
        """
        await self.run_write(lambda: None)
        generation = generations.current(self.store).number
        if generation != self.caught_up[1]:
            await self.run_in_thread(self.mirror.latest)
            await asyncio.to_thread(self.mirror.compact)
        evidence = await self.run_in_thread(self.read_store)
        self.caught_up = evidence.version, generation
        return evidence.version

    def read_store(self) -> Evidence:
        """Bring the mirror up to date, and work out what the next request would otherwise wait for."""
        evidence = self.mirror.latest()
        places = evidence.places
        _ = evidence.history, evidence.friendships, evidence.trust_ties, places.base.grid, places.axes
        _ = places.categories, places.hours, places.outdoor, places.base.columns
        return evidence

    def model(self, generation: int) -> Model:
        """This agent's model in that generation or a later one."""
        if generation > self._model[0]:
            self._model = generation, generations.load_model(self.store, self.account.name)
        return self._model[1]

    async def run_in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        """Compute off the event loop. There is one such thread, so a proposer need not be thread-safe."""
        return await asyncio.wrap_future(self._worker.submit(work, *arguments))

    async def run_write(self, work: Callable[..., T], *arguments: object) -> T:
        """Write to the store or the log, in order. So a user's earlier writes are in the log before it is erased."""
        return await asyncio.wrap_future(self._writer.submit(work, *arguments))

    async def write_log(self, talk: Conversation) -> None:
        await self.run_write(self.log.append, talk.transcript, talk.decisions, self.account_of)


class KeepUp(Routine):
    """Reads new writes unasked. After a period with no write or new generation, it catches up in full."""

    agent: Member
    _seen = 0, 0

    async def tick(self) -> None:
        store = self.agent.store
        before, self._seen = self._seen, (store.version(), generations.current(store).number)
        if before == self._seen != self.agent.caught_up:
            await self.agent.catch_up()
        elif self._seen[0] != self.agent.mirror.version:
            await self.agent.run_in_thread(self.agent.mirror.latest)
