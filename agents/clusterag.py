"""ClusterAg knows the features of places."""

from agents.common.proposer import ProposerAgent
from waymoot.skills import ClustersSkill


class ClusterAg(ProposerAgent):
    """Clusters places by ICA and fuzzy c-means when tuned, and proposes from the user's clusters."""

    skill = ClustersSkill
