"""The right to tune, which one replica of CorAg holds at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agents.common.member import Member
from ontology.errors import WaymootError
from waymoot.store import generations


class LeaseLost(WaymootError):
    def __init__(self) -> None:
        super().__init__("another CorAg has taken over the tuning; run `waymoot tune` to wait for it")


class Lease:
    """It is a row in the store, and lapses if its holder is dead or frozen for LEASE_S."""

    def __init__(self, agent: Member) -> None:
        self.agent = agent
        self._within_agent = asyncio.Lock()

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Wait for the lease, and keep renewing it. If it is lost, the block is cut short with LeaseLost."""
        async with self._within_agent:
            while not await self._take():
                await asyncio.sleep(0.5)
            try:
                async with asyncio.timeout(None) as cut_short:
                    renewing = self.agent.submit(self._renew_until_lost(cut_short))
                    yield
            except TimeoutError:
                if cut_short.expired():
                    raise LeaseLost from None
                raise
            finally:
                renewing.cancel()
                await asyncio.to_thread(generations.release_lease, self.agent.store, str(self.agent.jid))

    async def renew(self) -> None:
        if not await self._take():
            raise LeaseLost

    async def _renew_until_lost(self, cut_short: asyncio.Timeout) -> None:
        is_held = True
        while is_held:
            await asyncio.sleep(generations.LEASE_S / 3)
            with suppress(WaymootError):  # the store may be back in time
                is_held = await self._take()
        cut_short.reschedule(0)

    async def _take(self) -> bool:
        return await asyncio.to_thread(generations.take_lease, self.agent.store, str(self.agent.jid))
