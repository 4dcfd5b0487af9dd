"""Keeping a mirror of the store small."""

import asyncio
from collections.abc import Awaitable, Callable

from agents.common import memory
from behaviours.periodic import Routine
from waymoot.store.mirror import Mirror

IN_USE_S = 2
"""Answers that are under way may hold the old evidence for this long."""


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
            await asyncio.sleep(IN_USE_S)
            await asyncio.to_thread(memory.release)
