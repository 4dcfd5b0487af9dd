"""The tuning conversation, in which each proposer learns a model and CorAg learns what their ballots weigh."""

import asyncio
import random
from time import monotonic

from agents.common import learner
from agents.common.attendance import Attendance
from agents.common.lease import Lease
from agents.common.member import Member
from behaviours.conversation import Conversation
from ontology.accounts import CORAG
from ontology.acl import Ontology
from ontology.content import Problem, Refusal
from ontology.society import LEARN_S, Learn, Learned, Tuned
from waymoot.store import generations

GATHERING_S = 30
"""How long after its start CorAg waits for everyone, before it tunes those who came."""


class Tuner:
    def __init__(self, agent: Member, attendance: Attendance) -> None:
        self.agent = agent
        self.store = agent.store
        self.attendance = attendance
        self.first_tuning = generations.current(self.store).number == 0 and self.store.version() > 0
        """True until the data that it started with has been learned. CorAg answers meanwhile, but is not ready."""
        self._started = monotonic()
        self._lease = Lease(agent)
        self._latest: Tuned | None = None

    async def tune(self, talk: Conversation) -> Tuned:
        """Tune on the current data. A tuning that is under way will do, if it began on that data."""
        version, before = self.store.version(), self._latest
        async with self._lease.held():
            joined = self._latest if self._latest is not before else None
            return joined if joined and joined.version >= version else await self._tune(talk)

    async def tune_if_due(self) -> None:
        proposers = await self.attendance.proposers()
        if not all(proposers.values()) and monotonic() - self._started < GATHERING_S:
            return
        present, talk = [name for name in proposers if proposers[name]], Conversation(self.agent, Ontology.TUNING)
        if generations.is_due(self.store, present):
            async with self._lease.held():
                if generations.is_due(self.store, present):  # still, after whichever tuning this one waited for
                    await self._tune(talk)
        if talk.transcript:
            await self.agent.write_log(talk)
        self.first_tuning = self.first_tuning and generations.is_unfinished(self.store)

    async def _tune(self, talk: Conversation) -> Tuned:
        """Make a generation. Whether that works or fails, a pause follows, in proportion to the time that it took."""
        generation, began = await asyncio.to_thread(generations.begin, self.store), monotonic()
        try:
            tuned = await self._make(talk, generation)
        except Exception:  # not a stop, after which the next CorAg should tune at once
            await asyncio.to_thread(generations.rest_after, self.store, generation.number, monotonic() - began)
            raise
        await asyncio.to_thread(generations.rest_after, self.store, generation.number, monotonic() - began)
        return tuned

    async def _make(self, talk: Conversation, generation: generations.Generation) -> Tuned:
        """One agent learns at a time, which leaves the machine free to answer."""
        request = Learn(generation=generation.number, version=generation.version)
        proposers = await self.attendance.proposers()
        outcomes = {name: outcome for name in proposers if (outcome := await self._have_learn(talk, name, request))}
        learned = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Learned)}
        if any(report.ballots for report in learned.values()):
            await learner.weigh_voters(learned, generation.number, self.agent.home)
        else:
            await asyncio.to_thread(generations.save_model, self.store, CORAG, generation.number, {})
        await self._lease.renew()
        await asyncio.to_thread(generations.commit, self.store, generation.number, outcomes)
        self._latest = Tuned(
            generation=generation.number,
            version=generation.version,
            failed={name: outcome.gist() for name, outcome in outcomes.items() if name not in learned},
            missing=[name for name in proposers if name not in outcomes],
        )
        return self._latest

    async def _have_learn(self, talk: Conversation, name: str, request: Learn) -> Learned | Refusal | Problem | None:
        """Ask one replica of a proposer to learn for all. If it leaves, the next is asked."""
        replicas = (await self.attendance.proposers()).get(name, [])
        for replica in random.sample(replicas, len(replicas)):
            if outcome := await self.attendance.request(talk, replica, request, Learned, LEARN_S):
                return outcome
        return None
