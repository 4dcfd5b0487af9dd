"""The tuning conversation, which CorAg holds on request and whenever enough has changed."""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from time import monotonic

from agents.common.attendance import Attendance
from agents.common.member import Member
from behaviours.conversation import Conversation
from ontology.accounts import Account
from ontology.acl import Ontology
from ontology.content import Problem, Refusal
from ontology.errors import WaymootError
from ontology.society import LEARN_S, Learn, Learned, Tune, Tuned
from waymoot.store import generations
from waymoot.tuning.replay import Replay
from waymoot.vote.learning import learn_weights

GATHERING_S = 30
"""How long after its start CorAg waits for everyone, before it tunes those who came."""


class Tuner:
    def __init__(self, agent: Member, attendance: Attendance) -> None:
        self.agent = agent
        self.store = agent.store
        self.attendance = attendance
        self.first_tuning = generations.current(self.store).number == 0 and self.store.version() > 0
        """CorAg answers meanwhile, but does not call itself ready until the data it started with has been learned."""
        self._started = monotonic()
        self._turn = asyncio.Lock()
        self._latest: Tuned | None = None

    async def on_request(self, talk: Conversation, _sender: Account, requests: list[Tune]) -> list[Tuned]:
        """A tuning that is under way will do, if it began on the current data."""
        version, before = self.store.version(), self._latest
        async with self._turn, self._lease():
            joined = self._latest if self._latest is not before else None
            return [joined if joined and joined.version >= version else await self._tune(talk)] * len(requests)

    async def when_due(self) -> None:
        proposers = await self.attendance.proposers()
        if not all(proposers.values()) and monotonic() - self._started < GATHERING_S:
            return
        present, talk = [name for name in proposers if proposers[name]], Conversation(self.agent, Ontology.TUNING)
        if generations.is_due(self.store, present):
            async with self._turn, self._lease():
                if generations.is_due(self.store, present):  # still, after whichever tuning this one waited for
                    await self._tune(talk)
        if talk.transcript:
            await self.agent.write_log(talk)
        self.first_tuning = False

    async def _tune(self, talk: Conversation) -> Tuned:
        """One proposer learns at a time, which leaves the machine free to answer. Their ballots teach the vote."""
        generation = await asyncio.to_thread(generations.begin, self.store)
        lesson = Learn(generation=generation.number, version=generation.version)
        proposers = await self.attendance.proposers()
        # A twin, so that all that the replay derives goes when this is done.
        evidence = replace(await asyncio.to_thread(self.agent.mirror.at, generation.version))
        outcomes = {name: outcome for name in proposers if (outcome := await self._teach(talk, name, lesson))}
        learned = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Learned)}
        scales = await asyncio.to_thread(lambda: learn_weights(Replay(evidence), learned))
        await self._keep_lease()
        await asyncio.to_thread(generations.save_model, self.store, self.agent.account.name, generation.number, scales)
        await asyncio.to_thread(generations.commit, self.store, generation.number, outcomes)
        self._latest = Tuned(
            generation=generation.number,
            version=generation.version,
            failed={name: outcome.gist() for name, outcome in outcomes.items() if name not in learned},
            missing=[name for name in proposers if name not in outcomes],
        )
        return self._latest

    async def _teach(self, talk: Conversation, name: str, lesson: Learn) -> Learned | Refusal | Problem | None:
        """One replica learns for all. If it goes, the next does."""
        replicas = (await self.attendance.proposers()).get(name, [])
        for replica in random.sample(replicas, len(replicas)):
            await self._keep_lease()
            if outcome := await self.attendance.request(talk, replica, lesson, Learned, LEARN_S):
                return outcome
        return None

    @asynccontextmanager
    async def _lease(self) -> AsyncIterator[None]:
        async def renew() -> None:
            while True:
                await asyncio.sleep(generations.LEASE_S / 3)
                with suppress(WaymootError):  # the store may be back in time
                    await self._take_lease()

        while not await self._take_lease():
            await asyncio.sleep(0.5)
        renewing = self.agent.submit(renew())
        try:
            yield
        finally:
            renewing.cancel()
            await asyncio.to_thread(generations.release_lease, self.store, str(self.agent.jid))

    async def _take_lease(self) -> bool:
        return await asyncio.to_thread(generations.take_lease, self.store, str(self.agent.jid))

    async def _keep_lease(self) -> None:
        """It lapses while its holder is frozen."""
        if not await self._take_lease():
            raise WaymootError("another CorAg has taken over the tuning; run `waymoot tune` to wait for it")
