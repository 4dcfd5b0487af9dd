"""Finding and erasing a user across all tables. A user exists as soon as a row names them."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, or_, select

from ontology.content import Problem
from ontology.records import Receipt
from ontology.tables import USER_COLUMNS
from waymoot.store import generations, schema, versions
from waymoot.store.database import Store
from waymoot.store.rows import holds
from waymoot.store.schema import changes, places


def mistyped(connection: Connection, users: Iterable[str]) -> Problem | None:
    """A problem if a new id is a known user's id with space around it. Storing it would make a second user."""
    for user in users:
        if user != (meant := user.strip()) and _is_known(connection, meant) and not _is_known(connection, user):
            error = f'the user "{user}" has space around the id; leave that out for "{meant}"'
            return Problem(error=error, cause="invalid")
    return None


def private_places(store: Store, user: str) -> set[str]:
    with store.reading() as connection:
        return set(connection.scalars(select(places.c.id).filter_by(private_to=user)))


def erase(connection: Connection, user: str) -> Receipt:
    """Erase every row that names the user, and their private places.

    If the models may have learned from them, which includes rows that were lately removed, a tuning becomes due.
    """
    own = connection.scalars(delete(places).filter_by(private_to=user).returning(places.c.id)).all()
    erased, named = len(own), set[str]()
    for name, columns in USER_COLUMNS.items():
        table = schema.DATA[name]
        rows = connection.execute(delete(table).where(_names(table, user)).returning(*table.c[tuple(columns)])).all()
        erased += len(rows)
        named.update(*rows)
    was_known = erased or holds(connection, changes, user=user)
    version = versions.touch_forgotten(connection, user, own, named - {user})
    if was_known:
        generations.note_forget(connection, version)
    unknown = "no row names this user; ids are kept exactly, letter case and spaces too"
    return Receipt(version=version, note=f"rows erased: {erased}" if erased else unknown)


def _is_known(connection: Connection, user: str) -> bool:
    rows = (connection.scalar(select(exists().where(_names(schema.DATA[name], user)))) for name in USER_COLUMNS)
    return any(rows) or holds(connection, places, private_to=user) or holds(connection, schema.accounts, user=user)


def _names(table: Table, user: str) -> ColumnElement[bool]:
    return or_(*(table.c[column] == user for column in USER_COLUMNS[table.name]))
