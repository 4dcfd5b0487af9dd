"""The agent for a proposer of your own, as `waymoot agent FILE.py:Class` runs it."""

from agents.common.proposer import LearnModel, ProposePlaces, ProposerAgent, ReadStore
from behaviours.presence import Announce
from ontology.acl import CONTRACT_NET, Ontology
from waymoot.proposer import Proposer
from xmpp.messages import AclTemplate


class OutsideAg(ProposerAgent):
    """Proposes whatever its skill ranks."""

    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(Announce(self.corag, self.status))
        self.add_behaviour(ProposePlaces(), AclTemplate(Ontology.RECOMMENDATION, *CONTRACT_NET))
        self.add_behaviour(LearnModel(), AclTemplate(Ontology.TUNING, "request"))
        self.add_behaviour(ReadStore(), AclTemplate(Ontology.SOCIETY, "request"))


def agent_for(skill: type[Proposer]) -> type[OutsideAg]:
    """A class with the skill's name, which is also that of its account."""
    return type(skill.__name__, (OutsideAg,), {"skill": skill})
