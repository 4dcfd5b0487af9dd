"""The store's version, and the bounded note of whose rows each version changed."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select, update

from waymoot.store.schema import changes, counter

REMEMBERED = 1000
"""A reader that is more versions behind than this reloads everything."""


def current(connection: Connection) -> int:
    return int(connection.execute(select(counter.c.version)).scalar_one())


def last_reload(connection: Connection) -> int:
    return int(connection.execute(select(counter.c.reloaded)).scalar_one())


def touch(connection: Connection, users: Collection[str]) -> int:
    """Raise the version for a write to the rows of these users."""
    version = current(connection) + 1
    connection.execute(update(counter).values(version=version))
    connection.execute(insert(changes), [{"version": version, "user": user} for user in users])
    connection.execute(delete(changes).where(changes.c.version <= version - REMEMBERED))
    return version


def touch_everything(connection: Connection) -> int:
    version = current(connection) + 1
    connection.execute(update(counter).values(version=version, reloaded=version))
    connection.execute(delete(changes))
    return version


def touched_since(connection: Connection, version: int) -> set[str] | None:
    """The users whose rows to read again, or None for everything."""
    if last_reload(connection) > version or current(connection) - version > REMEMBERED:
        return None
    return set(connection.scalars(select(changes.c.user).where(changes.c.version > version)))


def next_seq(connection: Connection, count: int) -> range:
    """Places in the order of arrival for that many rows."""
    end = connection.execute(update(counter).values(seq=counter.c.seq + count).returning(counter.c.seq)).scalar_one()
    return range(end - count, end)
