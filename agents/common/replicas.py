"""How the replicas of one agent know of each other, and share the messages sent to their account."""

from hashlib import blake2s
from time import monotonic

from spade.message import Message

from behaviours import presence
from behaviours.presence import Roster, Sighting
from ontology.acl import bare
from xmpp.agent import AclAgent


class ReplicaRoster(Roster):
    """Each replica announces itself to its own account, and so to the others and to itself."""

    def __init__(self, agent: AclAgent) -> None:
        super().__init__(agent, agent.admits)
        self._own = str(agent.jid)
        self._echoed, self._had_siblings = monotonic(), False
        """When its own announcement last came back, and whether there were other replicas then."""

    def siblings(self) -> list[Sighting]:
        """The other replicas of this agent."""
        return [seen for seen in self.present().get(bare(self._own), ()) if seen.jid != self._own]

    def is_own_share(self, message: Message) -> bool:
        """A message to an account reaches all its replicas. Rendezvous hashing picks the one that handles it."""
        if str(message.to) == self._own:
            return True
        if self._had_siblings and monotonic() - self._echoed > presence.SILENT_S:
            return False  # it was frozen, and the others have taken whatever came before its next announcement
        key = f"{message.sender} {message.get_metadata('reply-with')} {(message.body or '')[:200]}"
        replicas = [self._own, *(seen.jid for seen in self.siblings())]
        return self._own == max(replicas, key=lambda jid: blake2s(f"{jid} {key}".encode()).digest())

    def on_seen(self, jid: str) -> None:
        if jid == self._own:
            self._echoed, self._had_siblings = monotonic(), bool(self.siblings())
        elif bare(jid) == bare(self._own):
            self._had_siblings = True
