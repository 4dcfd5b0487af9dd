"""TrAg knows declared trust."""

from agents.proposer import ProposerAgent
from waymoot.skills import DeclaredTrust


class TrAg(ProposerAgent):
    """Proposes from the ratings of people whom the user trusts."""

    skill = DeclaredTrust
