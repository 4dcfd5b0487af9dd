"""Writing friendship and trust. An operator speaks for both users, and a person only for themselves."""

from sqlalchemy import Connection, delete, select

from ontology.content import Problem
from ontology.records import Befriend, Receipt, Trust
from waymoot.store import schema, versions
from waymoot.store.rows import holds, put
from waymoot.store.schema import friends, trust


def is_stored(connection: Connection, tie: Befriend | Trust) -> bool:
    if isinstance(tie, Trust):
        return holds(connection, trust, user=tie.user, trusts=tie.trusts, degree=tie.degree)
    return holds(connection, friends, user=tie.user, friend=tie.friend, pending=bool(tie.pending))


def befriend(connection: Connection, tie: Befriend, by_operator: bool) -> Receipt:
    """Store a friendship. A person's stays pending until both sides have asked, whatever its `pending` says."""
    pair = schema.pair(tie.user, tie.friend)
    stored = connection.execute(select(friends).filter_by(pair=pair)).first()
    was_agreed = stored is not None and not stored.pending
    agreed = not tie.pending if by_operator else was_agreed or (stored is not None and stored.user == tie.friend)
    if was_agreed and not agreed:
        _end_trust(connection, tie.user, tie.friend)
    put(connection, friends, {"pair": pair, "user": tie.user, "friend": tie.friend, "pending": not agreed})
    note = None if agreed else "pending until the other side befriends this user too"
    return Receipt(version=versions.touch(connection, tie.mentions()), note=note)


def declare_trust(connection: Connection, tie: Trust, by_operator: bool) -> Receipt | Problem:
    """Store trust. A person can trust only a friend, and the refusal does not reveal whether the other user exists."""
    if not (by_operator or are_friends(connection, tie.user, tie.trusts)):
        return Problem(error="a person can trust only a friend; both sides must befriend first", cause="forbidden")
    put(connection, trust, {"user": tie.user, "trusts": tie.trusts, "degree": tie.degree})
    return Receipt(version=versions.touch(connection, tie.mentions()))


def remove(connection: Connection, tie: Befriend | Trust) -> bool:
    """Remove a friendship or trust. True if there was one. Ending an agreed friendship ends trust both ways."""
    if isinstance(tie, Trust):
        return bool(connection.execute(delete(trust).filter_by(user=tie.user, trusts=tie.trusts)).rowcount)
    if are_friends(connection, tie.user, tie.friend):
        _end_trust(connection, tie.user, tie.friend)
    return bool(connection.execute(delete(friends).filter_by(pair=schema.pair(tie.user, tie.friend))).rowcount)


def are_friends(connection: Connection, one: str, other: str) -> bool:
    return holds(connection, friends, pair=schema.pair(one, other), pending=False)


def _end_trust(connection: Connection, one: str, other: str) -> None:
    connection.execute(delete(trust).where(trust.c.user.in_([one, other]), trust.c.trusts.in_([one, other])))
