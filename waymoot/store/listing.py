"""Reading a page of rows, or the tables' sizes, straight from the database."""

from typing import Any

from sqlalchemy import func, select

from ontology.rows import Rows, RowsWanted
from ontology.tables import TABLES, USER_COLUMNS
from waymoot.store import schema, users
from waymoot.store.database import Store


def rows_of(store: Store, wanted: RowsWanted) -> Rows:
    """One page of a user's rows, the latest written first. A friendship is listed for both its sides."""
    table = schema.DATA[wanted.table]
    query = select(table).order_by(table.c.seq.desc()).limit(wanted.limit + 1)
    if table is schema.friends:
        query = query.where((table.c.user == wanted.user) | (table.c.friend == wanted.user))
    else:
        query = query.filter_by(**wanted.model_dump(include={"user", "place", "trusts"}))
    if wanted.after is not None:
        query = query.where(table.c.seq < wanted.after)
    with store.reading() as connection:
        found = connection.execute(query).mappings().all()
    items = [_in_utc(dict(row)) for row in found[: wanted.limit]]
    return Rows.model_validate({"items": items, "next": str(items[-1]["seq"]) if len(found) > len(items) else None})


def all_rows_of(store: Store, user: str) -> dict[str, list[dict[str, Any]]]:
    """The rows that name the user, and their private places, in the order of their arrival."""
    theirs = {name: users.names(schema.DATA[name], user) for name in USER_COLUMNS}
    found: dict[str, list[dict[str, Any]]] = {}
    with store.reading() as connection:
        for name, names_them in (theirs | {"places": schema.places.c.private_to == user}).items():
            columns, table = TABLES[name].columns, schema.DATA[name]
            rows = connection.execute(
                select(*table.c[tuple(columns)]).where(names_them).order_by(table.c.seq)
            ).mappings()
            found[name] = [_in_utc({key: columns[key].from_stored(cell) for key, cell in row.items()}) for row in rows]
    return found


def _in_utc(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"time": f"{row['time']}Z" if row["time"] else None} if "time" in row else row


def sizes(store: Store) -> dict[str, int]:
    with store.reading() as connection:
        counts = {name: select(func.count()).select_from(table) for name, table in schema.DATA.items()}
        return {name: connection.execute(count).scalar_one() for name, count in counts.items()}
