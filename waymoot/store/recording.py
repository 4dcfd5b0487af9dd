"""Single writes: what ContextAg does to the store."""

from datetime import UTC, datetime, tzinfo
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, or_, select, update

from ontology.content import Problem
from ontology.fields import Position
from ontology.records import Befriend, CheckIn, Listing, Rate, Receipt, Trust, Visit
from waymoot.clock import zone_at
from waymoot.evidence import USER_COLUMNS
from waymoot.hours import tidied
from waymoot.store import schema, versions
from waymoot.store.database import Store, upsert
from waymoot.store.receipts import once
from waymoot.store.schema import checkins, friends, models, places, ratings, trust

Entry = Rate | CheckIn | Befriend | Trust
ENVELOPE = {"act", "key", "remove"}


def record(store: Store, write: Entry | Listing, for_both: bool, mark: str | None = None) -> Receipt | Problem:
    """`for_both` says that the writer may speak for both sides of a friendship. `mark` is its fingerprint."""
    if isinstance(write, Listing):
        return once(store, mark, lambda connection: _relist(connection, write))
    return once(store, mark, lambda connection: _enter(connection, write, for_both))


def _enter(connection: Connection, write: Entry, for_both: bool) -> Receipt | Problem:
    note = None
    if write.remove:
        if not _remove(connection, write):
            return Receipt(version=versions.current(connection), note="there was nothing to take back")
    elif isinstance(write, Befriend):
        note = _befriend(connection, write, for_both)
    elif isinstance(write, Trust):
        _put(connection, trust, write.model_dump(exclude=ENVELOPE))
    elif _is_offered(connection, write.place, write.user):
        note = _visit(connection, write)
    else:
        return _no_place(write.place)
    return Receipt(version=versions.touch(connection, write.mentions()), note=note)


def _relist(connection: Connection, listing: Listing) -> Receipt | Problem:
    """The rows of a removed place stay as evidence, but for its owner's: without its listing, it is not private."""
    columns = listing.particulars.model_dump(include=None if listing.only is None else set[str](listing.only))
    if "categories" in columns:
        columns["categories"] = ";".join(dict.fromkeys(columns["categories"] or ())) or None
    stored = connection.execute(select(places).filter_by(id=listing.id)).first()
    if stored is None and (listing.remove or listing.only is not None):
        return _no_place(listing.id)
    owner = stored and stored.private_to
    if (
        stored
        and not owner
        and (listing.remove or columns.get("private_to"))
        and _holds_back_others(connection, listing)
    ):
        why = "without a public place, all that are rated or visited would be offered again; list another one first"
        return Problem(error=f"{listing.id} is the last public place: {why}", cause="invalid")
    if stored is None:
        _put(connection, places, {"id": listing.id} | columns)
    elif listing.remove:
        connection.execute(delete(places).filter_by(id=listing.id))
        for table in (ratings, checkins) if owner else ():
            connection.execute(delete(table).filter_by(user=owner, place=listing.id))
    elif columns:
        connection.execute(update(places).filter_by(id=listing.id).values(columns))
    unreadable = (hours := columns.get("opening_hours")) and not tidied(hours)
    note = "done, but its opening hours cannot be read, and so count as unknown" if unreadable else None
    version = versions.touch(connection, [owner] if owner else [], [listing.id])
    return Receipt(version=version, note=note, private_to=owner)


def _holds_back_others(connection: Connection, listing: Listing) -> bool:
    """While the store lists no public place, every unlisted one that a row mentions is offered."""
    if connection.scalar(select(exists().where(places.c.private_to.is_(None), places.c.id != listing.id))):
        return False
    staying = select(places.c.id).where(places.c.id != listing.id) if listing.remove else select(places.c.id)
    return any(
        connection.scalar(select(exists().where(table.c.place.not_in(staying)))) for table in (ratings, checkins)
    )


def forget(store: Store, user: str, mark: str | None = None) -> Receipt:
    """Erase every row that names the user, and their private places."""

    def erase(connection: Connection) -> Receipt:
        erased = connection.execute(delete(places).where(places.c.private_to == user)).rowcount
        if erased:  # their ids may tell whose they were. Agents go on with the copies that they hold
            connection.execute(delete(models))
        for name, columns in USER_COLUMNS.items():
            table = schema.DATA[name]
            naming = or_(*(table.c[column] == user for column in columns))
            erased += connection.execute(delete(table).where(naming)).rowcount
        note = f"rows erased: {erased}" if erased else "no row names this user; ids are kept exactly, letter case too"
        return Receipt(version=versions.touch_everything(connection), note=note)

    return once(store, mark, erase)


def position(store: Store, visit: Visit) -> Position | None:
    """Of the visit's place, if it has one and the visitor may know of it."""
    located = select(places.c.lat, places.c.lon).where(places.c.id == visit.place, places.c.lat.is_not(None))
    with store.reading() as connection:
        found = connection.execute(located.where(_visible_to(visit.user))).first()
    return (found.lat, found.lon) if found else None


def _no_place(place: str) -> Problem:
    return Problem(error=f"there is no place with the id {place}; ids are kept exactly as imported", cause="unknown")


def _visible_to(user: str) -> ColumnElement[bool]:
    return or_(places.c.private_to.is_(None), places.c.private_to == user)


def _visit(connection: Connection, visit: Rate | CheckIn) -> str | None:
    time = schema.stamp(visit.time or datetime.now(UTC), _zone(connection, visit.place))
    row = visit.model_dump(mode="json", exclude=ENVELOPE) | {"time": time}
    later = select(ratings.c.time).filter_by(user=visit.user, place=visit.place).where(ratings.c.time > time)
    if isinstance(visit, CheckIn):
        _put(connection, checkins, row | {"count": 1})
    elif visit.time and connection.scalar(later):
        return "a later rating stands"
    else:
        _put(connection, ratings, row)
    return None


def _befriend(connection: Connection, wish: Befriend, for_both: bool) -> str | None:
    pair = schema.pair(wish.user, wish.friend)
    stored = connection.execute(select(friends).where(friends.c.pair == pair)).first()
    agreed = for_both or (stored is not None and (not stored.pending or stored.user == wish.friend))
    _put(connection, friends, {"pair": pair, "user": wish.user, "friend": wish.friend, "pending": not agreed})
    return None if agreed else "pending until the other side befriends this user too"


def _remove(connection: Connection, write: Entry) -> int:
    if isinstance(write, Befriend):
        statement = delete(friends).filter_by(pair=schema.pair(write.user, write.friend))
    elif isinstance(write, Trust):
        statement = delete(trust).filter_by(user=write.user, trusts=write.trusts)
    elif isinstance(write, Rate):
        statement = delete(ratings).filter_by(user=write.user, place=write.place)
    else:
        there = {"user": write.user, "place": write.place}
        latest = connection.scalar(select(checkins.c.time).filter_by(**there).order_by(checkins.c.time.desc()).limit(1))
        time = schema.stamp(write.time, _zone(connection, write.place)) if write.time else latest
        one_of_several = update(checkins).filter_by(**there, time=time).where(checkins.c["count"] > 1)
        if connection.execute(one_of_several.values(count=checkins.c["count"] - 1)).rowcount:
            return 1
        statement = delete(checkins).filter_by(**there, time=time)
    return connection.execute(statement).rowcount


def _put(connection: Connection, table: Table, row: dict[str, Any]) -> None:
    """Replace the row that has its key, in every column."""
    statement = upsert(connection, table).values(**row, seq=versions.next_seq(connection, 1).start)
    values = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    connection.execute(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values))


def _is_offered(connection: Connection, place: str, user: str) -> bool:
    """Another user's private place is as unknown as one that is not there."""
    if listed := connection.execute(select(places.c.private_to).where(places.c.id == place)).first():
        return listed.private_to in (None, user)
    if connection.scalar(select(exists().where(places.c.private_to.is_(None)))):
        return False
    return any(connection.scalar(select(exists().where(table.c.place == place))) for table in (ratings, checkins))


def _zone(connection: Connection, place: str) -> tzinfo:
    found = connection.execute(select(places.c.lat, places.c.lon).where(places.c.id == place)).first()
    return zone_at(*found) if found else UTC
