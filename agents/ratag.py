"""RatAg knows who liked what."""

from agents.common.proposer import COORDINATOR, LearnModel, ProposePlaces, ProposerAgent, ReadStore
from agents.common.service import Service
from behaviours.conversation import Conversation
from behaviours.presence import Announce
from ontology.accounts import Account
from ontology.acl import CONTRACT_NET, Ontology
from ontology.content import Content
from ontology.negotiation import Prediction, StarsWanted
from waymoot.proposer import give_stars
from waymoot.skills import TasteSkill
from xmpp.messages import AclTemplate


class RatAg(ProposerAgent):
    """Proposes from people of similar taste, and predicts the stars of every place that wins."""

    skill = TasteSkill

    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(Announce(self.corag, self.status))
        self.add_behaviour(ProposePlaces(), AclTemplate(Ontology.RECOMMENDATION, *CONTRACT_NET))
        self.add_behaviour(LearnModel(), AclTemplate(Ontology.TUNING, "request"))
        self.add_behaviour(ReadStore(), AclTemplate(Ontology.SOCIETY, "request"))
        self.add_behaviour(PredictStars(), AclTemplate(Ontology.RECOMMENDATION, "query-ref"))


class PredictStars(Service):
    agent: RatAg
    kind, roles = StarsWanted, COORDINATOR

    async def serve(self, talk: Conversation, sender: Account, queries: list[StarsWanted]) -> list[Content]:
        return await self.agent.decide_each(talk, self._stars, queries)

    def _stars(self, wanted: StarsWanted) -> Prediction:
        return give_stars(self.agent.proposer, self.agent.query(wanted.call), wanted.places)
