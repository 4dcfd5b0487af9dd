"""A database on a PostgreSQL server, which several machines can share."""

from typing import Any

from sqlalchemy import URL, create_engine, event, inspect
from sqlalchemy.exc import ArgumentError, DBAPIError

from ontology.errors import NotReady, WaymootError
from waymoot.store import backend

STORE_LOCK, LOG_LOCK = 0x7761796D_00000001, 0x7761796D_00000002
TROUBLES = {
    "55P03": backend.LOCKED,
    "53100": backend.FULL,
    "25006": "is read-only; name the primary server in WAYMOOT_STORE_URL",
    "42501": "does not let this role create or change its tables; make the role the database's owner",
}
TIMEOUTS = {"connect_timeout": "5", "tcp_user_timeout": "15000", "keepalives_idle": "5", "keepalives_interval": "5"}
"""Without these, TCP takes a quarter of an hour or more to notice a machine that has vanished."""


class Postgres(backend.Backend):
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, url: URL, durable: bool) -> None:
        self.name = f"the PostgreSQL database {url.database or url.username}"
        unflushed = "" if durable else "SET LOCAL synchronous_commit = off; "
        lock = f"SELECT pg_advisory_xact_lock({STORE_LOCK if durable else LOG_LOCK})"
        self.begin_writing = f"BEGIN ISOLATION LEVEL READ COMMITTED; {unflushed}{lock}"
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg", query={**TIMEOUTS, **url.query}),
                connect_args={"autocommit": True, "client_encoding": "utf8"},  # transactions are begun by name
                hide_parameters=True,
                pool_pre_ping=True,
                pool_size=2,
                max_overflow=8,
            )
        except ImportError:
            raise WaymootError('PostgreSQL needs the `postgres` extra: pip install ".[postgres]"') from None
        except ArgumentError as error:
            raise WaymootError(f"WAYMOOT_STORE_URL is wrong: {error}") from None

        @event.listens_for(self.engine, "connect")
        def configure(connection: Any, _: Any) -> None:
            connection.execute(f"SET lock_timeout = {round(1000 * backend.BUSY_S)}")
            for name in ("idle", "interval", "count"):  # so that a writer whose machine has vanished loses the lock
                connection.execute(f"SET tcp_keepalives_{name} = 4")

    def trouble(self, error: DBAPIError) -> WaymootError:
        """Translate the driver's error. Only its first line is shown, because the others may quote a row."""
        state, words = getattr(error.orig, "sqlstate", None) or "", str(error.orig).partition("\n")[0]
        if error.connection_invalidated or error.statement is None:
            return NotReady(f"{self.name} cannot be reached: {words}; check its server and WAYMOOT_STORE_URL")
        if state in TROUBLES:
            return backend.Trouble(self.name, TROUBLES[state])
        return WaymootError(f"{self.name} cannot be used: {words}")

    def probe(self) -> None:
        rows = f"SELECT repeat('x', 1024) FROM generate_series(1, {backend.PROBE_BYTES // 1024})"
        with self.transaction("BEGIN") as connection:
            connection.exec_driver_sql(f"CREATE TEMPORARY TABLE probe ON COMMIT DROP AS {rows}")

    def holds(self, table: str) -> bool:
        with self.transaction(self.begin_reading) as connection:
            return inspect(connection).has_table(table)
