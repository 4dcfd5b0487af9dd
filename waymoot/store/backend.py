"""The interface that SQLite and PostgreSQL implement for the store and the log."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from ontology.errors import WaymootError

BUSY_S = 30
LOCKED = "is locked by a long import or another program; let that end, and try again"
FULL = "cannot take more, as the disk is full; free some space, and try again"
PROBE_BYTES = 2**16
"""The size of a probe's write. It is more than any single write, so a probe fails wherever such a write would."""


class Trouble(WaymootError):
    """A database failure of a known kind. `what` describes it without a path or address, so anyone may be shown it."""

    def __init__(self, where: object, what: str) -> None:
        super().__init__(f"{where} {what}")
        self.what = what


class Backend(ABC):
    """One database. Readers see a snapshot and never wait. Writers take turns, so versions are committed in order."""

    name: str
    """What error messages call it. It holds no password."""
    engine: Engine
    begin_reading: ClassVar[str]
    begin_writing: str

    @contextmanager
    def transaction(self, begin: str) -> Iterator[Connection]:
        """Run a transaction that starts with the statement `begin`. Database errors become `WaymootError`s."""
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(begin).close()
                yield connection
        except DBAPIError as error:
            raise self.trouble(error) from error

    @abstractmethod
    def trouble(self, error: DBAPIError) -> WaymootError:
        """Translate the driver's error into one that says what is wrong and what to do."""

    @abstractmethod
    def holds(self, table: str) -> bool:
        """Whether the table has been created. This check creates nothing."""

    @abstractmethod
    def probe(self) -> None:
        """Raise if the database cannot be written.

        The test write leaves nothing behind, and waits for no other writer.
        """

    def check(self) -> None:
        """Raise if the database is damaged."""
        return

    def scrub(self) -> None:
        """Remove leftover copies of deleted rows from the disk, as far as this kind of database allows."""
        return
