"""Reading the store into memory, and keeping up with it."""

import threading
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Column, Connection, Double, Table, select

from ontology.vocabulary import VOCABULARY
from waymoot.evidence import Evidence, Touched
from waymoot.home import Home
from waymoot.store import schema, versions
from waymoot.store.database import Store
from waymoot.tables import Tables

CHUNK = 20_000
KINDS = {"time": "datetime64[us]", "count": "int64", "seq": "int64", "pending": "bool"}
WORDS = {name: pd.CategoricalDtype([word.value for word in kind]) for name, kind in VOCABULARY.items()}


class Mirror:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._evidence: Evidence | None = None
        self._lock = threading.Lock()

    @property
    def version(self) -> int | None:
        return self._evidence.version if self._evidence else None

    @property
    def size(self) -> int:
        """In rows."""
        return sum(map(len, self._evidence.rows.values())) if self._evidence else 0

    def at(self, version: int) -> Evidence:
        """The evidence at that version or a later one."""
        evidence = self._evidence
        return evidence if evidence and evidence.version >= version else self.latest()

    def latest(self) -> Evidence:
        with self._lock, self.store.reading() as connection:
            old, version = self._evidence, versions.current(connection)
            if old and old.version == version:
                return old
            if old and (touched := _touched_since(connection, old.version)):
                self._evidence = old.patched(touched, read_tables(connection, touched), version)
            else:
                self._evidence = Evidence.of(read_tables(connection), version)
            return self._evidence


def stored_tables(home: Home) -> Tables:
    """Open the home's store, read all its tables, and close it."""
    with closing(Store.open(home)) as store:
        return whole_store(store)


def whole_store(store: Store) -> Tables:
    with store.reading() as connection:
        return read_tables(connection)


def read_tables(connection: Connection, only: Touched | None = None) -> Tables:
    """The five tables in order of arrival, or only some places and the rows of some users."""
    return {name: _read(connection, table, only) for name, table in schema.DATA.items()}


def _touched_since(connection: Connection, version: int) -> Touched | None:
    """The users and places that changed after that version, or None if everything must be read again."""
    if versions.last_reload(connection) > version or versions.current(connection) - version > versions.REMEMBERED:
        return None
    users, places = (
        set(connection.scalars(select(column).where(column.table.c.version > version)))
        for column in (schema.changes.c.user, schema.place_changes.c.place)
    )
    return Touched(users, places)


def _read(connection: Connection, table: Table, only: Touched | None) -> pd.DataFrame:
    columns = [column for column in table.c if column.name != "pair"]
    query = select(*columns)
    if only:
        query = query.where(table.c.user.in_(only.users) if "user" in table.c else table.c.id.in_(only.places))
    cursor, ids = connection.execute(query).cursor, dict[str, str]()
    chunks = [_frame(rows, columns, ids) for rows in iter(lambda: cursor.fetchmany(CHUNK), [])] or [
        _frame([], columns, ids)
    ]
    return pd.concat(chunks, ignore_index=True).sort_values("seq", ignore_index=True)


def _frame(rows: Sequence[tuple[Any, ...]], columns: list[Column[Any]], ids: dict[str, str]) -> pd.DataFrame:
    """From the driver's own rows. Each word and id is held once, however many rows have it."""
    frame: dict[str, Any] = {}
    for column, values in zip(columns, zip(*rows, strict=True) if rows else [()] * len(columns), strict=True):
        if column.name in WORDS:
            codes = {word: code for code, word in enumerate(WORDS[column.name].categories)} | {None: -1}
            frame[column.name] = pd.Categorical.from_codes(
                np.fromiter(map(codes.get, values), np.int8), dtype=WORDS[column.name]
            )
        elif kind := "float64" if isinstance(column.type, Double) else KINDS.get(column.name):
            frame[column.name] = np.array(values, dtype=kind)
        elif column.name == "outdoor":
            frame[column.name] = pd.Series([None if value is None else bool(value) for value in values], dtype=object)
        else:
            frame[column.name] = pd.Series(list(map(ids.setdefault, values, values)), dtype=object)
    return pd.DataFrame(frame)
