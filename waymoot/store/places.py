"""Writing one place, and what other writes need to know of one."""

import re

from sqlalchemy import Connection, delete, exists, select, update

from ontology.content import Problem
from ontology.fields import Position
from ontology.records import Listing, Receipt
from ontology.tables import PLACE_COLUMNS, TABLES_WITH_PLACE
from waymoot.store import versions
from waymoot.store.rows import holds, put
from waymoot.store.schema import DATA, checkins, places, ratings
from waymoot.world.hours import tidied

PHOTO_ID = re.compile(r"photo-[0-9a-f]{16}")
"""The id that `photos import` gives to a private place."""


def relist(connection: Connection, listing: Listing) -> Receipt | Problem:
    """The rows of a removed place stay as evidence, but for its owner's: without its listing, it is not private."""
    given = listing.particulars.model_dump(include=None if listing.only is None else set(listing.only))
    columns = {name: PLACE_COLUMNS[name].to_stored(value) for name, value in given.items()}
    stored = connection.execute(select(places).filter_by(id=listing.id)).first()
    if stored is None and (listing.remove or listing.only is not None):
        return no_place(listing.id)
    if stored is None and all(value is None for value in columns.values()) and is_offered(connection, listing.id):
        return Receipt(version=versions.current(connection))  # listing it would withdraw all other unlisted places
    if stored is None and holds(connection, places, id=listing.id.strip()):
        return Problem(error=f"id: it has space around it; leave that out for {listing.id.strip()}", cause="invalid")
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
        put(connection, places, {"id": listing.id} | columns)
    elif listing.remove:
        connection.execute(delete(places).filter_by(id=listing.id))
        for name in TABLES_WITH_PLACE if owner else ():
            connection.execute(delete(DATA[name]).filter_by(user=owner, place=listing.id))
    elif columns:
        connection.execute(update(places).filter_by(id=listing.id).values(columns))
    unreadable = (hours := columns.get("opening_hours")) and not tidied(hours)
    note = "done, but its opening hours cannot be read, and so count as unknown" if unreadable else None
    version = versions.touch(connection, [owner] if owner else [], [listing.id])
    return Receipt(version=version, note=note, private_to=owner)


def drop_if_unvisited(connection: Connection, place: str, user: str) -> bool:
    """Remove a place that the user's photos made, once they have no check-in or rating there. Whether it went."""
    visited = (holds(connection, table, user=user, place=place) for table in (ratings, checkins))
    if not PHOTO_ID.fullmatch(place) or any(visited):
        return False
    return bool(connection.execute(delete(places).filter_by(id=place, private_to=user)).rowcount)


def is_offered(connection: Connection, place: str, user: str | None = None) -> bool:
    """Another user's private place is as unknown as one that is not there."""
    if listed := connection.execute(select(places.c.private_to).where(places.c.id == place)).first():
        return listed.private_to in (None, user)
    if holds(connection, places, private_to=None):
        return False
    return any(holds(connection, table, place=place) for table in (ratings, checkins))


def position(connection: Connection, place: str) -> Position | None:
    found = connection.execute(select(places.c.lat, places.c.lon).filter_by(id=place)).first()
    return (found.lat, found.lon) if found and found.lat is not None else None


def no_place(place: str) -> Problem:
    return Problem(error=f"there is no place with the id {place}; ids are kept exactly as imported", cause="unknown")


def _holds_back_others(connection: Connection, listing: Listing) -> bool:
    """While the store lists no public place, every unlisted one that a row mentions is offered."""
    if connection.scalar(select(exists().where(places.c.private_to.is_(None), places.c.id != listing.id))):
        return False
    staying = select(places.c.id).where(places.c.id != listing.id) if listing.remove else select(places.c.id)
    return any(
        connection.scalar(select(exists().where(table.c.place.not_in(staying)))) for table in (ratings, checkins)
    )
