"""What CorAg is made of, and its behaviours that look after the society: tuning, catching up and the roll."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, TypeVar

from spade.message import Message

from agents.common.attendance import Attendance
from agents.common.member import Member
from agents.common.service import Service
from agents.common.tuner import Tuner
from behaviours.contract_net import RejectLate
from behaviours.conversation import Conversation
from behaviours.listener import Listener
from behaviours.periodic import Routine
from behaviours.presence import Sighting
from ontology.accounts import CORAG, GUIDE, WEB, Account, Role, jid_of
from ontology.acl import Ontology
from ontology.engagement import Engagement
from ontology.errors import WaymootError
from ontology.negotiation import Ballot
from ontology.society import CATCH_UP_S, AgentStatus, Announcement, CatchUp, CaughtUp, Roll, RollCall, Site, Tune, Tuned
from waymoot.evidence import Evidence
from waymoot.evidence.biases import Biases
from waymoot.home import Home
from waymoot.store import accounts, engagement, generations
from waymoot.text.names import name_index
from waymoot.text.phrases import known_words

T = TypeVar("T")


class Coordinator(Member):
    def __init__(self, home: Home) -> None:
        super().__init__(home, CORAG)

    async def setup(self) -> None:
        await super().setup()
        self.attendance = Attendance(self)
        self.tuner = Tuner(self, self.attendance)

    def read_store(self) -> Evidence:
        evidence = super().read_store()
        evidence.derive(Biases)  # for the stars of an answer that RatAg misses
        evidence.statistic(name_index)
        _ = evidence.places.fame, known_words()
        return evidence

    async def evidence_at(self, version: int) -> Evidence:
        is_there = (self.mirror.version or 0) >= version
        return self.mirror.at(version) if is_there else await self.run_in_thread(self.mirror.at, version)

    async def for_each(self, work: Callable[..., T], items: Sequence[Any], *more: Iterable[Any]) -> list[T]:
        """`map`, off the event loop."""
        return await self.run_in_thread(list, map(work, items, *more))

    async def catch_up_with(self, talk: Conversation, replicas: Iterable[Sighting]) -> int:
        """Catch up with the store, have these replicas do so too, and give the version. A silent one is passed over."""
        now = CatchUp(version=self.store.version())
        asked = (self.attendance.request(talk, replica, now, CaughtUp, CATCH_UP_S) for replica in replicas)
        await asyncio.gather(self.catch_up(), *asked)
        return now.version

    async def all_replicas(self) -> list[Sighting]:
        """Every other replica that is present, of CorAg and of the proposers."""
        return [*self.roster.siblings(), *chain(*(await self.attendance.proposers()).values())]


class BringUpToDate(Service):
    """Answers once the replicas present have read the store, and the recommendations under way are in the log."""

    agent: Coordinator
    kind, roles, lengthy, is_logged = CatchUp, {Role.OPERATOR, Role.PROPOSER, Role.COORDINATOR}, True, True

    def __init__(self, recommend: Listener) -> None:
        super().__init__()
        self.recommend = recommend

    async def serve(self, talk: Conversation, sender: Account, requests: list[CatchUp]) -> list[CaughtUp]:
        replicas = await self._replicas_for(sender)
        version, _ = await asyncio.gather(self.agent.catch_up_with(talk, replicas), self.recommend.drain())
        return [CaughtUp(version=version)] * len(requests)

    async def _replicas_for(self, sender: Account) -> list[Sighting]:
        if sender.role == Role.COORDINATOR:  # the replica that asks sees to the others
            return []
        if sender.role == Role.PROPOSER:  # ContextAg, which forgets a user, waits only for those who write the log
            return [*self.agent.roster.siblings(), *self.agent.roster.present().get(sender.jid, ())]
        return await self.agent.all_replicas()


class CallRoll(Service):
    """Tells who is present, which version and generation are in use, and how many answers were acted on."""

    agent: Coordinator
    kind, roles = RollCall, {Role.OPERATOR, Role.GATEWAY}

    async def serve(self, talk: Conversation, sender: Account, queries: list[RollCall]) -> list[Roll]:
        agent = self.agent
        ready, replicas = not agent.tuner.first_tuning, 1 + len(agent.roster.siblings())
        own = Announcement.of(agent.status)
        agents = [AgentStatus(name=CORAG, ready=ready, pid=own.pid, since=own.since, replicas=replicas)]
        agents += [_status(name, seen) for name, seen in (await agent.attendance.proposers()).items()]
        present, guide = agent.roster.present(), agent.account_of(jid_of(GUIDE, agent.jid.domain))
        version, generation = agent.store.version(), generations.current(agent.store).number
        roll = Roll(
            agents=agents,
            web=self._web(),
            version=version,
            generation=generation,
            delegates=[_status(each.name, present.get(each.jid, [])) for each in accounts.delegates(agent.store)],
            guide=_status(GUIDE, present.get(guide.jid, [])) if guide and guide.role == Role.GATEWAY else None,
        )
        counts = await self._engagement() if any(query.engagement for query in queries) else None
        return [roll.model_copy(update={"engagement": counts}) if query.engagement else roll for query in queries]

    async def _engagement(self) -> Engagement | None:
        """None if the counts cannot be read. Who is present is worth telling even then."""
        with suppress(WaymootError):
            return await asyncio.to_thread(engagement.read, self.agent.log)
        return None

    def _web(self) -> Site | None:
        seen = self.agent.roster.present().get(jid_of(WEB, self.agent.jid.domain), [])
        sites = (Announcement.of(each.status) for each in reversed(seen))
        return next((Site(url=site.url, pid=site.pid, replicas=len(seen)) for site in sites if site.url), None)


def _status(name: str, seen: list[Sighting]) -> AgentStatus:
    said = Announcement.of(seen[-1].status if seen else "")
    return AgentStatus(name=name, ready=bool(seen), pid=said.pid, since=said.since, replicas=len(seen))


class RejectLateBallots(RejectLate):
    agent: Coordinator
    proposal = Ballot

    def match(self, message: Message) -> bool:
        account = super().match(message) and self.agent.account_of(str(message.sender))
        return bool(account and account.role == Role.PROPOSER)

    async def on_answered(self, talk: Conversation) -> None:
        await self.agent.write_log(talk)


class TuneOnRequest(Service):
    """Answers once the new generation is in use, and every replica present has caught up with it."""

    agent: Coordinator
    kind, roles, lengthy, is_logged = Tune, {Role.OPERATOR}, True, True

    async def serve(self, talk: Conversation, sender: Account, requests: list[Tune]) -> list[Tuned]:
        agent = self.agent
        tuned = await agent.tuner.tune(talk)
        await agent.catch_up_with(Conversation(agent, Ontology.SOCIETY), await agent.all_replicas())
        return [tuned] * len(requests)


class TuneWhenDue(Routine):
    agent: Coordinator

    async def tick(self) -> None:
        await self.agent.online.wait()
        await self.agent.tuner.tune_if_due()
