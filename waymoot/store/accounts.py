"""The accounts table, which decides who may send messages and in what role."""

import hashlib
from typing import Any

from sqlalchemy import Select, bindparam, delete, insert, select, update

from ontology.accounts import Account, Role
from ontology.acl import bare
from waymoot.store import generations, used_names
from waymoot.store.caching import ttl_cached, wait_for_caches
from waymoot.store.database import Store
from waymoot.store.schema import accounts, tickets

FIELDS = select(*(accounts.c[name] for name in Account.model_fields))
BY_JID = FIELDS.where(accounts.c.jid == bindparam("jid"))


@ttl_cached
def find(store: Store, jid: str) -> Account | None:
    return first(store, BY_JID, jid=bare(jid))


def first(store: Store, query: Select[Any], **values: str) -> Account | None:
    """The first account that a query over `FIELDS` finds."""
    with store.reading() as connection:
        row = connection.execute(query, values).first()
    return Account.model_validate(row._asdict()) if row else None


@ttl_cached
def proposers(store: Store) -> list[Account]:
    return listed(store, role=Role.PROPOSER)


@ttl_cached
def delegates(store: Store) -> list[Account]:
    return listed(store, role=Role.DELEGATE)


def listed(store: Store, **having: str) -> list[Account]:
    """All accounts, or those with the given values, such as `role="proposer"`."""
    with store.reading() as connection:
        rows = connection.execute(FIELDS.filter_by(**having).order_by(accounts.c.jid))
        return [Account.model_validate(row._asdict()) for row in rows]


def hashed(token: str) -> str:
    """Hash a token for storing. A token is long and random, so it needs no salt."""
    return hashlib.sha256(token.encode()).hexdigest()


def hash_of(store: Store, account: Account) -> str:
    """The stored hash of the account's token."""
    with store.reading() as connection:
        return connection.execute(select(accounts.c.token_hash).filter_by(jid=account.jid)).scalar_one()


def add(store: Store, account: Account, token_hash: str, login: str) -> None:
    row = account.model_dump(mode="json") | {"token_hash": token_hash, "login": login}
    with store.writing() as connection:
        connection.execute(insert(accounts).values(row))
        used_names.note(connection, account.jid)


def remove(store: Store, account: Account) -> None:
    """Remove the account with its tickets and models, and wait until no process has it cached."""
    with store.writing() as connection:
        connection.execute(delete(accounts).filter_by(jid=account.jid))
        connection.execute(delete(tickets).filter_by(jid=account.jid))
        used_names.note(connection, account.jid)
        generations.strike(connection, account.name)
    wait_for_caches()


def expect(store: Store, account: Account) -> None:
    """Note that this proposer has been seen, so that it counts as missing whenever it is absent."""
    with store.writing() as connection:
        connection.execute(update(accounts).filter_by(jid=account.jid).values(expected=True))
