"""Where each user has been, in order, and how they liked it: ratings and check-ins as one."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ontology.fields import DISLIKED, LIKED
from waymoot.arrays import DECIMALS, Floats, Indices, Mask, padded
from waymoot.evidence.chronology import Chronology, Events
from waymoot.evidence.grouped import AtPlaces, Columns
from waymoot.evidence.patch import Patch, Patchable
from waymoot.tables import Tables

if TYPE_CHECKING:
    from waymoot.evidence import Evidence


def preference(stars: Floats) -> Floats:
    """A rating as a weight from 0 to 1: 0 up to 2.5 stars, 1 from 3.5, and linear between.

    So a low rating is never evidence for a place.
    """
    return np.clip((stars - DISLIKED) / (LIKED - DISLIKED), 0, 1)


def column_of(rows: Tables, table: str, name: str) -> NDArray[Any]:
    return rows[table][name].to_numpy()


class Totals(NamedTuple):
    """Sums over each place's entries."""

    visitors: Indices
    visits: Floats
    likes: Floats
    """The sum of `preference`: how many people liked the place."""
    raters: Indices
    rated_well: Indices
    rated_badly: Indices


class History(AtPlaces, Patchable):
    """One entry for each user and each place that they have been to, by user and then by first visit.

    It is what the built-in proposers read, as it follows a write at the cost of that user's entries.
    """

    visits: Floats
    stars: Floats
    rated: Mask
    preference: Floats
    """How much the user liked the place, from 0 to 1. A check-in without a rating counts as 1."""

    def __init__(self, evidence: "Evidence") -> None:
        self.shape = users, places = len(evidence.user_ids), len(evidence.places)
        self._column = partial(column_of, evidence.rows)  # and not the evidence, as a cycle would keep it in memory
        events = Events.of(self._column)
        self._chronology = Chronology(events, evidence.user_ids.tolist(), evidence.places.ids)
        super().__init__(self._entries(events, places), users, places)
        self.totals = self._totals(slice(None), self.place, places)
        self.ratings_by, self.stars_by = self._ratings(slice(None), self.user, users)
        """For each user, the number of their ratings and the sum of their stars."""
        self.has_ratings = bool(self.ratings_by.any())

    def patched(self, evidence: "Evidence", patch: Patch) -> Self:
        users, places = len(evidence.user_ids), len(evidence.places)
        new = self.replaced(patch.users, self._entries(Events.of(patch.column), places), users)
        new.shape = users, places
        before, (after, whose) = self.rows_before(patch.users), new.of_users(patch.users)
        changed, which = np.unique(new.place[np.append(before, after)], return_inverse=True)
        lost = new._totals(before, which[: len(before)], len(changed))
        won = new._totals(after, which[len(before) :], len(changed))
        new.totals = Totals._make(padded(total, places) for total in self.totals)
        for total, less, more in zip(new.totals, lost, won, strict=True):
            total[changed] = (total[changed] + (more - less)).round(DECIMALS + 3)  # so that what is taken back leaves 0
        new.ratings_by, new.stars_by = padded(self.ratings_by, users), padded(self.stars_by, users)
        new.ratings_by[patch.users], new.stars_by[patch.users] = new._ratings(after, whose, len(patch.users))
        new.has_ratings = bool(new.ratings_by.any())
        return new

    @property
    def likes(self) -> Floats:
        return self.totals.likes

    def age(self, entries: Indices | slice = slice(None)) -> Indices:
        """For each of some entries, how many new places its user has been to since."""
        user = self.user[entries]
        positions = np.arange(*entries.indices(len(self.user))) if isinstance(entries, slice) else entries
        return self.starts[user] + self.sizes[user] - 1 - positions

    def rated_by(self, user: int | None) -> Indices:
        """A user's entries that have a rating."""
        entries = self.of(user)
        return entries.start + self.rated[entries].nonzero()[0]

    def ratings_of(self, users: Indices) -> tuple[Indices, Indices]:
        """`of_users`, for the entries that have a rating."""
        entries, which = self.of_users(users)
        return entries[rated := self.rated[entries]], which[rated]

    def ratings_at(self, places: Indices) -> tuple[Indices, Indices]:
        """`at_places`, for the entries that have a rating."""
        entries, which = self.at_places(places)
        return entries[rated := self.rated[entries]], which[rated]

    def mean_stars(self, users: Indices | slice) -> Floats:
        """Each user's mean over all their ratings; 0 for a user with none."""
        return self.stars_by[users] / np.maximum(self.ratings_by[users], 1)

    def entries_of(self, users: Indices, places: Indices) -> Indices:
        """The entry of each of some ratings or check-ins."""
        entries, _ = self.of_users(np.unique(users))
        keys = self.user[entries] * self.shape[1] + self.place[entries]
        order = keys.argsort()
        return entries[order[keys[order].searchsorted(users.astype(int) * self.shape[1] + places)]]

    # What follows is for learning, from an evidence that is compacted.

    @cached_property
    def events(self) -> pd.DataFrame:
        """All `Events`, oldest first. The index counts through the ratings and then the check-ins."""
        events = Events.of(self._column)
        return pd.DataFrame(events._asdict()).iloc[self._chronology.order(events)]

    @cached_property
    def entry_of_event(self) -> Indices:
        return self.entries_of(self.events["user"].to_numpy(), self.events["place"].to_numpy())

    @cached_property
    def first_time(self) -> NDArray[np.datetime64]:
        """Each entry's earliest time; NaT if none of its rows has one."""
        return self.events["time"].groupby(self.entry_of_event).min().to_numpy()

    def matrix(self, values: Floats | Indices) -> csr_array:
        """Users by places, from a value for each entry."""
        return csr_array((values, self.place, np.append(self.starts, len(self.user))), shape=self.shape, copy=True)

    def _entries(self, events: Events, places: int) -> Columns:
        """Sum up all of one user's events at one place."""
        order = self._chronology.order(events)
        keys = (events.user.astype(int) * places + events.place)[order]
        pairs, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        (timed,) = (~np.isnat(events.time[order])).nonzero()
        dated, first_dated = np.unique(pair[timed], return_index=True)
        first[dated] = timed[first_dated]  # a rating without a time does not make yesterday's visit the oldest
        user, place = np.divmod(pairs, max(places, 1))
        given, stars = events.rating[order], np.full(len(pairs), np.nan)
        stars[pair[~np.isnan(given)]] = given[~np.isnan(given)]
        visits = np.maximum(np.bincount(pair, events.visits[order], len(pairs)), 1.0)  # a rating alone stands for one
        rated = ~np.isnan(stars)
        columns = {"user": user, "place": place, "visits": visits, "stars": stars, "rated": rated}
        columns["preference"] = np.where(rated, preference(stars), 1)
        by_first_visit = np.lexsort((first, user))
        return {name: values[by_first_visit] for name, values in columns.items()}

    def _totals(self, entries: Indices | slice, groups: Indices, count: int) -> Totals:
        stars = self.stars[entries]
        sides = (slice(None), self.rated[entries], stars >= LIKED, stars <= DISLIKED)
        visitors, raters, well, badly = (np.bincount(groups[side], minlength=count).astype(np.int32) for side in sides)
        visits, likes = (np.bincount(groups, of[entries], count).astype(float) for of in (self.visits, self.preference))
        return Totals(visitors, visits, likes, raters, well, badly)

    def _ratings(self, entries: Indices | slice, groups: Indices, count: int) -> tuple[Indices, Floats]:
        rated = self.rated[entries]
        sums = np.bincount(groups[rated], self.stars[entries][rated], count).astype(float)
        return np.bincount(groups[rated], minlength=count), sums
