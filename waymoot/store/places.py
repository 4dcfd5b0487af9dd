"""Looking up one place: whether it is known, and where it is."""

import re

from sqlalchemy import Connection, bindparam, exists, false, literal, or_, select, true

from ontology.content import Problem
from ontology.fields import Position
from waymoot.evidence.offering import known
from waymoot.store.schema import checkins, places, ratings

PHOTO_ID = re.compile(r"photo-[0-9a-f]{16}")
"""The id that `photos import` gives to a private place."""
PUBLIC = places.c.private_to.is_(None)
_PLACE = bindparam("place", type_=places.c.id.type)
_IS_KNOWN = select(literal(1)).where(  # in WHERE, the database skips the slow search for visits if it can
    ~exists().where(places.c.id == _PLACE, ~PUBLIC, places.c.private_to.is_distinct_from(bindparam("user"))),
    known(
        listed=exists().where(places.c.id == _PLACE),
        visited=or_(*(exists().where(table.c.place == _PLACE) for table in (ratings, checkins))),
        any_public=exists().where(PUBLIC),
    ),
)


def is_known(connection: Connection, place: str, user: str | None = None) -> bool:
    """Whether this user can know of the place. That holds of a hidden one, but not of another user's private one."""
    return bool(connection.scalar(_IS_KNOWN, {"place": place, "user": user}))


def offers_unlisted(connection: Connection, without: str | None = None) -> bool:
    """Whether visited places that are not listed are offered, or would be if the place `without` were not public."""
    rule = known(listed=false(), visited=true(), any_public=exists().where(PUBLIC, places.c.id != without))
    return bool(connection.scalar(select(literal(1)).where(rule)))


def position(connection: Connection, place: str) -> Position | None:
    found = connection.execute(select(places.c.lat, places.c.lon).filter_by(id=place)).first()
    return (found.lat, found.lon) if found and found.lat is not None else None


def no_place(place: str) -> Problem:
    return Problem(error=f"there is no place with the id {place}; ids are kept exactly as imported", cause="unknown")
