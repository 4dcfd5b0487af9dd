"""The store's version, which every write raises, and which users and places the recent versions changed."""

from collections.abc import Collection, Iterable
from typing import NamedTuple
from zlib import crc32

from sqlalchemy import Connection, bindparam, delete, exists, false, insert, select, true, union, update

from waymoot.store import schema
from waymoot.store.schema import changes, counter, place_changes

REMEMBERED = 10_000
"""A reader that is more versions behind than this reloads everything."""
MOST_TOUCHED = 20_000
"""So does one that would have to read more ids than this. SQLite binds at most 32,766 parameters in a query."""
BUCKET, BUCKETS = "\t", 4096
"""A forgotten id is noted only by its hash bucket: this prefix, which no id can have, and a number below BUCKETS."""
_CHANGED = union(
    select(true(), changes.c.user).where(changes.c.version > bindparam("since")),
    select(false(), place_changes.c.place).where(place_changes.c.version > bindparam("since")),
)


class Touched(NamedTuple):
    """The ids of the users and places that some writes changed."""

    users: set[str]
    places: set[str]


def current(connection: Connection) -> int:
    return int(connection.exec_driver_sql("SELECT version FROM counter").scalar_one())


def last_reload(connection: Connection) -> int:
    """The latest version after which readers had to reload everything."""
    return int(connection.execute(select(counter.c.reloaded)).scalar_one())


def last_forget(connection: Connection) -> int:
    """The latest version that forgot a user."""
    return int(connection.execute(select(counter.c.forgotten)).scalar_one())


def touched_since(
    connection: Connection, version: int, known_users: Iterable[str], known_places: Iterable[str]
) -> Touched | None:
    """The users and places to read again after that version, or None if everything must be.

    A forgotten id is found among those that the reader knows, with the others in its bucket. Only then are they read.
    """
    latest, reloaded = connection.exec_driver_sql("SELECT version, reloaded FROM counter").one()
    if reloaded > version or latest - version > REMEMBERED:
        return None
    changed = connection.execute(_CHANGED, {"since": version}).all()
    users = _expanded({id_ for is_user, id_ in changed if is_user}, known_users)
    places = _expanded({id_ for is_user, id_ in changed if not is_user}, known_places)
    return Touched(users, places) if len(users) + len(places) <= MOST_TOUCHED else None


def touch(connection: Connection, users: Collection[str] = (), places: Collection[str] = ()) -> int:
    """Raise the version for a write to the rows of these users, and to these places."""
    version = current(connection) + 1
    connection.execute(update(counter).values(version=version))
    for table, column, ids in ((changes, "user", users), (place_changes, "place", places)):
        if ids:
            connection.execute(insert(table), [{"version": version, column: id_} for id_ in ids])
            connection.execute(delete(table).where(table.c.version <= version - REMEMBERED))
    return version


def touch_forgotten(
    connection: Connection, users: Collection[str], places: Collection[str], others: Collection[str]
) -> int:
    """Raise the version for forgetting a user's ids, with their private `places` and their ties to `others`.

    Each id gives way to its bucket in earlier versions too. So does that of every place that has been removed, as it
    may once have been theirs.
    """
    connection.execute(delete(changes).where(changes.c.user.in_(users)))
    is_gone = ~exists().where(schema.places.c.id == place_changes.c.place)
    removed = delete(place_changes).where(is_gone, ~place_changes.c.place.startswith(BUCKET))
    gone = {*places, *connection.scalars(removed.returning(place_changes.c.place))}
    version = touch(connection, {*map(_marker, users), *others}, set(map(_marker, gone)))
    connection.execute(update(counter).values(forgotten=version))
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


def _bucket(id_: str) -> int:
    return crc32(id_.encode()) % BUCKETS


def _marker(id_: str) -> str:
    return f"{BUCKET}{_bucket(id_)}"


def _expanded(changed: set[str], known: Iterable[str]) -> set[str]:
    """The changed ids, with each bucket replaced by the known ids in it."""
    marked = {id_ for id_ in changed if id_.startswith(BUCKET)}
    if not marked:
        return changed
    buckets = {int(id_.removeprefix(BUCKET)) for id_ in marked}
    return (changed - marked) | {id_ for id_ in known if _bucket(id_) in buckets}
