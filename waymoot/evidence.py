"""The store at one version, as sparse matrices: all that a proposer reads."""

from bisect import bisect_left
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from waymoot.arrays import Floats, Indices, Mask
from waymoot.catalogue import Catalogue

T = TypeVar("T")
Tables = dict[str, pd.DataFrame]
USER_COLUMNS = {"ratings": ["user"], "checkins": ["user"], "friends": ["user", "friend"], "trust": ["user", "trusts"]}


def row(matrix: csr_array | csc_array, index: int | None) -> tuple[Indices, Floats]:
    """The indices and values of a CSR matrix's row, or a CSC matrix's column. Empty for None, the unknown user."""
    span = slice(0) if index is None else slice(matrix.indptr[index], matrix.indptr[index + 1])
    return matrix.indices[span], matrix.data[span]


@dataclass(frozen=True)
class Touched:
    users: set[str]
    places: set[str]


@dataclass(frozen=True, eq=False)
class Evidence:
    """It never changes, so whatever is derived from it may be cached. Users, like places, are numbered in id order."""

    version: int
    users: pd.Index
    places: Catalogue
    rows: Tables
    """Ratings, check-ins, friends and trust, with indices for ids and times in UTC. `seq` is the order of arrival."""
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, tables: Tables, version: int = 0) -> Self:
        users = _users_in(tables, ())
        places = Catalogue(tables["places"], _places_in(tables))
        return cls(version, users, places, {name: _numbered(name, tables, users, places) for name in USER_COLUMNS})

    def patched(self, touched: Touched, theirs: Tables, version: int) -> "Evidence":
        """Replace some places, and the rows of some users, with `theirs`, read again."""
        users, places = _users_in(theirs, self.users), self.places
        renumbered = users.get_indexer(self.users)
        stale = self.users.get_indexer(pd.Index(list(touched.users)))
        if touched.places:
            old = self.places.table
            kept = old[self.places.listed & ~old["id"].isin(touched.places)]
            mentioned = {*self.places.named(np.flatnonzero(self.visitors)).tolist(), *_places_in(theirs)}
            places = Catalogue(pd.concat([kept, theirs["places"]]), mentioned)
            moved = pd.Index(places.ids).get_indexer(pd.Index(self.places.ids))
        rows = {}
        for name, columns in USER_COLUMNS.items():
            kept = self.rows[name][~self.rows[name]["user"].isin(stale)]
            kept = kept.assign(**{column: renumbered[kept[column].to_numpy()] for column in columns})
            if touched.places and "place" in kept:
                kept = kept.assign(place=moved[kept["place"].to_numpy()])
            rows[name] = pd.concat([kept, _numbered(name, theirs, users, places)], ignore_index=True)
        return Evidence(version, users, places, rows)

    def derive(self, make: "Callable[[Evidence], T]") -> T:
        """`make(evidence)`, worked out once for this version."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]

    def user(self, user_id: str) -> int | None:
        index = bisect_left(self.user_ids, user_id)
        return index if index < len(self.user_ids) and self.user_ids[index] == user_id else None

    @cached_property
    def user_ids(self) -> NDArray[np.object_]:
        return self.users.to_numpy()

    @cached_property
    def ratings(self) -> csr_array:
        """Users by places: stars."""
        return self._by_place(self.rows["ratings"], "rating")

    @cached_property
    def raters(self) -> csc_array:
        """`ratings`, for reading by place."""
        return self.ratings.tocsc()

    @cached_property
    def mean_ratings(self) -> Floats:
        """Each user's mean over all their ratings; 0 for a user with none."""
        return self.ratings.sum(axis=1) / np.maximum(np.diff(self.ratings.indptr), 1)

    @cached_property
    def visits(self) -> csr_array:
        """Users by places: check-ins, and one more for a rating."""
        return self._by_place(self.rows["checkins"], "count") + self.ratings.sign()

    @cached_property
    def popularity(self) -> Floats:
        """Each place's visits."""
        return self.visits.sum(axis=0)

    @cached_property
    def visitors(self) -> Indices:
        """How many people have been to each place."""
        return np.bincount(self.visits.indices, minlength=len(self.places))

    @cached_property
    def friends(self) -> csr_array:
        """Users by users, symmetric: 1 where both sides agreed."""
        pairs = self.rows["friends"][~self.rows["friends"]["pending"]]
        one_way = self._by_user(pairs, "friend", np.ones(len(pairs)))
        return one_way + one_way.T

    @cached_property
    def trust(self) -> csr_array:
        """Users by the users they trust: the degree."""
        return self._by_user(self.rows["trust"], "trusts", self.rows["trust"]["degree"].to_numpy(dtype=float))

    @cached_property
    def offered(self) -> Mask:
        """The listed places and, while none of them is public, all that anyone has been to."""
        listed = self.places.listed
        return listed if (listed & ~self.places.private).any() else listed | (self.visitors > 0)

    def _by_place(self, rows: pd.DataFrame, value: str) -> csr_array:
        cells = rows[value].to_numpy(dtype=float), (rows["user"], rows["place"])
        return csr_array(cells, shape=(len(self.users), len(self.places)))

    def _by_user(self, rows: pd.DataFrame, other: str, values: Floats) -> csr_array:
        return csr_array((values, (rows["user"], rows[other])), shape=(len(self.users), len(self.users)))


def _users_in(tables: Tables, known: Collection[str]) -> pd.Index:
    named = (tables[name][column].unique() for name, columns in USER_COLUMNS.items() for column in columns)
    return pd.Index(sorted(set(known).union(*named)), dtype=object)


def _places_in(tables: Tables) -> set[str]:
    return {*tables["ratings"]["place"].unique(), *tables["checkins"]["place"].unique()}


def _numbered(name: str, tables: Tables, users: pd.Index, places: Catalogue) -> pd.DataFrame:
    table = tables[name]
    numbers = {column: users.get_indexer(pd.Index(table[column])) for column in USER_COLUMNS[name]}
    if "place" in table:
        numbers["place"] = np.array([places.index[place] for place in table["place"].to_numpy()], dtype=int)
    return table.assign(**numbers)
