"""FrAg knows friendships."""

from agents.proposer import ProposerAgent
from waymoot.skills import Friends


class FrAg(ProposerAgent):
    """Proposes from the user's friends, and from people who share them."""

    skill = Friends
