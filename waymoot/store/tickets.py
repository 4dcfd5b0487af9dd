"""Finding the account behind a bearer token.

An account has one lasting token. A ticket is a temporary one: a one-time code, or the session that a code opens.
"""

import secrets
import time
from enum import Enum

from sqlalchemy import bindparam, delete, insert, select

from ontology.accounts import Account
from waymoot.store.accounts import FIELDS, first, hashed
from waymoot.store.database import Store
from waymoot.store.schema import accounts, tickets

BY_TOKEN = FIELDS.where(accounts.c.token_hash == bindparam("hash"))


class Ticket(Enum):
    """The kinds of ticket. The value is how many seconds one lasts."""

    CODE = 15 * 60
    SESSION = 7 * 86400


def issue(store: Store, jid: str, kind: Ticket) -> str:
    """Make a ticket for the account, and return its secret. Only the secret's hash is stored."""
    secret = secrets.token_urlsafe(24)
    with store.writing() as connection:
        connection.execute(delete(tickets).where(tickets.c.until < time.time()))
        row = {"hash": hashed(secret), "jid": jid, "kind": kind.name, "until": time.time() + kind.value}
        connection.execute(insert(tickets).values(row))
    return secret


def bearer(store: Store, token: str) -> Account | None:
    """The account of a lasting token, or of a session."""
    return _owner(store, token) or _holder(store, token, Ticket.SESSION)


def redeem(store: Store, secret: str) -> Account | None:
    """The account of a lasting token, or of a code, which this uses up. A session cannot renew itself."""
    if account := _owner(store, secret):
        return account
    account = _holder(store, secret, Ticket.CODE)
    return account if account and revoke(store, secret) else None


def revoke(store: Store, secret: str) -> bool:
    """Delete a ticket. True if there was one."""
    with store.writing() as connection:
        return connection.execute(delete(tickets).filter_by(hash=hashed(secret))).rowcount > 0


def _owner(store: Store, token: str) -> Account | None:
    return first(store, BY_TOKEN, hash=hashed(token))


def _holder(store: Store, secret: str, kind: Ticket) -> Account | None:
    valid = select(tickets.c.jid).filter_by(hash=hashed(secret), kind=kind.name).where(tickets.c.until > time.time())
    return first(store, FIELDS.where(accounts.c.jid.in_(valid)))
