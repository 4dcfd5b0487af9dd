"""Reading the store into memory, and keeping that copy up to date."""

import threading
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import cache
from itertools import chain
from time import monotonic
from typing import Any

import pandas as pd
from sqlalchemy import Connection, Select, bindparam, null, select

from ontology.tables import CONTEXT_COLUMNS, TABLES, USER_COLUMNS
from waymoot.evidence import Evidence
from waymoot.evidence.overlay import Changes, Overlaid, compacted
from waymoot.home import Home
from waymoot.store import schema, versions
from waymoot.store.database import Store
from waymoot.tables import Tables
from waymoot.tables.frames import STORED_COLUMNS, Row, frame

CHUNK = 2000
"""Rows are read this many at a time. The Python objects of larger chunks pin memory for good."""
SMALL = 2000
"""A store with fewer rows and places is compacted at every write, since each row matters to its statistics."""
LONGEST_LAG_S, LAG_PER_ROW_S = 600, 1e-4
"""A compaction is due once a write has waited this long for each row and place of the store: 40 s for 400,000."""
MOST_PLACES, FEWEST_ROWS, MOST_ROWS_SHARE = 1000, 50_000, 0.1
"""It is also due once the overlay holds this many places, or this many rows and this share of all."""


class Mirror:
    """The store as `Evidence`. It is safe to use from several threads.

    The built-in agents read the context columns of visits only to learn, so theirs save that memory.
    """

    def __init__(self, store: Store, with_context: bool = True) -> None:
        self.store = store
        self._unread = ["attributes", *(() if with_context else CONTEXT_COLUMNS)]
        self._evidence: Evidence | None = None
        self._lock, self._compacting = threading.Lock(), threading.Lock()
        self._overlaid_since = 0.0
        self._meanwhile: list[Changes] | None = None
        """What has been read since a compaction began."""

    @property
    def version(self) -> int | None:
        return self._evidence.version if self._evidence else None

    @property
    def size(self) -> int:
        """The number of rows and places at the last compaction."""
        base = self._evidence and self._evidence.base
        return len(base.places) + sum(map(len, base.rows.values())) if base else 0

    def at(self, version: int) -> Evidence:
        """The evidence at that version or a later one."""
        evidence = self._evidence
        return evidence if evidence and evidence.version >= version else self.latest()

    def latest(self) -> Evidence:
        """The evidence at the store's current version. If possible, only what has changed is read again."""
        with self._lock, self.store.reading() as connection:
            old, version = self._evidence, versions.current(connection)
            if old and old.version == version:
                return old
            if old and (touched := versions.touched_since(connection, old.version, old.user_ids, old.places.ids)):
                self._evidence = self._overlaid(old, _read_changes(connection, touched, version))
            else:
                tables = {name: _read(connection, name, self._unread) for name in TABLES}
                self._evidence, self._meanwhile = Evidence.of(tables, version, _attributes(connection)), None
            return self._evidence

    def is_compaction_due(self) -> bool:
        if not isinstance(evidence := self._evidence, Overlaid):
            return False
        is_large = evidence.size > max(FEWEST_ROWS, MOST_ROWS_SHARE * self.size)
        is_old = monotonic() - self._overlaid_since > min(LAG_PER_ROW_S * self.size, LONGEST_LAG_S)
        return is_old or is_large or len(evidence.places.changed) > MOST_PLACES

    def compact(self) -> None:
        """Merge the overlay into a new base. Other threads go on reading the old one, and catching up, meanwhile."""
        with self._compacting:
            with self._lock:
                old, began = self._evidence, monotonic()
                self._meanwhile = []
            new = old and compacted(old)
            with self._lock:
                meanwhile, self._meanwhile = self._meanwhile, None
                if new and new is not old and meanwhile is not None:  # or else all was read afresh meanwhile
                    self._evidence = Overlaid(new, _merged(meanwhile)) if meanwhile else new
                    self._overlaid_since = began

    def _overlaid(self, old: Evidence, changes: Changes) -> Evidence:
        if self._meanwhile is not None:
            self._meanwhile.append(changes)
        if old.base is old:
            self._overlaid_since = monotonic()
        new = Overlaid(old, changes)
        return compacted(new) if self.size < SMALL else new


def stored_tables(home: Home) -> Tables:
    """Open the home's store, read all its tables, and close it."""
    with closing(Store.open(home)) as store:
        return whole_store(store)


def whole_store(store: Store) -> Tables:
    """Read every table of data."""
    with store.reading() as connection:
        return read_tables(connection)


def read_tables(connection: Connection) -> Tables:
    """Read the tables of data, in order of arrival."""
    return {name: _read(connection, name) for name in TABLES}


def _read(connection: Connection, name: str, unread: Collection[str] = ()) -> pd.DataFrame:
    query = select(*(null() if column.name in unread else column for column in _all_rows(name).selected_columns))
    cursor, texts = connection.execute(query).cursor, dict[str, str]()
    chunks = [frame(name, rows, texts) for rows in iter(lambda: cursor.fetchmany(CHUNK), [])]
    table = pd.concat(chunks or [frame(name, [])], ignore_index=True)
    return table.drop(columns=list(unread), errors="ignore").sort_values("seq", ignore_index=True)


def _attributes(connection: Connection) -> Iterator[Row]:
    """Each place's id and attributes. They are packed as they come, so that their texts are never all in memory."""
    cursor = connection.execute(
        select(*schema.places.c["id", "attributes"]).filter(schema.places.c.attributes.is_not(None))
    ).cursor
    return chain.from_iterable(iter(lambda: cursor.fetchmany(CHUNK), []))


def _read_changes(connection: Connection, touched: versions.Touched, version: int) -> Changes:
    def read(name: str, ids: set[str]) -> list[Row]:
        return list(map(tuple, connection.execute(_rows_of(name), {"ids": list(ids)}))) if ids else []

    users: dict[str, dict[str, list[Row]]] = {user: {name: [] for name in USER_COLUMNS} for user in touched.users}
    for name in USER_COLUMNS:
        for row in read(name, touched.users):
            users[row[0]][name].append(row)
    return Changes(
        version, users, dict.fromkeys(touched.places) | {row[0]: row for row in read("places", touched.places)}
    )


def _merged(changes: list[Changes]) -> Changes:
    users = {user: rows for each in changes for user, rows in each.users.items()}
    return Changes(changes[-1].version, users, {place: row for each in changes for place, row in each.places.items()})


def _all_rows(name: str) -> Select[Any]:
    return select(*schema.DATA[name].c[tuple(STORED_COLUMNS[name])])


@cache
def _rows_of(name: str) -> Select[Any]:
    """The rows of some users, or some places. Either is a table's first column."""
    query = _all_rows(name)
    return query.where(query.selected_columns[0].in_(bindparam("ids", expanding=True))).order_by("seq")
