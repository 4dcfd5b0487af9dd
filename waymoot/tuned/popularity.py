"""Signals of a place's popularity: how many people like it, how recently, and how well."""

from functools import cached_property

import numpy as np

from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.evidence.history import History

POPULARITY = {
    "likes": 0.3,
    "many likes": 0.0,
    "trend": 0.0,
    "share who liked": 0.5,
    "return visits": 0.0,
    "unvisited": 0.0,
}
PRIOR_VISITORS = 3


class Popularity:
    """The signals in POPULARITY. Use `evidence.derive`.

    `trend`, `share who liked` and `return visits` are log ratios to what is usual, shrunk by PRIOR_VISITORS.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.history = evidence.derive(History)

    def of(self, places: Indices) -> dict[str, Floats]:
        return {name: values[places] for name, values in self._signals.items()}

    @cached_property
    def _signals(self) -> dict[str, Floats]:
        history = self.history
        likes, count = history.likes, history.shape[1]
        visitors = np.bincount(history.place, minlength=count)
        late = np.exp(-5 * history.age / np.maximum(history.sizes[history.user], 5))
        returning = np.bincount(history.place, history.preference * (history.visits > 1), count)

        def shrunk(part: Floats | Indices, whole: Floats | Indices) -> Floats:
            if not part.any():
                return np.zeros(count)
            return np.log((part * whole.sum() / part.sum() + PRIOR_VISITORS) / (whole + PRIOR_VISITORS))

        return {
            "likes": np.log1p(likes),
            "many likes": np.log1p(likes / 10),
            "unvisited": (visitors == 0).astype(float),
            "trend": shrunk(np.bincount(history.place, history.preference * late, count), likes),
            "share who liked": shrunk(likes, visitors) if likes.any() else -np.log1p(visitors / PRIOR_VISITORS),
            "return visits": shrunk(returning, likes),
        }
