"""FrAg knows friendships."""

from agents.proposer import ProposerAgent
from waymoot.proposers.friends import Friends


class FrAg(ProposerAgent):
    """Proposes from people who share the user's friends, by Jaccard similarity (msrpra, equations 3 and 4)."""

    skill = Friends
