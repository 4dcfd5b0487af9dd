"""Signals of a place's popularity: how many people like it, how recently, and how well."""

import numpy as np

from waymoot.arrays import Floats, Indices, at_or_zero
from waymoot.evidence import Evidence

POPULARITY = {
    "likes": 0.3,
    "many likes": 0.0,
    "trend": 0.0,
    "share who liked": 0.5,
    "return visits": 0.0,
    "unvisited": 0.0,
}
PRIOR_VISITORS = 3


def popularity(evidence: Evidence, places: Indices) -> dict[str, Floats]:
    """The signals in POPULARITY."""
    likes = evidence.history.likes[places]
    return {
        "likes": np.log1p(likes),
        "many likes": np.log1p(likes / 10),
        "unvisited": (evidence.visitors[places] == 0).astype(float),
    } | {name: at_or_zero(values, places) for name, values in evidence.statistic(_ratios).items()}


def _ratios(evidence: Evidence) -> dict[str, Floats]:
    """For each place, three log ratios to what is usual, shrunk by PRIOR_VISITORS."""
    history = evidence.history
    likes, visitors, count = history.likes, evidence.visitors, history.shape[1]
    late = np.exp(-5 * history.age() / np.maximum(history.sizes[history.user], 5))
    returning = np.bincount(history.place, history.preference * (history.visits > 1), count)

    def shrunk(part: Floats | Indices, whole: Floats | Indices) -> Floats:
        if not part.any():
            return np.zeros(count)
        return np.log((part * whole.sum() / part.sum() + PRIOR_VISITORS) / (whole + PRIOR_VISITORS))

    return {
        "trend": shrunk(np.bincount(history.place, history.preference * late, count), likes),
        "share who liked": shrunk(likes, visitors) if likes.any() else -np.log1p(visitors / PRIOR_VISITORS),
        "return visits": shrunk(returning, likes),
    }
