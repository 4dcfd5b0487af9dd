"""The scales of the vote: how many points each rank on each ballot earns."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ontology.recommendation import MAX_K, Request
from waymoot.proposer import Model
from waymoot.tuning.segments import Segment
from waymoot.vote.weights import weight_of

RANKS = np.arange(1, MAX_K + 1)
CURVE = np.log((MAX_K + 1) / RANKS) / np.log(MAX_K + 1)
"""The share of its voter's weight that each rank r earns: log(101 / r) / log(101)."""
POINTS = 1000


def paper_scales(weights: Mapping[str, float], k: int) -> dict[str, list[int]]:
    """With lists cut at k, rank r earns k - r points, times the voter's weight. That is 1, unless a request sets it.

    If a weight has a fraction, all points are in thousandths, and so stay whole numbers.
    """
    unit = 1 if all(weight == int(weight) for weight in weights.values()) else POINTS
    return {voter: [round(unit * weight) * (k - rank) for rank in range(1, k + 1)] for voter, weight in weights.items()}


def tuned_scales(voters: Iterable[str], segment: Segment, model: Model) -> dict[str, list[int]]:
    """By the weights that were learned."""
    return curved_scales({voter: weight_of(voter, segment, model) for voter in voters})


def curved_scales(weights: Mapping[str, float]) -> dict[str, list[int]]:
    """Rank r earns ceil(POINTS * the voter's share of all weights * CURVE[r]).

    So the first places of these voters add up to about 1000.
    """
    values = np.array(list(weights.values()), dtype=float)
    points = np.ceil(POINTS * np.outer(values / values.sum(), CURVE) - 1e-6).astype(int).tolist()
    return dict(zip(weights, points, strict=True))


def weights_in(request: Request, scales: Mapping[str, Sequence[int]]) -> dict[str, float]:
    """What each ballot counts for under any rule: as the request says, or else as its scale shows."""
    if request.weights:
        return {voter: request.weight_of(voter) for voter in scales}
    return {voter: 1 if request.method == "paper" else scale[0] / POINTS for voter, scale in scales.items()}
