"""Putting ratings and check-ins in the order in which they happened, as far as it can be known."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from waymoot.arrays import Floats, Indices
from waymoot.evidence.patch import ColumnOf

SAME_OUTING = np.timedelta64(6, "h")
"""Two check-ins of one user that are at most this far apart belong to one outing."""
SORTED = 0.25
"""From this value of `_agreement`, a file counts as sorted by place. Public data in time order has 0.04 to 0.14."""
FEWEST_ROWS, FEWEST_VISITS = 1000, 5


class Events(NamedTuple):
    """Ratings (`table` 0), and after them check-ins (`table` 1)."""

    user: Indices
    place: Indices
    time: NDArray[np.datetime64]
    seq: Indices
    table: Indices
    rating: Floats
    visits: Indices

    @classmethod
    def of(cls, column: ColumnOf) -> Self:
        user, place, time, seq = (
            np.concatenate([column("ratings", name), column("checkins", name)])
            for name in ("user", "place", "time", "seq")
        )
        stars, counts = column("ratings", "rating"), column("checkins", "count")
        table = (np.arange(len(user)) >= len(stars)).astype(np.int8)
        rating, visits = np.append(stars, np.full(len(counts), np.nan)), np.append(np.zeros(len(stars), int), counts)
        return cls(user, place, time, seq, table, rating, visits)

    @property
    def arrival(self) -> Indices:
        """A key for each row that sorts them by table, and then by order of arrival."""
        return self.table.astype(np.int64) << 56 | self.seq


class Chronology:
    """Rows without a time come first, in their order of arrival.

    But if their file was evidently sorted by place, that order would teach a model to favour the end of the alphabet.
    Then each run of one user's rows is shuffled, or all of them if that is not enough.
    """

    def __init__(self, events: Events, user_ids: Sequence[str], place_ids: Sequence[str]) -> None:
        (untimed,) = np.isnat(events.time).nonzero()
        untimed = untimed[events.arrival[untimed].argsort()]
        user, place, shuffled = events.user[untimed], events.place[untimed], np.arange(len(untimed))
        self._shuffled, self._ranks = shuffled[:0], shuffled[:0]
        """The arrival keys of the rows that were shuffled, and each one's rank after that."""
        for runs in (np.diff(user, prepend=-1) != 0, np.zeros(len(untimed))):
            if _agreement(user[shuffled], place[shuffled]) < SORTED:
                break
            by_user, by_place = (pd.util.hash_array(np.array(ids, dtype=object)) for ids in (user_ids, place_ids))
            hashes = pd.util.hash_array(by_user[user[shuffled]] + 3 * by_place[place[shuffled]])
            shuffled = shuffled[np.lexsort((hashes, runs.cumsum()))]
            self._shuffled, self._ranks = events.arrival[untimed], shuffled.argsort()

    def order(self, events: Events) -> Indices:
        """The positions of some events, oldest first. Those written since the shuffle come after it."""
        keys = events.arrival
        if len(self._shuffled):
            found = self._shuffled.searchsorted(keys).clip(max=len(self._shuffled) - 1)
            keys = np.where(self._shuffled[found] == keys, self._ranks[found] - len(self._ranks), keys)
        return np.lexsort((keys, events.time.view(np.int64)))


def _agreement(user: Indices, place: Indices) -> float:
    """The correlation between how late a place comes among one user's rows, and how late among other users'."""
    common = np.bincount(place)[place] >= FEWEST_VISITS
    if common.sum() < FEWEST_ROWS:
        return 0
    lateness = (pd.Series(user).groupby(user).cumcount().to_numpy() + 0.5) / np.bincount(user)[user]
    place, lateness = place[common], lateness[common] - 0.5
    elsewhere = (np.bincount(place, lateness)[place] - lateness) / (np.bincount(place)[place] - 1)
    return float(lateness @ elsewhere / (np.linalg.norm(lateness) * np.linalg.norm(elsewhere) + 1e-12))
