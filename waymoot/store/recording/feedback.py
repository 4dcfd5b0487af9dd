"""Writing feedback. A user has one row of each kind for a place. Of a save and a dismissal, the later holds."""

from sqlalchemy import Connection, delete, select

from ontology.content import Problem
from ontology.records import Feedback, Receipt
from ontology.vocabulary import FeedbackKind
from waymoot.store import versions
from waymoot.store.places import is_known, no_place, position
from waymoot.store.recording.times import IN_THE_FUTURE, present_for, stamp_of
from waymoot.store.rows import holds, put
from waymoot.store.schema import feedback

OPPOSITES = frozenset({FeedbackKind.SAVE, FeedbackKind.DISMISS})


def rivals(kind: FeedbackKind) -> frozenset[FeedbackKind]:
    """The kinds of row that one of this kind replaces."""
    return OPPOSITES if kind in OPPOSITES else frozenset({kind})


def is_stored(connection: Connection, given: Feedback) -> bool:
    time = stamp_of(given, position(connection, given.place))
    return holds(connection, feedback, **_row(given, time))


def write(connection: Connection, given: Feedback) -> Receipt | Problem:
    """Store feedback in place of its rivals, unless one of those is dated later.

    It is refused at a place that the user cannot know of, or in the future.
    """
    assert given.kind
    if not is_known(connection, given.place, given.user):
        return no_place(given.place)
    at = position(connection, given.place)
    time, present = stamp_of(given, at), present_for(given, at)
    if time > present:
        return IN_THE_FUTURE
    replaced = feedback.c.user == given.user, feedback.c.place == given.place, feedback.c.kind.in_(rivals(given.kind))
    times = connection.scalars(select(feedback.c.time).where(*replaced)).all()
    if given.time and any(time < stored <= present for stored in times):
        return Receipt(version=versions.current(connection), note="later feedback stands")
    connection.execute(delete(feedback).where(*replaced))
    put(connection, feedback, _row(given, time))
    return Receipt(version=versions.touch(connection, [given.user]))


def remove(connection: Connection, given: Feedback) -> bool:
    """Remove the user's feedback on a place: that of one kind, or else all. True if there was any.

    An import may have left both a save and a dismissal. The earlier goes with the later, or it would hold again.
    """
    there = feedback.c.user == given.user, feedback.c.place == given.place
    if given.kind:
        stored = select(feedback.c.kind).where(*there, feedback.c.kind.in_(rivals(given.kind)))
        kinds = connection.scalars(stored.order_by(feedback.c.time, feedback.c.seq)).all()
        gone = kinds[: kinds.index(given.kind) + 1] if given.kind in kinds else []
        return bool(connection.execute(delete(feedback).where(*there, feedback.c.kind.in_(gone))).rowcount)
    return bool(connection.execute(delete(feedback).where(*there)).rowcount)


def _row(given: Feedback, time: str) -> dict[str, str | None]:
    stated = given.model_dump(mode="json", include={"user", "place", "kind"})
    return stated | {"time": time, "conversation": given.conversation}
