"""The scales of the vote: how many points each rank on each ballot earns."""

from collections.abc import Sequence

import numpy as np

from ontology.recommendation import MAX_K
from waymoot.proposer import Model
from waymoot.tuning.segments import Segment
from waymoot.vote.weights import weight_of

RANKS = np.arange(1, MAX_K + 1)
CURVE = np.log((MAX_K + 1) / RANKS) / np.log(MAX_K + 1)
"""The share of its voter's weight that each rank r earns: log(101 / r) / log(101)."""
POINTS = 1000


def paper_scales(voters: Sequence[str], k: int) -> dict[str, list[int]]:
    """With lists cut at k, rank r earns k - r points."""
    return {voter: list(range(k - 1, -1, -1)) for voter in voters}


def tuned_scales(voters: Sequence[str], segment: Segment, model: Model) -> dict[str, list[int]]:
    """Rank r earns ceil(POINTS * the voter's share of all weights * CURVE[r]).

    So the first places of these voters add up to about 1000.
    """
    weights = np.array([weight_of(voter, segment, model) for voter in voters], dtype=float)
    points = np.ceil(POINTS * np.outer(weights / weights.sum(), CURVE) - 1e-6).astype(int).tolist()
    return dict(zip(voters, points, strict=True))
