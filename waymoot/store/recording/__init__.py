"""Single writes, as ContextAg makes them, each in one transaction."""

from sqlalchemy import Connection

from ontology.content import Problem
from ontology.records import Befriend, CheckIn, Consent, Feedback, Listing, Merge, Rate, Receipt, Taste, Trust, Visit
from waymoot.store import users, versions
from waymoot.store.database import Store
from waymoot.store.receipts import once
from waymoot.store.recording import consents, feedback, listings, merging, tastes, ties, visits

Entry = Rate | CheckIn | Befriend | Trust | Taste | Feedback | Consent


def record(
    store: Store, write: Entry | Listing | Merge, by_operator: bool, mark: str | None = None
) -> Receipt | Problem:
    """Make the write, and return its receipt or why it was refused.

    An operator may write for any user. `mark` is the write's fingerprint, by which a retry is recognised.
    """
    return once(store, mark, lambda connection: _write(connection, write, by_operator))


def confirm(store: Store, row: Entry) -> Receipt | None:
    """A receipt if exactly this row is already stored, or else None. Nothing is written."""
    with store.reading() as connection:
        return Receipt(version=versions.current(connection)) if _is_stored(connection, row) else None


def forget(store: Store, user: str, mark: str | None = None) -> Receipt:
    """Erase every row that names the user, and their private places."""
    return once(store, mark, lambda connection: users.erase(connection, user))


def _write(connection: Connection, write: Entry | Listing | Merge, by_operator: bool) -> Receipt | Problem:
    if by_operator and (problem := users.mistyped(connection, write.mentions())):  # a person must not learn who exists
        return problem
    if isinstance(write, Listing):
        return listings.write(connection, write)
    if isinstance(write, Merge):
        return merging.merge(connection, write)
    if write.remove:
        return _remove(connection, write)
    if write.is_listed_row and _is_stored(connection, write):
        return Receipt(version=versions.current(connection))
    if isinstance(write, Befriend):
        return ties.befriend(connection, write, by_operator)
    if isinstance(write, Trust):
        return ties.declare_trust(connection, write, by_operator)
    if isinstance(write, Taste):
        return tastes.write(connection, write)
    if isinstance(write, Feedback):
        return feedback.write(connection, write)
    if isinstance(write, Consent):
        return consents.write(connection, write)
    return visits.write(connection, write, by_operator)


def _remove(connection: Connection, write: Entry) -> Receipt:
    if isinstance(write, Taste):
        removed = tastes.remove(connection, write)
    elif isinstance(write, Feedback):
        removed = feedback.remove(connection, write)
    elif isinstance(write, Consent):
        removed = consents.remove(connection, write)
    else:
        removed = visits.remove(connection, write) if isinstance(write, Visit) else ties.remove(connection, write)
    if isinstance(write, Visit) and listings.drop_if_unvisited(connection, write.place, write.user):
        version = versions.touch(connection, [write.user], [write.place])
        return Receipt(version=version, note="done; the place, made from a photo, went too", private_to=write.user)
    if removed:
        return Receipt(version=versions.touch(connection, write.mentions()))
    return Receipt(version=versions.current(connection), note="there was nothing to take back")


def _is_stored(connection: Connection, row: Entry) -> bool:
    if isinstance(row, Taste):
        return tastes.is_stored(connection, row)
    if isinstance(row, Feedback):
        return feedback.is_stored(connection, row)
    if isinstance(row, Consent):
        return consents.is_stored(connection, row)
    return visits.is_stored(connection, row) if isinstance(row, Visit) else ties.is_stored(connection, row)
