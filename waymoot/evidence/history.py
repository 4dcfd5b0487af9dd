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


def preference(stars: Floats) -> Floats:
    """A rating as a weight from 0 to 1: 0 up to 2.5 stars, 1 from 3.5, and linear between.

    So a low rating is never evidence for a place.
    """
    return np.clip((stars - DISLIKED) / (LIKED - DISLIKED), 0, 1)


def likes_by_place(evidence: Evidence) -> Floats:
    """`History.likes`, for an agent that needs nothing else of the history and so is spared building it."""
    rated = evidence.ratings.copy()
    rated.data = preference(rated.data)
    liked = evidence.visits.sign() - evidence.ratings.sign() + rated
    return np.bincount(liked.indices, liked.data, len(evidence.places)).astype(float)


class Entries(NamedTuple):
    """The columns of a history. An entry sums up all of one user's rows for one place."""

    user: Indices
    place: Indices
    visits: Floats
    stars: Floats
    dated: Mask

    @classmethod
    def of(cls, events: pd.DataFrame, places: int) -> "Entries":
        """Sum up events, given oldest first. `places` is the number of places."""
        keys = events["user"].to_numpy(np.int64) * places + events["place"].to_numpy()
        pairs, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        timed = np.flatnonzero(events["time"].notna())
        dated, first_dated = np.unique(pair[timed], return_index=True)
        first[dated] = timed[first_dated]  # a rating without a time does not make yesterday's visit the oldest
        user, place = np.divmod(pairs, max(places, 1))
        given, stars = events["rating"].to_numpy(dtype=float), np.full(len(pairs), np.nan)
        stars[pair[~np.isnan(given)]] = given[~np.isnan(given)]
        visits = np.maximum(np.bincount(pair, events["count"], len(pairs)), 1.0)  # a rating alone stands for one
        return cls(user, place, visits, stars, among(np.arange(len(pairs)), dated, len(pairs))).at(
            np.lexsort((first, user))
        )

    def identities(self) -> Iterator[tuple[Any, ...]]:
        """For each entry, what must stay the same through a write for it to keep its position in the order."""
        return zip(self.user, self.place, self.dated, np.isnan(self.stars), strict=True)

    def at(self, chosen: Any) -> "Entries":
        return Entries._make(column[chosen] for column in self)


class History(Patchable):
    """One entry for each user and each place that they have been to. Use `evidence.derive`.

    Entries are sorted by user, and then by first visit. `user`, `place`, `visits`, `stars`, `rated` and `preference`
    are arrays with an item for each entry.
    """

    def __init__(self, evidence: Evidence, entries: Entries | None = None) -> None:
        self._evidence = replace(evidence)  # a copy without the caches, as a cycle would keep old versions in memory
        self.shape = len(evidence.users), len(evidence.places)
        self._entries = entries or Entries.of(events(evidence), self.shape[1])
        self.user, self.place, self.visits, self.stars, _ = self._entries
        self.indptr: Indices = np.searchsorted(self.user, np.arange(self.shape[0] + 1))
        self.rated = ~np.isnan(self.stars)
        self.preference: Floats = np.where(self.rated, preference(self.stars), 1)
        """How much the user liked the place, from 0 to 1. A check-in without a rating counts as 1."""

    def patched(self, evidence: Evidence, patch: Patch) -> "History":
        """The history after a write, with only the written users worked out again.

        Entries without a date keep their order, which may depend on the whole file. If one is new, all is built afresh.
        """
        old = self._entries._replace(
            user=patch.users[self.user].astype(int), place=patch.places[self.place].astype(int)
        )
        stale, fresh = patch.stale[self.user], Entries.of(events(patch.fresh), len(evidence.places))
        old_ranks = {identity: rank for rank, identity in enumerate(old.at(stale).identities())}
        ranks = [
            len(old_ranks) if dated else old_ranks.get(identity, -1)
            for identity, dated in zip(fresh.identities(), fresh.dated, strict=True)
        ]
        if -1 in ranks:
            return History(evidence)
        fresh, kept = fresh.at(np.lexsort((np.array(ranks), fresh.user))), old.at(~stale)
        positions = kept.user.searchsorted(fresh.user)
        return History(evidence, Entries._make(np.insert(a, positions, b) for a, b in zip(kept, fresh, strict=True)))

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
        """Each entry's earliest time; NaT if none of its rows has one."""
        return self.events["time"].groupby(self.entry_of_event).min().to_numpy()

    def of(self, user: int | None) -> slice:
        """A user's entries."""
        return slice(0, 0) if user is None else slice(self.indptr[user], self.indptr[user + 1])

    def visitors_of(self, places: Indices) -> tuple[Indices, Indices]:
        """The entries at some places, and for each entry the position of its place in `places`."""
        positions, which = spans(self.by_place.indptr, places)
        return self.by_place.data[positions], which

    @cached_property
    def sizes(self) -> Indices:
        """How many places each user has been to."""
        return np.diff(self.indptr)

    @cached_property
    def age(self) -> Indices:
        """For each entry, how many new places its user has been to since."""
        return self.indptr[self.user + 1] - 1 - np.arange(len(self.user))

    @cached_property
    def seen(self) -> csr_array:
        """Users by places: 1 where there is an entry."""
        return self.matrix(np.ones(len(self.user)))

    @cached_property
    def by_place(self) -> csc_array:
        """For each place, its visitors (`indices`) and their entries (`data`)."""
        return self.matrix(np.arange(len(self.user))).tocsc()

    @cached_property
    def likes(self) -> Floats:
        """How many people liked each place: the sum of its entries' `preference`."""
        return np.bincount(self.place, self.preference, self.shape[1]).astype(float)

    def matrix(self, values: Floats | Indices) -> csr_array:
        """Users by places, from a value for each entry."""
        return csr_array((values, self.place, self.indptr), shape=self.shape, copy=True)
