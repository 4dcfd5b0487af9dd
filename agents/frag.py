"""FrAg knows friendships."""

from agents.common.proposer import LearnModel, ProposePlaces, ProposerAgent, ReadStore
from behaviours.presence import Announce
from ontology.acl import CONTRACT_NET, Ontology
from waymoot.skills import FriendsSkill
from xmpp.messages import AclTemplate


class FrAg(ProposerAgent):
    """Proposes from the user's friends, and from people who share them."""

    skill = FriendsSkill

    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(Announce(self.corag, self.status))
        self.add_behaviour(ProposePlaces(), AclTemplate(Ontology.RECOMMENDATION, *CONTRACT_NET))
        self.add_behaviour(LearnModel(), AclTemplate(Ontology.TUNING, "request"))
        self.add_behaviour(ReadStore(), AclTemplate(Ontology.SOCIETY, "request"))
