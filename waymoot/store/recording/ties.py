"""Writing friendship and trust. `for_both` says that the writer may speak for both sides."""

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


def befriend(connection: Connection, wish: Befriend, for_both: bool) -> Receipt:
    """A person's `pending` counts for nothing: a friendship is agreed once both sides have asked for it."""
    pair = schema.pair(wish.user, wish.friend)
    stored = connection.execute(select(friends).filter_by(pair=pair)).first()
    was_agreed = stored is not None and not stored.pending
    agreed = not wish.pending if for_both else was_agreed or (stored is not None and stored.user == wish.friend)
    if was_agreed and not agreed:
        _end_trust(connection, wish.user, wish.friend)
    put(connection, friends, {"pair": pair, "user": wish.user, "friend": wish.friend, "pending": not agreed})
    note = None if agreed else "pending until the other side befriends this user too"
    return Receipt(version=versions.touch(connection, wish.mentions()), note=note)


def declare_trust(connection: Connection, wish: Trust, for_both: bool) -> Receipt | Problem:
    """A person can trust only a friend. The refusal is the same whether or not the other user exists."""
    if not (for_both or _are_friends(connection, wish.user, wish.trusts)):
        return Problem(error="a person can trust only a friend; both sides must befriend first", cause="forbidden")
    put(connection, trust, {"user": wish.user, "trusts": wish.trusts, "degree": wish.degree})
    return Receipt(version=versions.touch(connection, wish.mentions()))


def remove(connection: Connection, tie: Befriend | Trust) -> bool:
    """Whether there was one. Trust ends with an agreed friendship, in both directions."""
    if isinstance(tie, Trust):
        return bool(connection.execute(delete(trust).filter_by(user=tie.user, trusts=tie.trusts)).rowcount)
    if _are_friends(connection, tie.user, tie.friend):
        _end_trust(connection, tie.user, tie.friend)
    return bool(connection.execute(delete(friends).filter_by(pair=schema.pair(tie.user, tie.friend))).rowcount)


def _are_friends(connection: Connection, one: str, other: str) -> bool:
    return holds(connection, friends, pair=schema.pair(one, other), pending=False)


def _end_trust(connection: Connection, one: str, other: str) -> None:
    connection.execute(delete(trust).where(trust.c.user.in_([one, other]), trust.c.trusts.in_([one, other])))
