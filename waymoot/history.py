"""Where each user has been, in order, and how they liked it: ratings and check-ins as one."""

from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from waymoot.arrays import Floats, Indices, spans
from waymoot.chronology import events
from waymoot.evidence import Evidence

LIKED = 3.5
DISLIKED = 2.5


def liking(stars: Floats) -> Floats:
    """0 up to 2.5 stars, so that a low rating is never evidence for a place, and 1 from 3.5."""
    return np.clip((stars - DISLIKED) / (LIKED - DISLIKED), 0, 1)


class History:
    """One entry for each user and place: by user, and then in the order of first visits. Use `evidence.derive`."""

    def __init__(self, evidence: Evidence) -> None:
        self.shape = len(evidence.users), len(evidence.places)
        self.events = events(evidence)
        keys = self.events["user"].to_numpy(np.int64) * self.shape[1] + self.events["place"].to_numpy()
        pairs, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        timed = np.flatnonzero(self.events["time"].notna())
        dated, first_dated = np.unique(pair[timed], return_index=True)
        first[dated] = timed[first_dated]  # a rating without a time does not make yesterday's visit the oldest
        order = np.lexsort((first, pairs // max(self.shape[1], 1)))
        self.entry_of_event: Indices = np.argsort(order)[pair]
        self.user, self.place = np.divmod(pairs[order], max(self.shape[1], 1))
        self.indptr: Indices = np.searchsorted(self.user, np.arange(self.shape[0] + 1))
        self.first_event: Indices = first[order]
        self.visits: Floats = np.bincount(self.entry_of_event, self.events["count"], len(pairs)).astype(float)
        stars = self.events["rating"].to_numpy(dtype=float)
        self.stars: Floats = np.full(len(pairs), np.nan)
        self.stars[self.entry_of_event[~np.isnan(stars)]] = stars[~np.isnan(stars)]
        self.rated = ~np.isnan(self.stars)
        self.liking: Floats = np.where(self.rated, liking(self.stars), 1)
        """A bare check-in counts as liking."""

    def of(self, user: int | None) -> slice:
        """A user's entries."""
        return slice(0, 0) if user is None else slice(self.indptr[user], self.indptr[user + 1])

    def fans_of(self, places: Indices) -> tuple[Indices, Indices]:
        """The entries of those who gave a place 3.5 stars or more, or only checked in; and which place each is of."""
        positions, which = spans(self.by_place.indptr, places)
        entries = self.by_place.data[positions]
        liked = self.liking[entries] == 1
        return entries[liked], which[liked]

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
