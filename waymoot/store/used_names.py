"""Under an outside XMPP server, such as ejabberd, an account's name is given out only once.

Agents know an account by its JID, and such a server keeps a removed account's connections open. They would speak for a
new account of that name, and read its messages. The society's own Prosody closes them, so under it nothing is kept.
"""

import hashlib

from sqlalchemy import Connection, delete, exists, inspect, select

from waymoot.store.database import Store, upsert
from waymoot.store.schema import accounts, used_names

LOGINS_SCHEMA = "ejabberd"
"""Made by deploy/ejabberd/logins.sql."""


def set_server(store: Store, outside: bool) -> None:
    """Start keeping used names if the XMPP server is an outside one.

    Otherwise drop them, unless ejabberd still reads its logins from this store.
    """
    with store.writing() as connection:
        if outside or inspect(connection).has_schema(LOGINS_SCHEMA):
            for jid in connection.scalars(select(accounts.c.jid)).all():
                _insert(connection, jid)
        else:
            connection.execute(delete(used_names))


def note(connection: Connection, jid: str) -> None:
    """Record that the name is used, if names are being kept."""
    if connection.scalar(select(exists(used_names))) or inspect(connection).has_schema(LOGINS_SCHEMA):
        _insert(connection, jid)


def holds(store: Store, jid: str) -> bool:
    with store.reading() as connection:
        return bool(connection.scalar(select(exists().where(used_names.c.hash == _hashed(jid)))))


def _insert(connection: Connection, jid: str) -> None:
    connection.execute(upsert(connection.dialect.name, used_names).values(hash=_hashed(jid)).on_conflict_do_nothing())


def _hashed(jid: str) -> str:
    """Only a hash is stored, because the name may be the id of a user who has been forgotten."""
    return hashlib.sha256(jid.encode()).hexdigest()
