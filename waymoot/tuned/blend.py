"""How every tuned proposer works: it shortlists places, measures signals of each, and adds them up by weights."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Floats, Indices, Mask, best
from waymoot.evidence import Evidence
from waymoot.evidence.habits import WORDS, learn_habits
from waymoot.proposer import Abstain, Model, Proposer, Query, Scores
from waymoot.tuned.misgivings import Misgivings
from waymoot.tuned.remarks import remarks
from waymoot.tuning import softmax
from waymoot.tuning.replay import Replay
from waymoot.tuning.segments import segment_of

SHORTLIST = 150
LIFTS = {f"lift {column}": 1.0 for column in WORDS}
"""Signals that every proposer has. Bayes' rule gives each the weight 1."""
MISGIVINGS = 1.0
"""The least weight against what the asker's ties disliked. The replay would learn less, as people still go there."""


@dataclass(frozen=True)
class Signals:
    places: Indices
    values: Mapping[str, Floats]
    """By name, a value for each place. A signal that the data cannot give is left out."""
    personal: bool = True


def shortlist(query: Query, support: Floats) -> Indices:
    """The eligible places with the most support, given for every place. Zero is none, and misgivings rule some out."""
    (places,) = ((support > 0) & query.eligible & ~Misgivings(query).ruled_out()).nonzero()
    support = support * query.occasion.odds if query.occasion.lifts else support
    return places[best(places, support[places] * (1e3 / support.max(initial=1e-12)), SHORTLIST)]


def relative(name: str, support: Floats) -> dict[str, Floats]:
    """Support as a share of the list's best, plain and on a log scale, so that weights can bend it either way."""
    share = np.maximum(support, 0) / max(support.max(initial=0), 1e-12)
    return {name: share, f"log {name}": np.log(share + 0.02)}


class Blend(Proposer):
    WEIGHTS: ClassVar[Mapping[str, float]]
    """Every signal, with the weight that serves until there is enough data to learn one."""
    EITHER_WAY: ClassVar[frozenset[str]] = frozenset()
    """The signals that may count against a place. The others are support, and their weights stay at zero or above."""
    READS_CHECKINS: ClassVar[bool] = True

    @abstractmethod
    def signals(self, query: Query) -> Signals: ...

    def rank(self, query: Query) -> Scores:
        signals = self.signals(query)
        weights = query.model.get(f"weights {segment_of(query.evidence, query.request)}", self._built_in())
        return Scores(signals.places, self._table(query, signals) @ weights, personal=signals.personal)

    def remark(self, query: Query, places: Indices) -> list[Reason | None]:
        return remarks(query.occasion, places)

    def tune(self, evidence: Evidence, replay: Replay) -> tuple[Model, list[Scores | None]]:
        """Learn the weights for each segment from the replay, in which only moves have a situation."""
        trial = self.learn(replay.evidence)
        trial |= learn_habits(replay.earlier, self.READS_CHECKINS) if replay.moves else {}
        measured: dict[int, tuple[Signals, Floats]] = {}
        lists: dict[str, list[tuple[Floats, Mask]]] = {}
        for number, case in enumerate(replay.cases):
            with suppress(Abstain):
                query = Query(case.evidence, case.request, case.situation, trial)
                signals = self.signals(query)
                table: Floats = self._table(query, signals).astype(np.float32)
                measured[number] = replace(signals, values={}), table
                lists.setdefault(case.segment, []).append((table, np.isin(signals.places, case.truth)))
        lowest = np.array(
            [-np.inf if name in self.EITHER_WAY else 0 for name in (*self.WEIGHTS, *LIFTS)] + [MISGIVINGS]
        )
        weights = {name: softmax.fit(tables, self._built_in(), lowest) for name, tables in lists.items()}
        scores: list[Scores | None] = [None] * len(replay.cases)
        for number, (signals, table) in measured.items():
            scores[number] = Scores(signals.places, table @ weights[replay.cases[number].segment])
        learned = {f"weights {name}": values for name, values in weights.items()}
        return self.learn(evidence) | learn_habits(evidence, self.READS_CHECKINS) | learned, scores

    def _built_in(self) -> Floats:
        return np.array([*self.WEIGHTS.values(), *LIFTS.values(), MISGIVINGS], dtype=float)

    def _table(self, query: Query, signals: Signals) -> Floats:
        absent = np.zeros(len(signals.places))
        lifts = {f"lift {column}": lift[signals.places] for column, lift in query.occasion.lifts.items()}
        values = {**signals.values, **lifts}
        columns = [values.get(name, absent) for name in (*self.WEIGHTS, *LIFTS)]
        return np.array([*columns, -Misgivings(query).share(signals.places)], dtype=float).T
