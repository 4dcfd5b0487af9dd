"""Keeping an agent small."""

import asyncio
from collections.abc import Awaitable, Callable

from agents.common import memory
from behaviours.periodic import Routine
from waymoot.store.mirror import Mirror


class Compact(Routine):
    """Compacts a mirror whenever that is due, in a thread of its own, while answers go on."""

    def __init__(self, mirror: Mirror, then: Callable[[], Awaitable[object]] | None = None) -> None:
        super().__init__(period=0.5)
        self.mirror = mirror
        self.then = then

    async def tick(self) -> None:
        if self.mirror.is_compaction_due():
            await asyncio.to_thread(self.mirror.compact)
            if self.then:
                await self.then()


class ReleaseMemory(Routine):
    def __init__(self) -> None:
        super().__init__(period=2)

    async def tick(self) -> None:
        await asyncio.to_thread(memory.release)
