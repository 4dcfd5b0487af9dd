"""Reading a little of the store, without mirroring it."""

from typing import Any

from sqlalchemy import func, select

from waymoot.store import schema
from waymoot.store.database import Store


def rows_of(store: Store, name: str, user: str, before: int | None, count: int) -> list[dict[str, Any]]:
    """The latest written first. A friendship is both sides' row; trust is only its giver's."""
    table = schema.DATA[name]
    own = (table.c.user == user) | (table.c.friend == user) if table is schema.friends else table.c.user == user
    query = select(table).where(own).order_by(table.c.seq.desc()).limit(count)
    with store.reading() as connection:
        rows = connection.execute(query if before is None else query.where(table.c.seq < before)).mappings()
        return [{**row, "time": f"{row['time']}Z" if row.get("time") else None} for row in rows]


def sizes(store: Store) -> dict[str, int]:
    with store.reading() as connection:
        counts = {name: select(func.count()).select_from(table) for name, table in schema.DATA.items()}
        return {name: connection.execute(count).scalar_one() for name, count in counts.items()}
