"""TrAg knows declared trust."""

from agents.proposer import ProposerAgent
from waymoot.proposers.trust import DeclaredTrust


class TrAg(ProposerAgent):
    """Proposes from the ratings of people whom the user trusts, weighted by degree (msrpra, equation 5)."""

    skill = DeclaredTrust
