"""ClusterAg knows what places are like."""

from agents.common.proposer import LearnModel, ProposePlaces, ProposerAgent, ReadStore
from behaviours.presence import Announce
from ontology.acl import CONTRACT_NET, Ontology
from waymoot.skills import ClustersSkill
from xmpp.messages import AclTemplate


class ClusterAg(ProposerAgent):
    """Proposes places like the user's own: by their kinds, or under `paper` by ICA and fuzzy c-means."""

    skill = ClustersSkill

    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(Announce(self.corag, self.status))
        self.add_behaviour(ProposePlaces(), AclTemplate(Ontology.RECOMMENDATION, *CONTRACT_NET))
        self.add_behaviour(LearnModel(), AclTemplate(Ontology.TUNING, "request"))
        self.add_behaviour(ReadStore(), AclTemplate(Ontology.SOCIETY, "request"))
