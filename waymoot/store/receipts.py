"""Idempotent writes: one with a `key` is made once, however often it is sent."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection, delete, insert, select

from ontology.content import Problem
from ontology.records import Receipt, Write
from waymoot.store.database import Store
from waymoot.store.schema import receipts

Outcome = TypeVar("Outcome", bound=Receipt | Problem)
REMEMBERED = 100_000
"""A receipt is kept until this many later writes have been made."""


def fingerprint(jid: str, write: Write) -> str | None:
    """A hash of the sender and the write, or None if it has no key.

    It covers the whole write, so a different write that reuses a key is still made.
    """
    return write.key and hashlib.sha256(f"{jid} {write.model_dump_json()}".encode()).hexdigest()


def once(store: Store, mark: str | None, write: Callable[[Connection], Outcome]) -> Outcome | Receipt:
    """Make the write, or return its earlier receipt if one is stored under the fingerprint `mark`.

    The receipt is stored in the same transaction as the write.
    """
    with store.writing() as connection:
        if mark and (earlier := connection.execute(select(receipts).filter_by(hash=mark)).first()):
            return Receipt(version=earlier.version, note=earlier.note)
        outcome = write(connection)
        if mark and isinstance(outcome, Receipt):
            connection.execute(delete(receipts).where(receipts.c.version <= outcome.version - REMEMBERED))
            connection.execute(insert(receipts).values(hash=mark, version=outcome.version, note=outcome.note))
        return outcome
