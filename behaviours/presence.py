"""Who is there: agents announce themselves, and a roster listens."""

import asyncio
import os
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import blake2s
from time import monotonic

from pydantic import ValidationError

from ontology.acl import Acl, bare
from ontology.society import Announcement
from xmpp.agent import AclAgent
from xmpp.behaviour import Routine

ANNOUNCE_S = 2
SILENT_S = 5


class Announce(Routine):
    def __init__(self, to: str, url: str | None = None) -> None:
        super().__init__(ANNOUNCE_S, self._announce)
        self.to = to
        self.status = Announcement(pid=os.getpid(), url=url).model_dump_json()

    async def _announce(self) -> None:
        self.agent.announce(self.to, self.status)


@dataclass(frozen=True)
class Sighting:
    jid: str
    pid: int | None
    url: str | None
    time: float


class Roster:
    def __init__(self, agent: AclAgent) -> None:
        self.agent = agent
        self._sightings: dict[str, Sighting] = {}
        self._echoed, self._had_company = monotonic(), False
        """When its own announcement last came back, and whether it had siblings then."""
        agent.watch_presence(self._seen, self._gone)

    def present(self) -> dict[str, list[Sighting]]:
        """The live replicas of each account, by its bare JID."""
        self._sightings = {jid: seen for jid, seen in self._sightings.items() if monotonic() - seen.time < SILENT_S}
        replicas: dict[str, list[Sighting]] = {}
        for jid, seen in self._sightings.items():
            replicas.setdefault(bare(jid), []).append(seen)
        return replicas

    def siblings(self) -> list[Sighting]:
        """The other replicas of this agent."""
        own = str(self.agent.jid)
        return [seen for seen in self.present().get(bare(own), ()) if seen.jid != own]

    def is_own_share(self, acl: Acl) -> bool:
        """A message to an account reaches all its replicas. Each draws the same lots, and the highest takes it."""
        own, mark = str(self.agent.jid), f"{acl.sender} {acl.reply_with} {acl.content[:200]}"
        if acl.receiver == own:
            return True
        if self._had_company and monotonic() - self._echoed > SILENT_S:
            return False  # it was frozen, and the others have taken whatever came before its next announcement
        replicas = [own, *(seen.jid for seen in self.siblings())]
        return own == max(replicas, key=lambda jid: blake2s(f"{jid} {mark}".encode()).digest())

    async def settle(self, expected: Collection[str]) -> None:
        """Just after connecting, silence means nothing yet: give the expected accounts their turn to announce."""
        while monotonic() - self.agent.online_since < ANNOUNCE_S + 1 and not self.present().keys() >= set(expected):
            await asyncio.sleep(0.05)

    async def departure(self, jid: str) -> None:
        """Return once that connection has closed or fallen silent."""
        while self.present() and jid in self._sightings:
            await asyncio.sleep(0.25)

    def _seen(self, jid: str, status: str) -> None:
        if jid == str(self.agent.jid):
            self._echoed, self._had_company = monotonic(), bool(self.siblings())
        elif bare(jid) == self.agent.login.jid:
            self._had_company = True
        try:
            told = Announcement.model_validate_json(status or "{}")
            self._sightings[jid] = Sighting(jid, told.pid, told.url, monotonic())
        except ValidationError:
            self._gone(jid)

    def _gone(self, jid: str) -> None:
        self._sightings.pop(jid, None)
