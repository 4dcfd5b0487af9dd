"""Rows that depend on other rows, and that an import removes with them, as a single write would.

Trust ends with its friendship, and a place made from photos with its owner's last visit. Feedback on that place goes
with it. If the import includes the dependent rows' own table, that table decides, and nothing is removed here.
"""

from sqlalchemy import Connection, bindparam, delete, exists, or_, select

from waymoot.store import schema
from waymoot.store.database import run_for_each
from waymoot.store.places import PHOTO_ID
from waymoot.store.schema import checkins, feedback, friends, places, ratings, trust
from waymoot.tables import Tables

Keys = dict[str, set[tuple[str, ...]]]
"""Primary keys, by table."""


def find(connection: Connection, tables: Tables) -> Keys:
    """The rows that depend on a stored row which importing these tables might remove."""
    keys: Keys = {}
    if "friends" in tables and "trust" not in tables:
        pairs = [trust.c.user + "\n" + trust.c.trusts, trust.c.trusts + "\n" + trust.c.user]
        agreed = exists().where(friends.c.pair.in_(pairs), ~friends.c.pending)
        keys["trust"] = set(map(tuple, connection.execute(select(trust.c.user, trust.c.trusts).where(agreed))))
    if tables.keys() & {"ratings", "checkins"} and "private_to" not in tables.get("places", ()):
        visits = [
            exists().where(t.c.user == places.c.private_to, t.c.place == places.c.id) for t in (ratings, checkins)
        ]
        visited = connection.scalars(select(places.c.id).where(places.c.private_to.is_not(None), or_(*visits)))
        keys["places"] = {(place,) for place in visited if PHOTO_ID.fullmatch(place)}
        if "feedback" not in tables:
            at_own = (feedback.c.place == places.c.id) & (feedback.c.user == places.c.private_to)
            rows = connection.execute(select(*feedback.primary_key).join(places, at_own).where(or_(*visits)))
            keys["feedback"] = {tuple(row) for row in rows if PHOTO_ID.fullmatch(row.place)}
    return keys


def drop_orphans(connection: Connection, tables: Tables, before: Keys) -> dict[str, int]:
    """Remove the rows that `find` gave before the import, and gives no longer. Returns how many, by table."""
    dropped = {}
    for name, keys in find(connection, tables).items():
        if gone := before[name] - keys:
            key = schema.DATA[name].primary_key.columns
            statement = delete(schema.DATA[name]).where(*(column == bindparam(column.name) for column in key))
            run_for_each(connection, statement, key.keys(), gone)
            dropped[name] = len(gone)
    return dropped
