"""Transactions on the store and the log, under SQLite or PostgreSQL."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Executable, Table, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite

from ontology.errors import NotReady, WaymootError
from waymoot.home import Home
from waymoot.store import schema, versions
from waymoot.store.postgres import Postgres
from waymoot.store.sqlite import Sqlite

Upsert = sqlite.Insert | postgresql.Insert


class Database:
    def __init__(self, where: Path | str, durable: bool) -> None:
        """`where` is an SQLite file or a PostgreSQL URL. If `durable`, a commit waits until it is on the disk."""
        self.file = where if isinstance(where, Path) else None
        self.backend = Sqlite(where, durable) if isinstance(where, Path) else Postgres(make_url(where), durable)
        self.name = self.backend.name

    def reading(self) -> AbstractContextManager[Connection]:
        return self.backend.transaction(self.backend.begin_reading)

    def writing(self) -> AbstractContextManager[Connection]:
        return self.backend.transaction(self.backend.begin_writing)

    def close(self) -> None:
        self.backend.engine.dispose()


class Store(Database):
    def __init__(self, where: Home | Path) -> None:
        super().__init__(where.postgres_url or where.store_file if isinstance(where, Home) else where, durable=True)

    @classmethod
    def open(cls, home: Home) -> Self:
        """Open the home's store. Raises NotReady until the server has migrated it to this release."""
        store = cls(home)
        if not (store.exists() and store.is_current()):
            raise NotReady(f"there is no store of this release in {store.name}; `waymoot up` prepares it")
        return store

    def exists(self) -> bool:
        return self.backend.holds(schema.counter.name)

    def revision(self) -> str | None:
        """The number of the last migration applied, or None if there was none."""
        with self.reading() as connection:
            if inspect(connection).has_table("alembic_version"):
                return connection.scalar(text("SELECT version_num FROM alembic_version"))
        return None

    def is_current(self) -> bool:
        """Whether all migrations are applied. Raises if the store comes from a newer release."""
        revision = self.revision() or ""
        if revision > schema.REVISION:
            raise WaymootError(f"{self.name} comes from a newer release; upgrade Waymoot")
        return revision == schema.REVISION

    def version(self) -> int:
        """The number that every write raises."""
        with self.reading() as connection:
            return versions.current(connection)


def upsert(dialect: str, table: Table) -> Upsert:
    """An INSERT that supports ON CONFLICT, which SQLAlchemy defines separately for each database."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def run_for_each(connection: Connection, statement: Executable, names: list[str], rows: Iterable[Sequence[Any]]) -> int:
    """Run the statement once for each row, and return how many rows it changed.

    `names` are the parameters that a row's values stand for. The rows go straight to the driver, because SQLAlchemy's
    work on each would take longer than the database's.
    """
    compiled = _compiled(connection.dialect, statement, tuple(names))
    pick = itemgetter(*map(names.index, compiled.positiontup))
    values = list(map(pick, rows)) if len(compiled.positiontup) > 1 else [(pick(row),) for row in rows]
    return connection.exec_driver_sql(compiled.string, values).rowcount if values else 0


@lru_cache(16)
def _compiled(dialect: Any, statement: Any, names: tuple[str, ...]) -> Any:
    positional = type(dialect)(paramstyle="qmark" if dialect.name == "sqlite" else "format")
    return statement.compile(dialect=positional, column_keys=list(names), for_executemany=True)
