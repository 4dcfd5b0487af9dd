"""Reading a page of rows, or the tables' sizes, straight from the database."""

from sqlalchemy import func, select

from ontology.rows import Rows, RowsWanted
from waymoot.store import schema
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
    items = [{**row, "time": f"{row['time']}Z" if row.get("time") else None} for row in found[: wanted.limit]]
    return Rows.model_validate({"items": items, "next": str(items[-1]["seq"]) if len(found) > len(items) else None})


def sizes(store: Store) -> dict[str, int]:
    with store.reading() as connection:
        counts = {name: select(func.count()).select_from(table) for name, table in schema.DATA.items()}
        return {name: connection.execute(count).scalar_one() for name, count in counts.items()}
