"""Removes the last copies of deleted rows from the databases' files, without holding up other writes."""

import asyncio
from time import monotonic

from ontology.errors import WaymootError, report
from waymoot.store.database import Database
from waymoot.store.sqlite import Lingering
from xmpp.agent import AclAgent

PATIENCE_S = 25
"""Callers wait this long for a scrub. It is less than the grace of a removed account's connection in mod_evict.lua."""
MOST_WAITING = 8
"""How many callers may wait. It is half of the writes that ContextAg handles at once, so others still get a turn."""
RETRY_S = 2


class Scrubber:
    """Scrubs in the background, and tries again for as long as a read, such as a backup's, needs the old pages."""

    def __init__(self, agent: AclAgent, *databases: Database) -> None:
        self.agent = agent
        self.databases = databases
        self._due: set[Database] = set()
        self._task: asyncio.Task[None] | None = None
        self._deadline = 0.0
        self._waiting = 0
        self._failure: WaymootError | None = None

    def start(self) -> asyncio.Task[None]:
        """Start to scrub all that was deleted until now, and return at once."""
        self._due.update(self.databases)
        if self._task is None or self._task.done():
            self._task, self._deadline = self.agent.submit(self._run()), monotonic() + PATIENCE_S
        return self._task

    async def scrub(self) -> str | None:
        """Scrub, and wait for the end. If that takes too long, return the reason, while the scrub goes on."""
        task = self.start()
        self._waiting += 1
        try:
            await asyncio.wait([task], timeout=self._deadline - monotonic() if self._waiting <= MOST_WAITING else 0)
        finally:
            self._waiting -= 1
        if task.done():
            return task.result()
        return "they cannot be written just now" if self._failure else "a read, such as a backup, still uses them"

    async def _run(self) -> None:
        while self._due:
            for database in list(self._due):
                self._due.remove(database)  # first, since what is deleted meanwhile needs another round
                if not await self._try(database):
                    self._due.add(database)

    async def _try(self, database: Database) -> bool:
        self._failure = None
        try:
            await asyncio.to_thread(database.backend.scrub)
        except Lingering:
            return False
        except WaymootError as error:
            self._failure = error
            report(error)
            await asyncio.sleep(RETRY_S)
            return False
        return True
