"""The default backend: an SQLite database in one file, in WAL mode."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from ontology.errors import WaymootError
from waymoot.store import backend

SHORT_WAIT_MS = 50
WRITERS_TURN_S = 0.2
"""How long to pause so that waiting writers get the lock. They try again at least every 0.1 s."""
TROUBLES = {
    sqlite3.SQLITE_IOERR: "cannot be read or written; see whether the disk is full or failing",
    sqlite3.SQLITE_READONLY: "cannot be written; give this user the right to write to it and its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; see that its folder exists, has room, and is this user's",
}


class Locked(backend.Trouble):
    """Another connection is writing."""


class Lingering(WaymootError):
    """Deleted rows are still in the write-ahead log."""


class Damaged(WaymootError):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"{file} is damaged. Stop the society and move {file.name}* elsewhere; "
            "then `waymoot restore` a backup, or `waymoot import` your tables"
        )


class Sqlite(backend.Backend):
    begin_reading, begin_writing = "BEGIN", "BEGIN IMMEDIATE"

    def __init__(self, file: Path, durable: bool) -> None:
        self.file, self.name = file, str(file)
        self.engine = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": backend.BUSY_S, "isolation_level": None},  # sqlite3 would not begin for a SELECT
            hide_parameters=True,
            max_overflow=-1,
        )

        @event.listens_for(self.engine, "connect")
        def configure(connection: sqlite3.Connection, _: Any) -> None:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute(f"PRAGMA fullfsync = {durable}")  # on macOS, a plain fsync leaves data in the drive
            connection.execute("PRAGMA secure_delete = ON")

    def trouble(self, error: DBAPIError) -> WaymootError:
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return Damaged(self.file)
        if code == sqlite3.SQLITE_BUSY:
            return Locked(self.file, backend.LOCKED)
        if code == sqlite3.SQLITE_FULL:
            return self._full()
        if code in TROUBLES:
            return backend.Trouble(self.file, TROUBLES[code])
        return WaymootError(f"{self.file} cannot be used: {error.orig}")

    def holds(self, table: str) -> bool:
        return self.file.exists()

    def check(self) -> None:
        """Read every page, and raise if one is damaged."""
        with self.transaction("BEGIN") as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise Damaged(self.file)

    def probe(self) -> None:
        """Raise if a test write fails, or the disk is full.

        The second check is needed because the write-ahead log still has room for a while after the disk is full.
        """
        if shutil.disk_usage(self.file.parent).free < backend.PROBE_BYTES:
            raise self._full()
        with suppress(Locked), self._short_wait() as connection:
            connection.exec_driver_sql(self.begin_writing)
            connection.exec_driver_sql(f"CREATE TABLE probe AS SELECT zeroblob({backend.PROBE_BYTES})")
            connection.exec_driver_sql("DROP TABLE probe")

    def scrub(self) -> None:
        """Empty the write-ahead log, which keeps old pages with deleted rows. In the file itself they are zeroed.

        A checkpoint blocks writers while it waits for readers. So it gives up soon, pauses for the writers, and raises
        Lingering.
        """
        with self._short_wait() as connection:
            hindered = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if hindered:
            time.sleep(WRITERS_TURN_S)
            raise Lingering(f"a long read holds old pages of {self.file}")

    @contextmanager
    def _short_wait(self) -> Iterator[Connection]:
        """A connection that waits only SHORT_WAIT_MS for a lock."""
        with self.transaction(f"PRAGMA busy_timeout = {SHORT_WAIT_MS}") as connection:
            try:
                yield connection
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(1000 * backend.BUSY_S)}").close()

    def _full(self) -> WaymootError:
        """The error for a full disk. It names the folder, so that the store and the log report the same problem."""
        return backend.Trouble(self.file.parent, backend.FULL)
