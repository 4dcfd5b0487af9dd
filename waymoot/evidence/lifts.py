"""Context lifts: how much likelier a visit to each place is in some weather, mood or time than otherwise.

A word is a value of a context column, such as `rainy` for `weather`. By Bayes' rule P(place | user, word) is
proportional to P(place | user) times the lift P(word | place) / P(word). So the logarithm of a lift can be added to any
score that is the logarithm of a probability.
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
from waymoot.evidence.privacy import CROWD_AND_ASKER
from waymoot.evidence.visits import visits
from waymoot.world.clock import DAYTIME_OF_HOUR, WEEKDAYS, in_zone, season_of

WORDS: dict[str, list[str]] = {
    "weather": list(Weather),
    "mood": list(Mood),
    "daytime": list(Daytime),
    "weekday": list(Weekday),
    "season": list(Season),
}
OUTDOORS = {"sunny": 2.0, "rainy": 0.1, "stormy": 0.05, "snowy": 0.15, "cold": 0.6, "foggy": 0.6}
"""The built-in lift of an outdoor place in each weather. It counts as OUTDOORS_VISITS visits, while data is thin."""
OUTDOORS_VISITS, OUTDOORS_UNTIL = 10, 50
LEAST_PRIOR = 1.5
"""However strong the effects elsewhere, a lift is shrunk as if this many visits had shown none."""
UNCONFIRMED, BY_CATEGORY, BY_PLACE = range(3)
"""Whether enough people show a lift for a reason to mention it: no, in the place's category, or at the place itself."""


def learn_lifts(evidence: Evidence, checkins: bool = True) -> dict[str, NDArray[Any]]:
    """A model of the lifts, for each column that anyone recorded.

    `lift COLUMN` holds the log lifts, and `witness COLUMN` how each is confirmed. Both are words by offered places,
    whose ids are in `habit places`. `recorded COLUMN` is how many visits had each word.
    """
    history, offered = evidence.history, np.flatnonzero(evidence.offered)
    model: dict[str, NDArray[Any]] = {}
    rows = visits(evidence).iloc[history.events.index].assign(entry=history.entry_of_event)
    rows = rows.assign(preference=history.preference[history.entry_of_event])
    rows = rows[(rows["preference"] > 0) & (checkins | rows["rating"].notna())]
    for column, words in WORDS.items():
        if len(recorded := rows[rows[column].notna()]):
            share = recorded["count"] / recorded.groupby("entry")["count"].transform(
                "sum"
            )  # a regular counts as one person
            word = pd.Index(words).get_indexer(pd.Index(recorded[column]))
            counted = WordCounts(recorded, word, (recorded["preference"] * share).to_numpy(float))
            lift, confirmed = _lifts(counted, column, evidence.places)
            model[f"lift {column}"], model[f"witness {column}"] = lift[:, offered], confirmed[:, offered]
            model[f"recorded {column}"] = np.bincount(word, counted.weight, len(words))
    return model | {"habit places": evidence.places.named(offered)} if model else {}


@dataclass(frozen=True)
class WordCounts:
    """The visits that have a word in one column, each with that word's number and a weight."""

    rows: pd.DataFrame
    word: Indices
    weight: Floats

    def counts(self, shape: tuple[int, int]) -> Floats:
        """Words by places: the summed weights."""
        return csr_array((self.weight, (self.word, self.rows["place"])), shape=shape).toarray()

    def people(self, groups: csr_array, word: int | None = None) -> Floats:
        """How many people went to a place of each group, with that word or with any."""
        rows = self.rows if word is None else self.rows[self.word == word]
        shape = self.rows["user"].max() + 1, groups.shape[0]
        return (csr_array((np.ones(len(rows)), (rows["user"], rows["place"])), shape=shape) @ groups).count_nonzero(0)


def _lifts(counted: WordCounts, column: str, places: Catalogue) -> tuple[Floats, Indices]:
    """The log lifts of one column, and how each is confirmed, as words by places.

    It goes from indoor or outdoor, to categories, to single places. Each level explains what the broader ones left:
    lift *= (seen + a) / (expected + a), with `a` from `prior_visits`.
    """
    words = WORDS[column]
    counts = counted.counts((len(words), len(places)))
    usual = counts.sum(axis=1, keepdims=True) / counts.sum()
    indoor_outdoor = csr_array(np.column_stack([places.outdoor == 1, places.outdoor == 0]).astype(float))
    built_in = np.array([(OUTDOORS.get(word, 1) if column == "weather" else 1, 1) for word in words])
    lift, confirmed = np.zeros(counts.shape), np.full(counts.shape, UNCONFIRMED, dtype=np.int8)
    for groups, level in (
        (indoor_outdoor, UNCONFIRMED),
        (places.kinds, BY_CATEGORY),
        (eye_array(len(places), format="csr"), BY_PLACE),
    ):
        shares = usual * np.exp(lift)
        expected = shares / shares.sum(axis=0) * counts.sum(axis=0)
        enough_people = counted.people(groups) >= CROWD_AND_ASKER
        seen, expected = counts @ groups * enough_people, expected @ groups * enough_people
        if groups is indoor_outdoor:
            lift += np.log(_indoor_outdoor_lifts(seen, expected, built_in)) @ groups.T
        elif np.isfinite(prior := prior_visits(seen, expected)):
            lift += np.log((seen + prior) / (expected + prior)) @ groups.T
        agree = np.array([counted.people(groups, word) >= CROWD_AND_ASKER for word in range(len(words))])
        above = seen > usual * seen.sum(axis=0)
        confirmed[(agree & above) @ groups.T > 0] = level
    return lift.astype(np.float32), confirmed


def _indoor_outdoor_lifts(seen: Floats, expected: Floats, built_in: Floats) -> Floats:
    """(seen + a * built_in) / (expected + a). A difference must exceed chance, unless a built-in lift still serves."""
    serves = (built_in != 1) & (expected < OUTDOORS_UNTIL)
    prior = np.where(serves, OUTDOORS_VISITS, min(prior_visits(seen, expected), 1e9))
    return (seen + prior * np.where(serves, built_in, 1)) / (expected + prior)


def prior_visits(seen: Floats, expected: Floats) -> float:
    """The `a` by which lifts are shrunk, or infinity if they differ no more than by chance.

    By empirical Bayes it is one over the variance of the true lifts: sum expected / (chi^2 - df - sqrt(2 df)).
    """
    cells = expected > 0
    freedom = cells.sum() - cells.any(axis=0).sum()
    excess = ((seen - expected)[cells] ** 2 / expected[cells]).sum() - freedom - np.sqrt(2 * freedom)
    return max(expected.sum() / excess, LEAST_PRIOR) if excess > 1e-9 else np.inf


@dataclass(frozen=True)
class ContextLifts:
    """The lifts in one request's situation."""

    places: Catalogue
    request: Request
    situation: Situation
    model: dict[str, NDArray[Any]]

    def words(self, places: Indices) -> dict[str, Indices | int]:
        """By column, the position in WORDS of the request's word.

        Without `at`, the words of time are an array with each place's own local word, or -1 if there is none.
        """
        words = dict(self._stated)
        if self._by_clock:
            lat = self.places.lat[places]
            clock = 2 * self.places.time_zones[1][places] + (lat < 0)
            for column, by_clock in self._by_clock.items():
                words[column] = np.where(np.isnan(lat), words.get(column, -1), by_clock[clock])
        return words

    def logs(self, places: Indices) -> dict[str, Floats]:
        """By column, the log lift of each of some places. OUTDOORS serves for a place that no tuning has seen."""
        weather = self.situation.weather
        built_in = np.log(OUTDOORS[weather]) * (self.places.outdoor[places] == 1) if weather in OUTDOORS else 0.0
        return {
            column: self._learned(f"lift {column}", word, places, built_in if column == "weather" else 0.0)
            for column, word in self.words(places).items()
        }

    def confirmations(self, places: Indices) -> dict[str, Indices]:
        """By column, for each of some places: UNCONFIRMED, BY_CATEGORY or BY_PLACE."""
        words = self.words(places)
        return {column: self._learned(f"witness {column}", word, places, UNCONFIRMED) for column, word in words.items()}

    @cached_property
    def _stated(self) -> dict[str, Indices | int]:
        stated = {column: getattr(self.situation, column) for column in WORDS}
        return {column: WORDS[column].index(word) for column, word in stated.items() if word}

    @cached_property
    def _by_clock(self) -> dict[str, Indices]:
        """For a request with a time and no position: the words in each time zone, north and then south."""
        if not (time := self.situation.local_time) or self.request.at or "habit places" not in self.model:
            return {}
        clocks = [in_zone(time, zone) for zone in self.places.time_zones[0]]
        words: dict[str, list[str]] = {
            "daytime": [DAYTIME_OF_HOUR[clock.hour] for clock in clocks for _ in range(2)],
            "weekday": [WEEKDAYS[clock.weekday()] for clock in clocks for _ in range(2)],
            "season": [season_of(clock.month, southern) for clock in clocks for southern in (False, True)],
        }
        return {column: np.array(list(map(WORDS[column].index, told)), dtype=int) for column, told in words.items()}

    def _learned(self, key: str, word: Indices | int, places: Indices, otherwise: Any) -> Any:
        if key not in self.model:
            return np.broadcast_to(otherwise, len(places))
        rows = self.places.align(self.model["habit places"]).rows[places]
        return np.where((rows >= 0) & (word >= 0), self.model[key][word, rows], otherwise)
