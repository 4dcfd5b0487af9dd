"""Finding and erasing a user across all tables. A user exists as soon as a row names them."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, insert, or_, select

from ontology.content import Problem
from ontology.records import Receipt
from ontology.tables import USER_COLUMNS
from waymoot.store import generations, schema, versions
from waymoot.store.database import Store
from waymoot.store.rows import holds
from waymoot.store.schema import changes, former_ids, places

UNKNOWN = "no row names this user; ids are kept exactly, letter case and spaces too"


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


def former(store: Store, user: str) -> set[str]:
    """The ids that were merged into the user."""
    with store.reading() as connection:
        return _former(connection, user)


def unused(store: Store, ids: Iterable[str]) -> set[str]:
    """Those of these ids that no row, place or account names."""
    with store.reading() as connection:
        return {id_ for id_ in ids if not _is_known(connection, id_)}


def note_merge(connection: Connection, old: str, new: str) -> None:
    """Make `old`, and the ids that were merged into it, former ids of `new`."""
    ids = {old, *_former(connection, old)} - {new, *_former(connection, new)}
    connection.execute(delete(former_ids).filter_by(user=old))
    for id_ in ids:
        connection.execute(insert(former_ids).values(user=new, former=id_))


def erase(connection: Connection, user: str) -> Receipt:
    """Erase every row that names the user, their private places, and the ids that were merged into them.

    A former id that has rows or an account again is left alone, as it may be someone else's by now. If the models may
    have learned from the user, which includes rows that were lately removed, a tuning becomes due.
    """
    merged = _former(connection, user)
    in_use = {id_ for id_ in merged if _is_known(connection, id_)}
    connection.execute(delete(former_ids).where((former_ids.c.user == user) | (former_ids.c.former == user)))
    own = connection.scalars(delete(places).filter_by(private_to=user).returning(places.c.id)).all()
    erased, named = len(own), set[str]()
    for name, columns in USER_COLUMNS.items():
        table = schema.DATA[name]
        rows = connection.execute(delete(table).where(names(table, user)).returning(*table.c[tuple(columns)])).all()
        erased += len(rows)
        named.update(*rows)
    was_known = erased or holds(connection, changes, user=user)
    version = versions.touch_forgotten(connection, {user, *merged - in_use}, own, named - {user})
    if was_known:
        generations.note_forget(connection, version)
    note = f"rows erased: {erased}" if erased else UNKNOWN
    note += "; an id that was merged in has rows or an account again, so forget that by itself" * bool(in_use)
    return Receipt(version=version, note=note)


def _former(connection: Connection, user: str) -> set[str]:
    return set(connection.scalars(select(former_ids.c.former).filter_by(user=user)))


def _is_known(connection: Connection, user: str) -> bool:
    rows = (connection.scalar(select(exists().where(names(schema.DATA[name], user)))) for name in USER_COLUMNS)
    return any(rows) or holds(connection, places, private_to=user) or holds(connection, schema.accounts, user=user)


def names(table: Table, user: str) -> ColumnElement[bool]:
    """The condition that a row names the user, in any column."""
    return or_(*(table.c[column] == user for column in USER_COLUMNS[table.name]))
