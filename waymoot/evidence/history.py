"""Where each user has been, in order, and how they liked it: ratings and check-ins as one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from waymoot.arrays import Floats, Indices, Mask, among, spans
from waymoot.evidence import Evidence, Patch, Patchable
from waymoot.evidence.chronology import events

LIKED = 3.5
DISLIKED = 2.5


def liking(stars: Floats) -> Floats:
    """0 up to 2.5 stars, so that a low rating is never evidence for a place, and 1 from 3.5."""
    return np.clip((stars - DISLIKED) / (LIKED - DISLIKED), 0, 1)


def likes_by_place(evidence: Evidence) -> Floats:
    """`History.fans`, for an agent that needs nothing else of the history and so is spared building it."""
    rated = evidence.ratings.copy()
    rated.data = liking(rated.data)
    liked = evidence.visits.sign() - evidence.ratings.sign() + rated
    return np.bincount(liked.indices, liked.data, len(evidence.places)).astype(float)


class Entries(NamedTuple):
    user: Indices
    place: Indices
    visits: Floats
    stars: Floats
    dated: Mask

    @classmethod
    def of(cls, happened: pd.DataFrame, places: int) -> "Entries":
        """From events, oldest first."""
        keys = happened["user"].to_numpy(np.int64) * places + happened["place"].to_numpy()
        pairs, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        timed = np.flatnonzero(happened["time"].notna())
        dated, first_dated = np.unique(pair[timed], return_index=True)
        first[dated] = timed[first_dated]  # a rating without a time does not make yesterday's visit the oldest
        user, place = np.divmod(pairs, max(places, 1))
        given, stars = happened["rating"].to_numpy(dtype=float), np.full(len(pairs), np.nan)
        stars[pair[~np.isnan(given)]] = given[~np.isnan(given)]
        visits = np.maximum(np.bincount(pair, happened["count"], len(pairs)), 1.0)  # a rating alone stands for one
        return cls(user, place, visits, stars, among(np.arange(len(pairs)), dated, len(pairs))).at(
            np.lexsort((first, user))
        )

    def marks(self) -> Iterator[tuple[Any, ...]]:
        return zip(self.user, self.place, self.dated, np.isnan(self.stars), strict=True)

    def at(self, chosen: Any) -> "Entries":
        return Entries._make(column[chosen] for column in self)


class History(Patchable):
    """One entry for each user and place: by user, and then in the order of first visits. Use `evidence.derive`."""

    def __init__(self, evidence: Evidence, entries: Entries | None = None) -> None:
        self._evidence = replace(evidence)  # a twin, as a cycle would keep old versions in memory
        self.shape = len(evidence.users), len(evidence.places)
        self._entries = entries or Entries.of(events(evidence), self.shape[1])
        self.user, self.place, self.visits, self.stars, _ = self._entries
        self.indptr: Indices = np.searchsorted(self.user, np.arange(self.shape[0] + 1))
        self.rated = ~np.isnan(self.stars)
        self.liking: Floats = np.where(self.rated, liking(self.stars), 1)
        """A bare check-in counts as liking."""

    def patched(self, evidence: Evidence, patch: Patch) -> "History":
        """Entries without a date keep their order, which may have come from the whole file, unless one has changed."""
        old = self._entries._replace(
            user=patch.users[self.user].astype(int), place=patch.places[self.place].astype(int)
        )
        stale, fresh = patch.stale[self.user], Entries.of(events(patch.fresh), len(evidence.places))
        was = {mark: rank for rank, mark in enumerate(old.at(stale).marks())}
        ranks = [
            len(was) if dated else was.get(mark, -1) for mark, dated in zip(fresh.marks(), fresh.dated, strict=True)
        ]
        if -1 in ranks:
            return History(evidence)
        fresh, kept = fresh.at(np.lexsort((np.array(ranks), fresh.user))), old.at(~stale)
        seats = kept.user.searchsorted(fresh.user)
        return History(evidence, Entries._make(np.insert(a, seats, b) for a, b in zip(kept, fresh, strict=True)))

    def entries_of(self, rows: pd.DataFrame) -> Indices:
        """The entry of each of some ratings or check-ins."""
        if rows.empty:
            return np.zeros(0, dtype=int)
        numbers = self.matrix(np.arange(len(self.user)))
        return numbers[rows["user"].to_numpy(), rows["place"].to_numpy()]

    @cached_property
    def events(self) -> pd.DataFrame:
        return events(self._evidence)

    @cached_property
    def entry_of_event(self) -> Indices:
        return self.entries_of(self.events)

    @cached_property
    def first_time(self) -> NDArray[np.datetime64]:
        """Of each entry; NaT if none of its rows has one."""
        return self.events["time"].groupby(self.entry_of_event).min().to_numpy()

    def of(self, user: int | None) -> slice:
        """A user's entries."""
        return slice(0, 0) if user is None else slice(self.indptr[user], self.indptr[user + 1])

    def visitors_of(self, places: Indices) -> tuple[Indices, Indices]:
        """The entries at some places, and which place each is of."""
        positions, which = spans(self.by_place.indptr, places)
        return self.by_place.data[positions], which

    @cached_property
    def sizes(self) -> Indices:
        return np.diff(self.indptr)

    @cached_property
    def age(self) -> Indices:
        """How many new places the user has been to since."""
        return self.indptr[self.user + 1] - 1 - np.arange(len(self.user))

    @cached_property
    def seen(self) -> csr_array:
        return self.matrix(np.ones(len(self.user)))

    @cached_property
    def by_place(self) -> csc_array:
        """For each place, its visitors (`indices`) and their entries (`data`)."""
        return self.matrix(np.arange(len(self.user))).tocsc()

    @cached_property
    def fans(self) -> Floats:
        """How many people liked each place."""
        return np.bincount(self.place, self.liking, self.shape[1]).astype(float)

    def matrix(self, values: Floats | Indices) -> csr_array:
        return csr_array((values, self.place, self.indptr), shape=self.shape, copy=True)
