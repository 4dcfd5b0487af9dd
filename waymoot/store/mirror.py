"""Reading the store into memory, and keeping that copy up to date."""

import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from ontology.columns import Column, Holds
from ontology.tables import TABLES
from ontology.vocabulary import Word
from waymoot.evidence import Evidence, Touched
from waymoot.home import Home
from waymoot.store import schema, versions
from waymoot.store.database import Store
from waymoot.tables import Tables

CHUNK = 20_000
SEQ = Column(Holds.COUNT)
DTYPES = {
    Holds.NUMBER: "float64",
    Holds.LATITUDE: "float64",
    Holds.STARS: "float64",
    Holds.COUNT: "int64",
    Holds.TIME: "datetime64[us]",
}


class Mirror:
    """The store as `Evidence`. It is safe to use from several threads."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._evidence: Evidence | None = None
        self._lock = threading.Lock()

    @property
    def version(self) -> int | None:
        return self._evidence.version if self._evidence else None

    @property
    def size(self) -> int:
        """The number of rows held, not counting places."""
        return sum(map(len, self._evidence.rows.values())) if self._evidence else 0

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
                self._evidence = old.patched(touched, read_tables(connection, touched), version)
            else:
                self._evidence = Evidence.of(read_tables(connection), version)
            return self._evidence


def stored_tables(home: Home) -> Tables:
    """Open the home's store, read all its tables, and close it."""
    with closing(Store.open(home)) as store:
        return whole_store(store)


def whole_store(store: Store) -> Tables:
    """Read every table of data."""
    with store.reading() as connection:
        return read_tables(connection)


def read_tables(connection: Connection, only: Touched | None = None) -> Tables:
    """Read the tables of data, in order of arrival. With `only`, just those places and the rows of those users."""
    return {name: _read(connection, name, only) for name in TABLES}


def _read(connection: Connection, name: str, only: Touched | None) -> pd.DataFrame:
    table, columns = schema.DATA[name], TABLES[name].columns | {"seq": SEQ}
    query = select(*table.c[tuple(columns)])
    if only:
        query = query.where(table.c.user.in_(only.users) if "user" in table.c else table.c.id.in_(only.places))
    cursor, texts = connection.execute(query).cursor, dict[str, str]()
    chunks = [_frame(rows, columns, texts) for rows in iter(lambda: cursor.fetchmany(CHUNK), [])]
    return pd.concat(chunks or [_frame([], columns, texts)], ignore_index=True).sort_values("seq", ignore_index=True)


def _frame(rows: Sequence[tuple[Any, ...]], columns: dict[str, Column], texts: dict[str, str]) -> pd.DataFrame:
    """A data frame of the driver's raw rows. Equal texts share one object, kept in `texts`, to save memory."""
    by_column = zip(*rows, strict=True) if rows else [()] * len(columns)
    return pd.DataFrame(
        {name: _array(column, cells, texts) for (name, column), cells in zip(columns.items(), by_column, strict=True)}
    )


def _array(column: Column, cells: Sequence[Any], texts: dict[str, str]) -> Any:
    if column.holds in DTYPES:
        return np.array(cells, dtype=DTYPES[column.holds])
    if column.holds is Holds.WORD:
        words = _categorical(column.words)
        codes = {word: code for code, word in enumerate(words.categories)} | {None: -1}
        return pd.Categorical.from_codes(np.fromiter(map(codes.get, cells), np.int8), dtype=words)
    if column.holds is Holds.FLAG and (column.required or column.default is not None):
        return np.array(cells, dtype=bool)
    if column.holds is Holds.FLAG:
        return pd.Series([None if cell is None else bool(cell) for cell in cells], dtype=object)
    return pd.Series(list(map(texts.setdefault, cells, cells)), dtype=object)


@cache
def _categorical(words: type[Word]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype([word.value for word in words])
