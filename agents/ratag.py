"""RatAg knows who liked what."""

from agents.proposer import ProposerAgent
from waymoot.proposers.taste import Taste


class RatAg(ProposerAgent):
    """Proposes from people of similar taste, found by Pearson correlation (msrpra, equations 1 and 2)."""

    skill = Taste
