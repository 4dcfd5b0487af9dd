"""The store at one version, as tables and sparse matrices. It is all that a proposer reads."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from ontology.tables import TABLES_WITH_PLACE, USER_COLUMNS
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import offering
from waymoot.evidence.catalogue import Catalogue
from waymoot.tables import Tables

T = TypeVar("T")


def row(matrix: csr_array | csc_array, index: int | None) -> tuple[Indices, Floats]:
    """The indices and values of a CSR matrix's row, or a CSC matrix's column. Empty for None, the unknown user."""
    span = slice(0) if index is None else slice(matrix.indptr[index], matrix.indptr[index + 1])
    return matrix.indices[span], matrix.data[span]


@dataclass(frozen=True)
class Touched:
    """The ids of the users and places that some writes changed."""

    users: set[str]
    places: set[str]


@dataclass(frozen=True)
class Patch:
    """What changed between two versions of the evidence."""

    stale: Mask
    """The users whose rows are replaced, by their old indices."""
    users: Indices
    """For each user's old index, the new one."""
    places: Indices
    """For each place's old index, the new one; -1 if it is gone."""
    fresh: "Evidence"
    """Only the rows that replace those of the stale users."""


class Patchable(ABC):
    """A value derived from the evidence that is cheaper to update after a write than to compute again."""

    @abstractmethod
    def patched(self, evidence: "Evidence", patch: Patch) -> Self: ...


@dataclass(frozen=True, eq=False)
class Evidence:
    """A snapshot of all the data. It never changes, so whatever is derived from it may be cached.

    Users and places are numbered in the order of their ids.
    """

    version: int
    users: pd.Index
    places: Catalogue
    rows: Tables
    """Every table but the places, with indices for ids and times in UTC. `seq` is the order of arrival."""
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, tables: Tables, version: int = 0) -> Self:
        users = pd.Index(sorted(_users_in(tables)), dtype=object)
        places = Catalogue(tables["places"], _places_in(tables))
        return cls(version, users, places, {name: _numbered(name, tables, users, places) for name in USER_COLUMNS})

    def patched(self, touched: Touched, reread: Tables, version: int) -> "Evidence":
        """A new version, in which the touched places and the touched users' rows are replaced with `reread`."""
        new_users = {user for user in _users_in(reread) if self.user(user) is None}
        users, places = self.users, self.places
        renumbered, moved = np.arange(len(users), dtype=np.int32), np.arange(len(places), dtype=np.int32)
        if new_users:
            positions = self.user_ids.searchsorted(np.array(sorted(new_users), dtype=object))
            users = pd.Index(np.insert(self.user_ids, positions, sorted(new_users)), dtype=object)
            renumbered += positions.searchsorted(renumbered, side="right")
        if touched.places:
            kept = places.table[places.listed & ~places.table["id"].isin(touched.places)]
            mentioned = {places.ids[place] for place in _places_in(self.rows)} | _places_in(reread)
            places = Catalogue(pd.concat([kept, reread["places"]]), mentioned)
            moved = np.array([places.index.get(place, -1) for place in self.places.ids], dtype=np.int32)
        stale = np.zeros(len(self.users), dtype=bool)
        stale[[index for index in map(self.user, touched.users) if index is not None]] = True
        rows, fresh = {}, {name: _numbered(name, reread, users, places) for name in USER_COLUMNS}
        for name, columns in USER_COLUMNS.items():
            kept = self.rows[name]
            if (gone := stale[kept["user"].to_numpy()]).any():
                kept = kept[~gone]
            numbers = {column: renumbered[kept[column].to_numpy()] for column in columns if new_users}
            numbers |= {"place": moved[kept["place"].to_numpy()]} if touched.places and "place" in kept else {}
            rows[name] = pd.concat([kept.assign(**numbers), fresh[name]], ignore_index=True)
        evidence = Evidence(version, users, places, rows)
        patch = Patch(stale, renumbered, moved, Evidence(version, users, places, fresh))
        evidence._derived.update({make: old.patched(evidence, patch) for make, old in self._patchable().items()})
        return evidence

    def _patchable(self) -> dict[Any, Any]:
        return {make: old for make, old in self._derived.copy().items() if isinstance(old, Patchable)}

    def derive(self, make: "Callable[[Evidence], T]") -> T:
        """`make(evidence)`, computed once for this version and then cached."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]

    def user(self, user_id: str) -> int | None:
        """The user's index, or None for an unknown user."""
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
        """`ratings` in CSC form, for reading by place."""
        return self.ratings.tocsc()

    @cached_property
    def mean_ratings(self) -> Floats:
        """Each user's mean over all their ratings; 0 for a user with none."""
        return self.ratings.sum(axis=1) / np.maximum(np.diff(self.ratings.indptr), 1)

    @cached_property
    def visits(self) -> csr_array:
        """Users by places: the number of check-ins. A rating counts as one where there is none."""
        return self._by_place(self.rows["checkins"], "count").maximum(self.ratings.sign())

    @cached_property
    def popularity(self) -> Floats:
        """The number of visits to each place."""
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

    def ties(self, user: int | None) -> Indices:
        """The user's friends, and those whom they trust."""
        return np.union1d(row(self.friends, user)[0], row(self.trust, user)[0])

    @cached_property
    def offered(self) -> Mask:
        """The places that may be recommended. See `offering.offered` for the rule."""
        listed = self.places.listed
        return offering.offered(
            listed=listed, visited=self.visitors > 0, any_public=(listed & ~self.places.private).any()
        )

    def _by_place(self, rows: pd.DataFrame, value: str) -> csr_array:
        cells = rows[value].to_numpy(dtype=float), (rows["user"].to_numpy(), rows["place"].to_numpy())
        return csr_array(cells, shape=(len(self.users), len(self.places)))

    def _by_user(self, rows: pd.DataFrame, other: str, values: Floats) -> csr_array:
        return csr_array((values, (rows["user"], rows[other])), shape=(len(self.users), len(self.users)))


def _users_in(tables: Tables) -> set[str]:
    return {
        user for name, columns in USER_COLUMNS.items() for column in columns for user in tables[name][column].unique()
    }


def _places_in(tables: Tables) -> set[Any]:
    """The places that any row names, as ids or as indices, whichever the tables hold."""
    return {place for name in TABLES_WITH_PLACE for place in tables[name]["place"].unique().tolist()}


def _numbered(name: str, tables: Tables, users: pd.Index, places: Catalogue) -> pd.DataFrame:
    """The table with indices for ids. It is sorted by user and place, so that making a matrix needs no sort."""
    table, numbers = tables[name], {}
    for column in (*USER_COLUMNS[name], "place"):
        if column in table:
            codes, ids = pd.factorize(table[column].to_numpy())
            found = [places.index[id_] for id_ in ids] if column == "place" else users.to_numpy().searchsorted(ids)
            numbers[column] = np.array(found, dtype=np.int32)[codes]
    user, *others = numbers.values()
    order = np.argsort(user.astype(np.int64) << 32 | (others[0] if others else 0), kind="stable")
    return table.assign(**numbers).iloc[order].reset_index(drop=True)
