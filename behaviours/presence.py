"""Who is there: agents announce themselves by directed presence, and a roster listens."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from slixmpp import Presence
from spade.agent import Agent

from behaviours.periodic import Routine
from ontology.acl import bare

ANNOUNCE_S = 2
SILENT_S = 5
"""An agent that has not announced itself for this long counts as gone."""


class Announce(Routine):
    """Directed presence needs no subscription, and the server withdraws it when this agent dies."""

    def __init__(self, to: str, status: str = "") -> None:
        super().__init__(ANNOUNCE_S)
        self.to = to
        self.status = status

    async def tick(self) -> None:
        if self.agent.client.is_connected():
            self.agent.client.send_presence(pto=self.to, pstatus=self.status)


@dataclass(frozen=True)
class Sighting:
    jid: str
    status: str
    time: float


class Roster:
    """The connections that have lately announced themselves to an agent. Make it in `setup`.

    SPADE's own contacts never expire, and leave out the agent's own account.
    """

    def __init__(self, agent: Agent, admits: Callable[[str], bool] = lambda _jid: True) -> None:
        self.agent = agent
        self._admits = admits
        self._sightings: dict[str, Sighting] = {}
        agent.client.add_event_handler("presence_available", self._on_available)
        agent.client.add_event_handler("presence_unavailable", self._on_unavailable)

    def present(self) -> dict[str, list[Sighting]]:
        """The live connections of each account, by its bare JID."""
        self._sightings = {jid: seen for jid, seen in self._sightings.items() if monotonic() - seen.time < SILENT_S}
        connections: dict[str, list[Sighting]] = {}
        for jid, seen in self._sightings.items():
            connections.setdefault(bare(jid), []).append(seen)
        return connections

    async def departure(self, jid: str) -> None:
        """Return once that connection has closed or fallen silent."""
        while self.present() and jid in self._sightings:
            await asyncio.sleep(0.25)

    def on_seen(self, jid: str) -> None:
        """Called at each announcement."""

    def _on_available(self, presence: Presence) -> None:
        if self._admits(jid := str(presence["from"])):
            self._sightings[jid] = Sighting(jid, presence["status"], monotonic())
            self.on_seen(jid)

    def _on_unavailable(self, presence: Presence) -> None:
        self._sightings.pop(str(presence["from"]), None)
