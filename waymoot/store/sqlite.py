"""A database in one file, the default."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, create_engine, event
from sqlalchemy.exc import DBAPIError

from ontology.errors import WaymootError
from waymoot.store import backend

TROUBLES = {
    sqlite3.SQLITE_BUSY: backend.LOCKED,
    sqlite3.SQLITE_FULL: backend.FULL,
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
        return WaymootError(f"{self.file} {TROUBLES.get(code, f'cannot be used: {error.orig}')}")

    def holds(self, table: str) -> bool:
        return self.file.exists()

    def check(self) -> None:
        """Read every page."""
        with self.transaction("BEGIN") as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise Damaged(self.file)

    def scrub(self) -> None:
        """Deleted rows are zeroed in the file, but their old pages linger in the write-ahead log until this."""
        with self.transaction("SELECT 1") as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise Lingering(f"a long read holds old pages of {self.file}")
