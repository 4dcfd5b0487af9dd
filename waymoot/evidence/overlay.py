"""The evidence after writes: a frozen base with an overlay of what has changed, until a compaction merges the two."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ontology.tables import TABLES_WITH_PLACE, USER_COLUMNS
from waymoot.arrays import among
from waymoot.evidence import Evidence, edited_catalogue, id_columns, in_order, numbered
from waymoot.evidence.edited_catalogue import EditedCatalogue
from waymoot.evidence.patch import Patch, Patchable
from waymoot.tables import Tables
from waymoot.tables.frames import STORED_COLUMNS, Row, array, frame

T = TypeVar("T")
RowsByUser = Mapping[str, Mapping[str, list[Row]]]
"""For each of some users, their rows of each table, in order of arrival."""


@dataclass(frozen=True)
class Changes:
    """The users and places that some writes touched, as the store has them at `version`."""

    version: int
    users: RowsByUser
    places: Mapping[str, Row | None]
    """None for a place that is not listed."""


class Overlaid(Evidence):
    """No index shifts: a new user or place comes last, and one that is gone stays, without rows."""

    def __init__(self, before: Evidence, changes: Changes) -> None:
        self.version, self._base, self.credits = changes.version, before.base, before.credits
        named = (user for name in USER_COLUMNS for of in USER_COLUMNS[name] for user in _cells(changes.users, name, of))
        self.user_numbering = before.user_numbering.added(named)
        mentioned = {place for name in TABLES_WITH_PLACE for place in _cells(changes.users, name, "place")}
        self.places = before.places
        if changes.places or (self.places.numbering.numbers(mentioned) < 0).any():
            self.places = EditedCatalogue(before.places, changes.places, mentioned)

        users = {user: rows for user, rows in changes.users.items() if self.user(user) is not None}
        self._users: RowsByUser = {**before._users, **users} if isinstance(before, Overlaid) else users
        self.size: int = sum(len(rows) for tables in users.values() for rows in tables.values())
        """How many rows were read again since the base. Those of a user who wrote twice count twice."""
        self.size += before.size if isinstance(before, Overlaid) else 0

        self._derived, patch = {}, self._patch(users)
        for make in list(self.base.lasting):  # each after those that it is derived from
            if isinstance(old := before._derived.get(make), Patchable):
                self._derived[make] = old.patched(self, patch)

    @property
    def base(self) -> Evidence:
        return self._base

    @cached_property
    def rows(self) -> Tables:  # type: ignore[override]
        tables, changed = {}, self.user_numbering.numbers(self._users)
        for name, old in self.base.rows.items():
            kept = old[~among(old["user"].to_numpy(), changed, len(self.user_ids))]
            new = numbered(name, frame(name, _rows(self._users, name)), self.user_numbering, self.places)
            tables[name] = pd.concat([kept, new[old.columns]], ignore_index=True)
        return tables

    def derive(self, make: "Callable[[Evidence], T]") -> T:
        if make not in self._derived:
            is_patchable = isinstance(make, type) and issubclass(make, Patchable)
            old: Any = self.base.derive(make) if is_patchable else None
            self._derived[make] = old.patched(self, self._patch(self._users)) if is_patchable else make(self)
        return self._derived[make]

    def _patch(self, users: RowsByUser) -> Patch:
        user_numbering, place_numbering = self.user_numbering, self.places.numbering

        @cache
        def column(table: str, name: str) -> NDArray[Any]:
            cells = _cells(users, table, name)
            if name in id_columns(table):
                return (place_numbering if name == "place" else user_numbering).numbers(cells)
            return array(STORED_COLUMNS[table][name], cells, {})

        return Patch(np.sort(user_numbering.numbers(users)), column)


def compacted(evidence: Evidence) -> Evidence:
    """The evidence as a fresh load would give it, with all that was in use derived ahead."""
    if evidence.base is evidence:
        return evidence
    rows = evidence.rows
    named, mentioned = np.zeros(len(evidence.user_ids), dtype=bool), np.zeros(len(evidence.places), dtype=bool)
    for name, table in rows.items():
        for column in id_columns(name):
            (mentioned if column == "place" else named)[table[column].to_numpy()] = True
    users, old_users = evidence.user_numbering.compacted(named)
    places, old_places = edited_catalogue.compacted(evidence.places, mentioned)
    new_user, new_place = np.zeros(len(named), np.int32), np.zeros(len(mentioned), np.int32)
    new_user[old_users], new_place[old_places] = np.arange(len(users)), np.arange(len(places))

    def renumbered(name: str, table: pd.DataFrame) -> pd.DataFrame:
        numbers = {of: (new_place if of == "place" else new_user)[table[of].to_numpy()] for of in id_columns(name)}
        return in_order(name, table.assign(**numbers))

    rows = {name: renumbered(name, table) for name, table in rows.items()}
    new = Evidence(evidence.version, users, places, rows, evidence.credits)
    for make in list(evidence.base.lasting):
        new.statistic(make)
    return new


def _rows(users: RowsByUser, table: str) -> list[Row]:
    return [row for tables in users.values() for row in tables[table]]


def _cells(users: RowsByUser, table: str, column: str) -> list[Any]:
    number = list(STORED_COLUMNS[table]).index(column)
    return [row[number] for row in _rows(users, table)]
