"""Writing and finding one row."""

from typing import Any

from sqlalchemy import Connection, Table, select

from waymoot.store import versions
from waymoot.store.database import upsert


def put(connection: Connection, table: Table, row: dict[str, Any]) -> None:
    """Insert the row, or replace every column of the one that has its key."""
    statement = upsert(connection.dialect.name, table).values(**row, seq=versions.next_seq(connection, 1).start)
    values = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    connection.execute(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values))


def holds(connection: Connection, table: Table, **values: Any) -> bool:
    """Whether the table has a row with all these values."""
    return bool(connection.scalar(select(select(table).filter_by(**values).exists())))
