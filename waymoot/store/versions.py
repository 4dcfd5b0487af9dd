"""The store's version, which every write raises, and which users and places the recent versions changed."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select, update

from waymoot.store.schema import changes, counter, place_changes

REMEMBERED = 1000
"""A reader that is more versions behind than this reloads everything."""


def current(connection: Connection) -> int:
    return int(connection.exec_driver_sql("SELECT version FROM counter").scalar_one())


def last_reload(connection: Connection) -> int:
    """The latest version after which readers had to reload everything."""
    return int(connection.execute(select(counter.c.reloaded)).scalar_one())


def touch(connection: Connection, users: Collection[str] = (), places: Collection[str] = ()) -> int:
    """Raise the version for a write to the rows of these users, and to these places."""
    version = current(connection) + 1
    connection.execute(update(counter).values(version=version))
    for table, column, ids in ((changes, "user", users), (place_changes, "place", places)):
        if ids:
            connection.execute(insert(table), [{"version": version, column: id_} for id_ in ids])
            connection.execute(delete(table).where(table.c.version <= version - REMEMBERED))
    return version


def touch_everything(connection: Connection) -> int:
    """Raise the version for a write after which readers must reload everything, such as an import."""
    version = current(connection) + 1
    connection.execute(update(counter).values(version=version, reloaded=version))
    connection.execute(delete(changes))
    connection.execute(delete(place_changes))
    return version


def next_seq(connection: Connection, count: int) -> range:
    """Reserve that many `seq` numbers, which record the order in which rows arrive."""
    end = connection.execute(update(counter).values(seq=counter.c.seq + count).returning(counter.c.seq)).scalar_one()
    return range(end - count, end)
