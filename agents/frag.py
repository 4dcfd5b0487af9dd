"""FrAg knows friendships."""

from agents.common.proposer import ProposerAgent
from waymoot.skills import FriendsSkill


class FrAg(ProposerAgent):
    """Proposes from the user's friends, and from people who share them."""

    skill = FriendsSkill
