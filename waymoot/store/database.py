"""Connections and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import DatabaseError

from ontology.errors import NotReady, WaymootError
from waymoot.home import Home
from waymoot.store import schema, versions

BUSY_S = 30


class Database:
    """One SQLite file. Readers see a snapshot and never wait; writers take turns."""

    def __init__(self, file: Path, durable: bool) -> None:
        self.file = file
        self.engine = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": BUSY_S, "isolation_level": None},  # sqlite3 would not begin for a SELECT
            hide_parameters=True,
            max_overflow=-1,
        )

        @event.listens_for(self.engine, "connect")
        def configure(connection: sqlite3.Connection, _: Any) -> None:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("PRAGMA secure_delete = ON")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def scrub(self) -> None:
        """Deleted rows are zeroed in the file, but their old pages linger in the write-ahead log until this."""
        with self._transaction("SELECT 1") as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise WaymootError(f"a long read holds old pages of {self.file}; try again")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(begin).close()
                yield connection
        except DatabaseError as error:
            raise WaymootError(f"cannot use {self.file}: {error.orig}") from error


class Store(Database):
    def __init__(self, home: Home) -> None:
        named = make_url(home.store_url).database if home.store_url else None
        super().__init__(Path(named) if named else home.folder / "store.db", durable=True)

    @classmethod
    def open(cls, home: Home) -> Self:
        """The store, once the server has migrated it."""
        store = cls(home)
        if not (store.file.exists() and store.is_current()):
            raise NotReady(f"there is no store of this release at {store.file}; `waymoot up` prepares it")
        return store

    def is_current(self) -> bool:
        with self.reading() as connection:
            migrated = inspect(connection).has_table("alembic_version")
            return migrated and connection.scalar(text("SELECT version_num FROM alembic_version")) == schema.REVISION

    def version(self) -> int:
        with self.reading() as connection:
            return versions.current(connection)
