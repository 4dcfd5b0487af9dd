"""TrAg knows declared trust."""

from agents.common.proposer import ProposerAgent
from waymoot.skills import TrustSkill


class TrAg(ProposerAgent):
    """Proposes from the ratings of people whom the user trusts."""

    skill = TrustSkill
