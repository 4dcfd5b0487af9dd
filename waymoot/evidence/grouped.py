"""Rows grouped by user, in which replacing one user's rows costs as much as they have."""

from collections.abc import Mapping
from copy import copy
from threading import Lock
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from waymoot.arrays import Indices, Mask, among, padded, ranges

Columns = Mapping[str, NDArray[Any]]
LEAST_ROOM = 2**16


class Heap:
    """Columns that only grow, so that every version can share them. Room that is not yet used takes no memory."""

    def __init__(self, columns: Columns) -> None:
        self._arrays = {name: values[:0] for name, values in columns.items()}
        self._used = 0
        self._lock = Lock()

    def append(self, columns: Columns) -> tuple[int, Columns]:
        """Add rows. Returns the position of the first, and all rows until now."""
        with self._lock:
            start, end = self._used, self._used + len(columns["user"])
            for name, values in columns.items():
                if end > len(old := self._arrays[name]):
                    self._arrays[name] = np.empty(end + max(end // 4, LEAST_ROOM), old.dtype)
                    self._arrays[name][:start] = old[:start]
                self._arrays[name][start:end] = values
            self._used = end
            return start, {name: values[:end] for name, values in self._arrays.items()}


class Grouped:
    """Each column is an attribute, with an item for each row, and a user's rows lie together.

    `replaced` appends a user's new rows, and leaves the old ones in the columns, unused. So after a write, read a
    column only at rows that the methods give.
    """

    user: Indices

    def __init__(self, columns: Columns, users: int) -> None:
        """The columns are sorted by `user`."""
        self._heap = Heap(columns)
        vars(self).update(self._heap.append(columns)[1])
        self.sizes: Indices = np.bincount(self.user, minlength=users)
        self.starts: Indices = self.sizes.cumsum() - self.sizes

    def of(self, user: int | None) -> slice:
        """One user's rows."""
        return slice(0, 0) if user is None else slice(self.starts[user], self.starts[user] + self.sizes[user])

    def of_users(self, users: Indices) -> tuple[Indices, Indices]:
        """The rows of some users, and for each row the position of its user in `users`."""
        return ranges(self.starts[users], self.sizes[users])

    def rows_before(self, users: Indices) -> Indices:
        """The rows of some users, of whom some may be newer than this version."""
        return self.of_users(users[users < len(self.sizes)])[0]

    def replaced(self, users: Indices, columns: Columns, count: int) -> Self:
        """A version with `count` users, in which some have other rows. Both `users` and the columns are sorted."""
        new = copy(self)
        start, all_columns = self._heap.append(columns)
        vars(new).update(all_columns)
        new.starts, new.sizes = padded(self.starts, count), padded(self.sizes, count)
        first, end = (columns["user"].searchsorted(users, side) for side in ("left", "right"))
        new.starts[users], new.sizes[users] = start + first, end - first
        return new


class AtPlaces(Grouped):
    """Rows that can also be found by their `place`: in an index of the first version's, and one of the later ones."""

    place: Indices

    def __init__(self, columns: Columns, users: int, places: int) -> None:
        super().__init__(columns, users)
        self._index = _PlaceIndex(self.place, places)
        self._is_replaced: Mask | None = None
        self._later = self._later_places = np.zeros(0, dtype=int)

    def at_places(self, places: Indices) -> tuple[Indices, Indices]:
        """The rows at some places, in any order, and for each row the position of its place in `places`."""
        rows, which = self._index.at(places)
        if self._is_replaced is None:
            return rows, which
        kept = ~self._is_replaced[self.user[rows]]
        first, end = (self._later_places.searchsorted(places, side) for side in ("left", "right"))
        later, of_place = ranges(first, end - first)
        return np.concatenate([rows[kept], self._later[later]]), np.concatenate([which[kept], of_place])

    def replaced(self, users: Indices, columns: Columns, count: int) -> Self:
        new = super().replaced(users, columns, count)
        new._is_replaced = padded(np.zeros(0, dtype=bool) if self._is_replaced is None else self._is_replaced, count)
        new._is_replaced[users] = True
        later = np.append(self._later[~among(self.user[self._later], users, count)], new.of_users(users)[0])
        order = (places := new.place[later]).argsort(kind="stable")
        new._later, new._later_places = later[order], places[order]
        return new


class _PlaceIndex:
    def __init__(self, place: Indices, places: int) -> None:
        self._rows = place.argsort(kind="stable").astype(np.int32)
        self._sizes = np.bincount(place, minlength=places + 1)  # the last stands for any place that is newer
        self._starts = self._sizes.cumsum() - self._sizes

    def at(self, places: Indices) -> tuple[Indices, Indices]:
        positions, which = ranges(self._starts.take(places, mode="clip"), self._sizes.take(places, mode="clip"))
        return self._rows[positions].astype(int), which
