"""How every tuned proposer works: it shortlists places, measures signals of each, and adds them up by weights."""

import logging
from abc import abstractmethod
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Floats, Indices, Mask, best
from waymoot.evidence import Evidence
from waymoot.evidence.common_sense import COMMON_SENSE
from waymoot.evidence.kind_hours import learn_kind_hours
from waymoot.evidence.leanings import LEANINGS
from waymoot.evidence.lifts import WORDS, learn_lifts
from waymoot.proposer import Abstain, Model, Proposer, Query, Scores
from waymoot.tuned import named_weights
from waymoot.tuned.remarks import remarks
from waymoot.tuning import softmax
from waymoot.tuning.replay import Replay
from waymoot.tuning.segments import Segment, segment_of

SHORTLIST = 150
CONTEXT = (*(f"lift {column}" for column in WORDS), *COMMON_SENSE)
"""Signals that every Blend has: log ratios by which the situation changes the chance of a visit. Their weight is 1."""
OF_THE_HOUR = ("lift daytime", "suits the hour")
"""Two estimates of one thing. Where both are learned from the same check-ins, each counts half."""
DISLIKES = "disliked by ties"
"""Another that every Blend has: minus the share of the asker's friends and trusted people who disliked the place."""
FIRM = (DISLIKES, *LEANINGS)
"""Their weight is at least 1. The replay would learn less, since people also go to places that they will dislike."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Signals:
    """A shortlist of places, and what was measured of them."""

    places: Indices
    values: Mapping[str, Floats]
    """By name, a value for each place. A signal that the data cannot give is left out."""
    personal: bool = True


def shortlist(query: Query, support: Floats) -> Indices:
    """The SHORTLIST eligible places with the most support, given the situation and the asker's leanings.

    `support` is over the request's area, or over every place. Places with none, and disliked places, are left out.
    """
    area, catalogue = query.area, query.evidence.places
    support = support if len(support) == len(area) else area.pick(support)
    (slots,) = ((support > 0) & area.pick(query.choices.may_pass)).nonzero()
    places, support = area.places(slots), support[slots]
    logs = (*query.lifts.logs(places).values(), *query.leanings.signals(places).values())
    support = support * np.exp(sum(logs, query.common_sense.hopes(places)))
    order, scores, count = catalogue.order(places), support * (1e3 / support.max(initial=1e-12)), 2 * SHORTLIST
    while True:  # the costly filters are applied to the best, and to more only if too few pass
        top = places[best(order, scores, count)]
        top = top[query.choices.pass_filters(top) & ~query.dislikes.ruled_out(top)]
        if len(top) >= SHORTLIST or count >= len(places):
            return top[:SHORTLIST]
        count *= 8


def relative(name: str, support: Floats) -> dict[str, Floats]:
    """Two signals, `name` and `log name`: support as a share of the list's best, and log(share + 0.02).

    With both, the learned weights can make the effect of support convex or concave.
    """
    share = np.maximum(support, 0) / max(support.max(initial=0), 1e-12)
    return {name: share, f"log {name}": np.log(share + 0.02)}


def weighted(kinds: Collection[str], unweighted: Collection[str]) -> set[str]:
    """Those kinds of support of which either `relative` signal has a weight; or all, if none has."""
    return {kind for kind in kinds if kind not in unweighted or f"log {kind}" not in unweighted} or set(kinds)


class Blend(Proposer):
    """Ranks by  score(place) = sum over signals s of weight_s * value_s(place),  with weights for each segment."""

    WEIGHTS: ClassVar[Mapping[str, float]]
    """Every signal, in any order, with the weight that serves until there is enough data to learn one."""
    POSITIONED: ClassVar[Mapping[str, float]] = {}
    """Other built-in weights, for a request with a position."""
    EITHER_WAY: ClassVar[frozenset[str]] = frozenset()
    """The signals whose weight may be learned as negative. The others' stay at zero or above."""
    READS_CHECKINS: ClassVar[bool] = True
    """Whether its context lifts are learned from check-ins as well as ratings."""

    @abstractmethod
    def signals(self, query: Query) -> Signals:
        """Shortlist places and measure them, or raise Abstain. Each signal needs its line in WEIGHTS."""

    def rank(self, query: Query) -> Scores:
        signals, segment = self.signals(query), segment_of(query.evidence, query.request)
        weights = named_weights.from_model(query.model, _weights_key(segment), self._built_in(segment))
        values = self._table(query, signals, weights) @ np.array(list(weights.values()), dtype=float)
        return Scores(signals.places, values, personal=signals.personal)

    def unweighted(self, query: Query) -> set[str]:
        """The signals whose weight was learned as zero for such a request, and which `signals` need not measure."""
        key = _weights_key(segment_of(query.evidence, query.request))
        weights = named_weights.from_model(query.model, key, dict.fromkeys(self._built_in(), 1.0))
        return {name for name, weight in weights.items() if weight == 0}

    def remark(self, query: Query, places: Indices) -> list[Reason | None]:
        return remarks(query, places)

    def fits(self, model: Model) -> bool:
        return all(named_weights.fits(model, _weights_key(segment), self._built_in()) for segment in Segment)

    def tune(self, evidence: Evidence, replay: Replay) -> tuple[Model, list[Scores | None]]:
        """Learn the weights for each segment from the replay. Of its cases, only moves have a situation."""
        built_in, trial = self._built_in(), self.learn(replay.evidence)
        trial |= self._habits(replay.earlier) if replay.moves else {}
        measured: dict[int, tuple[Indices, Floats]] = {}
        lists: dict[Segment, list[tuple[Floats, Mask]]] = {}
        for number, case in enumerate(replay.cases):
            with suppress(Abstain):
                query = Query(case.evidence, case.request, case.situation, trial)
                signals = self.signals(query)
                table: Floats = self._table(query, signals, built_in).astype(np.float32)
                measured[number] = signals.places, table
                lists.setdefault(case.segment, []).append((table, np.isin(signals.places, case.truth)))

        priors = {segment: np.array(list(self._built_in(segment).values()), dtype=float) for segment in lists}
        bounds = np.array(list(map(self._lowest, built_in)))
        weights = {segment: softmax.fit(tables, priors[segment], bounds) for segment, tables in lists.items()}

        scores: list[Scores | None] = [None] * len(replay.cases)
        for number, (places, table) in measured.items():
            scores[number] = Scores(places, table @ weights[replay.cases[number].segment])
        model = self.learn(evidence) | self._habits(evidence)
        for segment, learned in weights.items():
            model |= named_weights.to_model(_weights_key(segment), built_in, learned)
        return model, scores

    def _habits(self, evidence: Evidence) -> Model:
        """What people's visits show of the situations that places suit."""
        return learn_lifts(evidence, self.READS_CHECKINS) | (learn_kind_hours(evidence) if self.READS_CHECKINS else {})

    def _built_in(self, segment: Segment = Segment.REGULAR) -> dict[str, float]:
        others = self.POSITIONED if segment in (Segment.KNOWN_POSITIONED, Segment.NEW_POSITIONED) else {}
        return {**self.WEIGHTS, **dict.fromkeys((*CONTEXT, *FIRM), 1.0), **others}

    def _lowest(self, signal: str) -> float:
        """The lower bound on a learned weight."""
        return 1 if signal in FIRM else -np.inf if signal in self.EITHER_WAY else 0

    def _table(self, query: Query, signals: Signals, names: Collection[str]) -> Floats:
        """A row for each place, and a column for each name. A signal that was left out is zero."""
        absent = np.zeros(len(signals.places))
        lifts = {f"lift {column}": lift for column, lift in query.lifts.logs(signals.places).items()}
        values = {**signals.values, **lifts, DISLIKES: -query.dislikes.share(signals.places)}
        values |= query.common_sense.signals(signals.places) | query.leanings.signals(signals.places)
        if "lift daytime" in query.model and "kind hours" in query.model and "suits the hour" in values:
            values |= {name: values.get(name, absent) / 2 for name in OF_THE_HOUR}
        for name in values.keys() - names:
            _warn_once_of_unweighted(type(self).__name__, name)
        return np.array([values.get(name, absent) for name in names], dtype=float).T


def _weights_key(segment: Segment) -> str:
    return f"weights {segment}"


@cache
def _warn_once_of_unweighted(proposer: str, signal: str) -> None:
    log.warning('%s.signals() gives "%s", which is ignored: add it to %s.WEIGHTS', proposer, signal, proposer)
