"""Reading the store into memory, and keeping up with it."""

import threading

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Double, Table, select

from waymoot.evidence import Evidence, Tables, Touched
from waymoot.store import schema, versions
from waymoot.store.database import Store

CHUNK = 50_000


class Mirror:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._evidence: Evidence | None = None
        self._lock = threading.Lock()

    def at(self, version: int) -> Evidence:
        """The evidence at that version or a later one."""
        evidence = self._evidence
        return evidence if evidence and evidence.version >= version else self.latest()

    def latest(self) -> Evidence:
        with self._lock, self.store.reading() as connection:
            old, version = self._evidence, versions.current(connection)
            if old and old.version == version:
                return old
            if old and (touched := versions.touched_since(connection, old.version)):
                self._evidence = old.patched(touched, read_tables(connection, touched), version)
            else:
                self._evidence = Evidence.of(read_tables(connection), version)
            return self._evidence


def whole_store(store: Store) -> Tables:
    with store.reading() as connection:
        return read_tables(connection)


def read_tables(connection: Connection, only: Touched | None = None) -> Tables:
    """The five tables in order of arrival, or only some places and the rows of some users."""
    return {name: _read(connection, table, only) for name, table in schema.DATA.items()}


def _read(connection: Connection, table: Table, only: Touched | None) -> pd.DataFrame:
    columns = [column for column in table.c if column.name != "pair"]
    query = select(*columns)
    if only:
        query = query.where(table.c.user.in_(only.users) if "user" in table.c else table.c.id.in_(only.places))
    chunks = [np.array(list(map(tuple, rows)), dtype=object) for rows in connection.execute(query).partitions(CHUNK)]
    cells = np.concatenate([np.empty((0, len(columns)), dtype=object), *chunks])
    cells = cells[cells[:, -1].astype(int).argsort()]
    kinds = {"time": "datetime64[us]", "count": "int64", "seq": "int64", "pending": "bool"}
    kinds |= {column.name: "float64" for column in columns if isinstance(column.type, Double)}
    frame = {}
    for values, column in zip(cells.T, columns, strict=True):
        kind = kinds.get(column.name, "object")
        frame[column.name] = pd.Series(values.astype(kind), dtype=kind)
    return pd.DataFrame(frame)
