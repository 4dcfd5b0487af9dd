"""Keeping a mirror of the store small."""

import asyncio

from agents.common import memory
from behaviours.periodic import Routine
from waymoot.store.mirror import Mirror


class Compact(Routine):
    """Compacts a mirror whenever that is due, in a thread of its own, while answers go on."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__(period=0.5)
        self.mirror = mirror

    async def tick(self) -> None:
        if self.mirror.is_compaction_due():
            await asyncio.to_thread(self.mirror.compact)
            await asyncio.to_thread(memory.release)
