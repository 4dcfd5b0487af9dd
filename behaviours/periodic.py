"""Upkeep: work that is done again and again."""

import asyncio
from abc import abstractmethod

from spade.message import Message

from ontology.errors import report
from xmpp.patches import MonotonicPeriodicBehaviour

AFTER_FAILURE_S = 5


class Routine(MonotonicPeriodicBehaviour):
    """A periodic behaviour that logs an exception and goes on. A plain one would end."""

    @abstractmethod
    async def tick(self) -> None: ...

    async def run(self) -> None:
        try:
            await self.tick()
        except Exception as error:
            report(error)
            await asyncio.sleep(AFTER_FAILURE_S)

    def match(self, message: Message) -> bool:
        """Nothing, as it never reads its mailbox."""
        return False
