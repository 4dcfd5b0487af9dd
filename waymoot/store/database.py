"""Connections and transactions, and what to tell of their failures."""

import sqlite3
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Executable, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import DatabaseError

from ontology.errors import NotReady, WaymootError
from waymoot.home import Home
from waymoot.store import schema, versions

BUSY_S = 30
TROUBLES = {
    sqlite3.SQLITE_BUSY: "is locked by a long import or another program; let that end, and try again",
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full; free some space, and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written; see whether the disk is full or failing",
    sqlite3.SQLITE_READONLY: "cannot be written; give this user the right to write to it and its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; see that its folder exists, has room, and is this user's",
}


class Lingering(WaymootError):
    """Deleted rows are still in the write-ahead log."""


class Damaged(WaymootError):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"{file} is damaged. Stop the society and move {file.name}* elsewhere; "
            "then `waymoot restore` a backup, or `waymoot import` your tables"
        )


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
            connection.execute(f"PRAGMA fullfsync = {durable}")  # on macOS, a plain fsync leaves data in the drive
            connection.execute("PRAGMA secure_delete = ON")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def check(self) -> None:
        """Read every page."""
        with self.reading() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise Damaged(self.file)

    def scrub(self) -> None:
        """Deleted rows are zeroed in the file, but their old pages linger in the write-ahead log until this."""
        with self._transaction("SELECT 1") as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise Lingering(f"a long read holds old pages of {self.file}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(begin).close()
                yield connection
        except DatabaseError as error:
            code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Damaged(self.file) from error
            raise WaymootError(f"{self.file} {TROUBLES.get(code, f'cannot be used: {error.orig}')}") from error


class Store(Database):
    def __init__(self, where: Home | Path) -> None:
        if isinstance(where, Home):
            named = make_url(where.store_url).database if where.store_url else None
            where = Path(named) if named else where.folder / "store.db"
        super().__init__(where, durable=True)
        self.glances: tuple[int, dict[Hashable, Any]] = 0, {}

    @classmethod
    def open(cls, home: Home) -> Self:
        """The store, once the server has migrated it."""
        store = cls(home)
        if not (store.exists() and store.is_current()):
            raise NotReady(f"there is no store of this release at {store.file}; `waymoot up` prepares it")
        return store

    def exists(self) -> bool:
        return self.file.exists()

    def revision(self) -> str | None:
        """None before its first migration."""
        with self.reading() as connection:
            if inspect(connection).has_table("alembic_version"):
                return connection.scalar(text("SELECT version_num FROM alembic_version"))
        return None

    def is_current(self) -> bool:
        revision = self.revision() or ""
        if revision > schema.REVISION:
            raise WaymootError(f"{self.file} comes from a newer release; upgrade Waymoot")
        return revision == schema.REVISION

    def version(self) -> int:
        with self.reading() as connection:
            return versions.current(connection)


def run_for_each(connection: Connection, statement: Executable, names: list[str], rows: Iterable[Sequence[Any]]) -> int:
    """Hand the driver rows of plain values, for SQLAlchemy's work on each takes longer than the database's."""
    compiled = _compiled(connection.dialect, statement, tuple(names))
    pick = itemgetter(*map(names.index, compiled.positiontup))
    values = list(map(pick, rows)) if len(compiled.positiontup) > 1 else [(pick(row),) for row in rows]
    return connection.exec_driver_sql(compiled.string, values).rowcount if values else 0


@lru_cache(16)
def _compiled(dialect: Any, statement: Any, names: tuple[str, ...]) -> Any:
    positional = type(dialect)(paramstyle="qmark" if dialect.name == "sqlite" else "format")
    return statement.compile(dialect=positional, column_keys=list(names), for_executemany=True)
