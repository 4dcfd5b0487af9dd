"""Signals of how a place stands with everyone: how many like it, how lately, and how well."""

from functools import cached_property

import numpy as np

from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.evidence.history import History

POPULARITY = {"fans": 0.3, "many fans": 0.0, "trend": 0.0, "approval": 0.5, "returns": 0.0, "untried": 0.0}
PRIOR_VISITORS = 3


class Popularity:
    def __init__(self, evidence: Evidence) -> None:
        self.history = evidence.derive(History)

    def of(self, places: Indices) -> dict[str, Floats]:
        return {name: values[places] for name, values in self._signals.items()}

    @cached_property
    def _signals(self) -> dict[str, Floats]:
        history = self.history
        fans, count = history.fans, history.shape[1]
        visitors = np.bincount(history.place, minlength=count)
        late = np.exp(-5 * history.age / np.maximum(history.sizes[history.user], 5))
        returning = np.bincount(history.place, history.liking * (history.visits > 1), count)

        def shrunk(part: Floats | Indices, whole: Floats | Indices) -> Floats:
            if not part.any():
                return np.zeros(count)
            return np.log((part * whole.sum() / part.sum() + PRIOR_VISITORS) / (whole + PRIOR_VISITORS))

        return {
            "fans": np.log1p(fans),
            "many fans": np.log1p(fans / 10),
            "untried": (visitors == 0).astype(float),
            "trend": shrunk(np.bincount(history.place, history.liking * late, count), fans),
            "approval": shrunk(fans, visitors) if fans.any() else -np.log1p(visitors / PRIOR_VISITORS),
            "returns": shrunk(returning, fans),
        }
