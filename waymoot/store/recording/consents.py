"""Whether a user's friends may take them along in a group."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete

from ontology.records import Consent, Receipt
from waymoot.store import versions
from waymoot.store.database import Store
from waymoot.store.recording.ties import are_friends
from waymoot.store.rows import holds, put
from waymoot.store.schema import consents


def is_stored(connection: Connection, consent: Consent) -> bool:
    return holds(connection, consents, user=consent.user, groups=consent.groups)


def write(connection: Connection, consent: Consent) -> Receipt:
    put(connection, consents, {"user": consent.user, "groups": consent.groups})
    return Receipt(version=versions.touch(connection, [consent.user]))


def remove(connection: Connection, consent: Consent) -> bool:
    return bool(connection.execute(delete(consents).filter_by(user=consent.user)).rowcount)


def unwilling(store: Store, user: str, others: Iterable[str]) -> list[str]:
    """Those whom the user may not take along: all but friends who have turned groups on."""
    with store.reading() as connection:
        return [
            other
            for other in others
            if not (are_friends(connection, user, other) and holds(connection, consents, user=other, groups=True))
        ]
