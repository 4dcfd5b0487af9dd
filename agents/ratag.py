"""RatAg knows who liked what."""

from agents.common.proposer import COORDINATOR, ProposerAgent
from behaviours.responder import Service
from ontology.acl import Ontology, Performative
from ontology.negotiation import Prediction, StarsWanted
from waymoot.proposer import give_stars
from waymoot.skills import TasteSkill


class RatAg(ProposerAgent):
    """Proposes from people of similar taste, and predicts the stars of every place that wins."""

    skill = TasteSkill

    async def setup(self) -> None:
        await super().setup()
        self.offer(
            Service(Ontology.RECOMMENDATION, Performative.QUERY_REF, StarsWanted, COORDINATOR, self.each(self.rate))
        )

    def rate(self, wanted: StarsWanted) -> Prediction:
        return give_stars(self.proposer, self.query(wanted.call), wanted.places)
