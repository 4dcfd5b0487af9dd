"""When each place is visited: how much likelier it is in some weather, mood or time than otherwise.

By Bayes' rule P(place | user, word) is proportional to P(place | user) times the lift P(word | place) / P(word), so the
logarithm of a lift can be added to any score that is a logarithm of a chance.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from ontology.recommendation import Request, Situation
from ontology.vocabulary import Daytime, Mood, Season, Weather, Weekday
from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.history import History
from waymoot.evidence.privacy import CROWD_AND_ASKER
from waymoot.evidence.visits import clock_words, visits
from waymoot.world.clock import in_zone

WORDS: dict[str, list[str]] = {
    "weather": list(Weather),
    "mood": list(Mood),
    "daytime": list(Daytime),
    "weekday": list(Weekday),
    "season": list(Season),
}
OUTDOORS = {"sunny": 2.0, "rainy": 0.1, "stormy": 0.05, "snowy": 0.15, "cold": 0.6, "foggy": 0.6}
"""Common sense: the lift of an outdoor place, which counts for as much as SENSE visits."""
SENSE = 10
LEAST_PRIOR = 1.5
"""However strong the effects elsewhere, a lift is shrunk as if this many visits had shown none."""
NOBODY, ITS_KIND, ITS_OWN = range(3)
"""Whose visitors bear a lift out, in numbers that a reason may speak of."""


def learn_habits(evidence: Evidence, checkins: bool = True) -> dict[str, NDArray[Any]]:
    """For each column that anyone recorded, words by offered places: the log lift, and who bears it out."""
    history, offered = evidence.derive(History), np.flatnonzero(evidence.offered)
    model: dict[str, NDArray[Any]] = {}
    rows = visits(evidence).iloc[history.events.index].assign(entry=history.entry_of_event)
    rows = rows.assign(liking=history.liking[history.entry_of_event])
    rows = rows[(rows["liking"] > 0) & (checkins | rows["rating"].notna())]
    for column, words in WORDS.items():
        if len(told := rows[rows[column].notna()]):
            share = told["count"] / told.groupby("entry")["count"].transform("sum")  # a regular counts as one person
            word = pd.Index(words).get_indexer(pd.Index(told[column]))
            counted = WordCounts(told, word, (told["liking"] * share).to_numpy(float))
            lift, witness = _lifts(counted, column, evidence.places)
            model[f"lift {column}"], model[f"witness {column}"] = lift[:, offered], witness[:, offered]
    return model | {"habit places": evidence.places.named(offered)} if model else {}


@dataclass(frozen=True)
class WordCounts:
    rows: pd.DataFrame
    word: Indices
    weight: Floats

    def counts(self, shape: tuple[int, int]) -> Floats:
        """Words by places."""
        return csr_array((self.weight, (self.word, self.rows["place"])), shape=shape).toarray()

    def people(self, groups: csr_array, word: int | None = None) -> Floats:
        """How many went to a place of each group, in that situation or in any."""
        rows = self.rows if word is None else self.rows[self.word == word]
        shape = self.rows["user"].max() + 1, groups.shape[0]
        return (csr_array((np.ones(len(rows)), (rows["user"], rows["place"])), shape=shape) @ groups).count_nonzero(0)


def _lifts(counted: WordCounts, column: str, places: Catalogue) -> tuple[Floats, Indices]:
    """From broad groups to single places, each explains what the broader left: lift *= (seen + a) / (expected + a)."""
    words = WORDS[column]
    counts = counted.counts((len(words), len(places)))
    usual = counts.sum(axis=1, keepdims=True) / counts.sum()
    shelter = csr_array(np.column_stack([places.outdoor == 1, places.outdoor == 0]).astype(float))
    sense = np.array([(OUTDOORS.get(word, 1) if column == "weather" else 1, 1) for word in words])
    lift, witness = np.zeros(counts.shape), np.full(counts.shape, NOBODY, dtype=np.int8)
    for groups, whose in ((shelter, NOBODY), (places.kinds, ITS_KIND), (eye_array(len(places), format="csr"), ITS_OWN)):
        shares = usual * np.exp(lift)
        expected = shares / shares.sum(axis=0) * counts.sum(axis=0)
        crowded = counted.people(groups) >= CROWD_AND_ASKER
        seen, expected = counts @ groups * crowded, expected @ groups * crowded
        if groups is shelter:
            lift += np.log(_sheltered(seen, expected, sense)) @ groups.T
        elif np.isfinite(prior := _prior_visits(seen, expected)):
            lift += np.log((seen + prior) / (expected + prior)) @ groups.T
        agree = np.array([counted.people(groups, word) >= CROWD_AND_ASKER for word in range(len(words))])
        above = seen > usual * seen.sum(axis=0)
        witness[(agree & above) @ groups.T > 0] = whose
    return lift.astype(np.float32), witness


def _sheltered(seen: Floats, expected: Floats, sense: Floats) -> Floats:
    """Common sense gives way to the data. Where it has no view, a difference must be more than chance."""
    prior = np.where(sense != 1, SENSE, min(_prior_visits(seen, expected), 1e9))
    return (seen + prior * sense) / (expected + prior)


def _prior_visits(seen: Floats, expected: Floats) -> float:
    """Empirical Bayes: one over the variance of the true lifts, going by how far chi-squared exceeds chance."""
    cells = expected > 0
    freedom = cells.sum() - cells.any(axis=0).sum()
    excess = ((seen - expected)[cells] ** 2 / expected[cells]).sum() - freedom - np.sqrt(2 * freedom)
    return max(expected.sum() / excess, LEAST_PRIOR) if excess > 1e-9 else np.inf


@dataclass(frozen=True)
class Occasion:
    """How one request's situation bears on every place."""

    places: Catalogue
    request: Request
    situation: Situation
    model: dict[str, NDArray[Any]]

    @cached_property
    def words(self) -> dict[str, Indices | int]:
        """By column, the position of its word, or -1. Without `at`, each place that has a clock goes by it."""
        said = {column: getattr(self.situation, column) for column in WORDS}
        words: dict[str, Indices | int] = {column: WORDS[column].index(word) for column, word in said.items() if word}
        if (time := self.situation.local_time) and not self.request.at and "habit places" in self.model:
            clocks = pd.DatetimeIndex([in_zone(time, zone).replace(tzinfo=None) for zone in self.places.zones])
            clock, nowhere = 2 * self.places.zone + (self.places.lat < 0), np.isnan(self.places.lat)
            for column, told in clock_words(clocks.repeat(2), np.tile([1.0, -1], len(clocks))).items():
                own = pd.Index(WORDS[column]).get_indexer(pd.Index(told))[clock]
                words[column] = np.where(nowhere, words.get(column, -1), own)
        return words

    @cached_property
    def lifts(self) -> dict[str, Floats]:
        """By column, each place's log lift. Common sense serves for a place that no tuning has seen."""
        weather = self.situation.weather
        sense = np.log(OUTDOORS[weather]) * (self.places.outdoor == 1) if weather in OUTDOORS else 0.0
        return {column: self._learned("lift", column, sense if column == "weather" else 0.0) for column in self.words}

    @cached_property
    def odds(self) -> Floats | float:
        """All lifts together."""
        return np.exp(sum(self.lifts.values()))

    def witnesses(self, column: str) -> Indices:
        return self._learned("witness", column, NOBODY)

    def _learned(self, name: str, column: str, otherwise: Any) -> Any:
        if f"{name} {column}" not in self.model:
            return np.broadcast_to(otherwise, len(self.places))
        rows, word = self.places.align(self.model["habit places"]).rows, self.words[column]
        return np.where((rows >= 0) & (word >= 0), self.model[f"{name} {column}"][word, rows], otherwise)
