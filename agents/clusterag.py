"""ClusterAg knows the features of places."""

from agents.proposer import ProposerAgent
from waymoot.proposers.clusters import Clusters


class ClusterAg(ProposerAgent):
    """Clusters places by ICA and fuzzy c-means when tuned, and proposes from the user's favourite cluster (ica-fcm)."""

    skill = Clusters
