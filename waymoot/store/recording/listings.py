"""Adding, changing and removing one place."""

from typing import Any

from sqlalchemy import Connection, delete, exists, select, update

from ontology.content import Problem
from ontology.records import Listing, Receipt
from ontology.tables import PLACE_COLUMNS, TABLES_WITH_PLACE
from waymoot.store import versions
from waymoot.store.places import PHOTO_ID, is_known, no_place, offers_unlisted
from waymoot.store.rows import holds, put
from waymoot.store.schema import DATA, checkins, places, ratings
from waymoot.world.hours import tidied


def write(connection: Connection, listing: Listing) -> Receipt | Problem:
    """Add, replace, change or remove the place."""
    given = listing.particulars.model_dump(include=None if listing.only is None else set(listing.only))
    cells = {name: PLACE_COLUMNS[name].to_stored(value) for name, value in given.items()}
    stored = connection.execute(select(places.c.private_to).filter_by(id=listing.id)).first()
    if stored is None:
        return _add(connection, listing, cells)
    owner = stored.private_to
    if not owner and (listing.remove or cells.get("private_to")) and _would_offer_unlisted(connection, listing):
        why = "without a public place, all that are rated or visited would be offered again; list another one first"
        return Problem(error=f"{listing.id} is the last public place: {why}", cause="invalid")
    if listing.remove:
        _remove(connection, listing.id, owner)
    elif cells:
        connection.execute(update(places).filter_by(id=listing.id).values(cells))
    return _receipt(connection, listing.id, cells, owner)


def drop_if_unvisited(connection: Connection, place: str, user: str) -> bool:
    """Remove a place made from the user's photos, if they have no check-in or rating there. True if it was removed."""
    visited = (holds(connection, table, user=user, place=place) for table in (ratings, checkins))
    if not PHOTO_ID.fullmatch(place) or any(visited) or not holds(connection, places, id=place, private_to=user):
        return False
    _remove(connection, place, user)
    return True


def _add(connection: Connection, listing: Listing, cells: dict[str, Any]) -> Receipt | Problem:
    if listing.remove or listing.only is not None:
        return no_place(listing.id)
    if all(cell is None for cell in cells.values()) and is_known(connection, listing.id):
        return Receipt(version=versions.current(connection))  # listing it would withdraw all other unlisted places
    if holds(connection, places, id=listing.id.strip()):
        return Problem(error=f"id: it has space around it; leave that out for {listing.id.strip()}", cause="invalid")
    put(connection, places, {"id": listing.id} | cells)
    return _receipt(connection, listing.id, cells, owner=None)


def _remove(connection: Connection, place: str, owner: str | None) -> None:
    """Rows at the place stay as evidence. Those of a private place's owner go, as nothing would keep them private."""
    connection.execute(delete(places).filter_by(id=place))
    for name in TABLES_WITH_PLACE if owner else ():
        connection.execute(delete(DATA[name]).filter_by(user=owner, place=place))


def _receipt(connection: Connection, place: str, cells: dict[str, Any], owner: str | None) -> Receipt:
    """Raise the version. `owner` is the user to whom the place was private before the write."""
    unreadable = (hours := cells.get("opening_hours")) and not tidied(hours)
    note = "done, but its opening hours cannot be read, and so count as unknown" if unreadable else None
    return Receipt(version=versions.touch(connection, [owner] if owner else [], [place]), note=note, private_to=owner)


def _would_offer_unlisted(connection: Connection, listing: Listing) -> bool:
    """Whether removing this public place, or making it private, would put a place that is not listed on offer."""
    staying = select(places.c.id).where(places.c.id != listing.id) if listing.remove else select(places.c.id)
    return offers_unlisted(connection, without=listing.id) and any(
        connection.scalar(select(exists().where(table.c.place.not_in(staying)))) for table in (ratings, checkins)
    )
