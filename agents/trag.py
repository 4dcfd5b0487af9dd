"""TrAg knows declared trust."""

from agents.common.proposer import LearnModel, ProposePlaces, ProposerAgent, ReadStore
from behaviours.presence import Announce
from ontology.acl import CONTRACT_NET, Ontology
from waymoot.skills import TrustSkill
from xmpp.messages import AclTemplate


class TrAg(ProposerAgent):
    """Proposes from the ratings of people whom the user trusts."""

    skill = TrustSkill

    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(Announce(self.corag, self.status))
        self.add_behaviour(ProposePlaces(), AclTemplate(Ontology.RECOMMENDATION, *CONTRACT_NET))
        self.add_behaviour(LearnModel(), AclTemplate(Ontology.TUNING, "request"))
        self.add_behaviour(ReadStore(), AclTemplate(Ontology.SOCIETY, "request"))
