"""Writing check-ins and ratings."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete, select, update

from ontology.content import Problem
from ontology.fields import Position
from ontology.records import CONTEXT, CheckIn, Rate, Receipt
from waymoot.store import versions
from waymoot.store.places import is_known, no_place, position
from waymoot.store.recording.times import IN_THE_FUTURE, present_for, stamp, stamp_of
from waymoot.store.rows import holds, put
from waymoot.store.schema import checkins, ratings
from waymoot.world.situation import is_date_alone, visit_words

Row = dict[str, Any]


def is_stored(connection: Connection, visit: Rate | CheckIn) -> bool:
    row = _row(visit, position(connection, visit.place))
    return holds(connection, ratings if isinstance(visit, Rate) else checkins, **row)


def write(connection: Connection, visit: Rate | CheckIn, by_operator: bool) -> Receipt | Problem:
    """Store a rating or a check-in. It is refused at a place that is not offered to the user, or in the future."""
    if not is_known(connection, visit.place, visit.user):
        return no_place(visit.place)
    at = position(connection, visit.place)
    row, present = _row(visit, at), present_for(visit, at)
    if row["time"] > present:
        return IN_THE_FUTURE
    if isinstance(visit, CheckIn):
        return _check_in(connection, row, by_operator)
    return _rate(connection, visit, row, at, present)


def remove(connection: Connection, visit: Rate | CheckIn) -> bool:
    """Remove a rating or a check-in. True if there was one. A row that counts several check-ins loses just one."""
    there = {"user": visit.user, "place": visit.place}
    if isinstance(visit, Rate):
        return bool(connection.execute(delete(ratings).filter_by(**there)).rowcount)
    latest = connection.scalar(select(checkins.c.time).filter_by(**there).order_by(checkins.c.time.desc()).limit(1))
    time = _row(visit, position(connection, visit.place))["time"] if visit.time or visit.is_undated else latest
    one_of_several = update(checkins).filter_by(**there, time=time).where(checkins.c["count"] > 1)
    if connection.execute(one_of_several.values(count=checkins.c["count"] - 1)).rowcount:
        return True
    return bool(connection.execute(delete(checkins).filter_by(**there, time=time)).rowcount)


def _row(visit: Rate | CheckIn, at: Position | None) -> Row:
    stated = visit.model_dump(mode="json", exclude={"act", "key", "remove", "seq"})
    return dict.fromkeys([*CONTEXT, "model_labelled"]) | stated | {"time": stamp_of(visit, at)}


def _check_in(connection: Connection, row: Row, by_operator: bool) -> Receipt | Problem:
    """Store a check-in. A person may add only one at a time, so that nobody makes a place popular by a large count."""
    key = {column.name: row[column.name] for column in checkins.primary_key}
    stored = connection.scalar(select(checkins.c["count"]).filter_by(**key)) or 0
    count = row.get("count") or stored or 1
    if count > stored + 1 and not by_operator:
        return Problem(error="count: a person's account adds one check-in at a time", cause="forbidden")
    put(connection, checkins, row | {"count": count})
    return Receipt(version=versions.touch(connection, [row["user"]]))


def _rate(connection: Connection, rating: Rate, row: Row, at: Position | None, present: str) -> Receipt:
    """Store a rating, with the context that it lacks taken from the rated visit.

    A stored rating with a later date is kept instead, unless that date is in the future.
    """
    stored = connection.execute(select(ratings).filter_by(user=rating.user, place=rating.place)).mappings().first()
    if rating.time and stored and row["time"] < stored["time"] <= present:
        return Receipt(version=versions.current(connection), note="a later rating stands")
    gaps = [name for name in CONTEXT if row[name] is None]
    earlier = dict(stored) if stored else None
    for source in [] if rating.is_listed_row else _context_sources(connection, rating, earlier, at, present):
        taken = {name: source[name] for name in gaps if row[name] is None and source[name] is not None}
        labelled = [*_labelled(row), *(name for name in _labelled(source) if name in taken)]
        row |= taken | {"model_labelled": ";".join(labelled) or None}
    put(connection, ratings, row)
    filled = {name: row[name] for name in gaps if row[name] is not None}
    return Receipt(version=versions.touch(connection, [rating.user]), filled=filled)


def _context_sources(
    connection: Connection, rating: Rate, earlier: Row | None, at: Position | None, present: str
) -> list[Row]:
    """The rows from which a rating may take its context, best first: the earlier rating, and the check-in.

    The rated visit is the user's latest check-in there up to the rating. An earlier rating from before that check-in is
    about another visit, and is left out.
    """
    until = _latest_stamp(rating.time, at) if rating.time else present
    there = select(checkins).filter_by(user=rating.user, place=rating.place).where(checkins.c.time <= until)
    if not (found := connection.execute(there.order_by(checkins.c.time.desc()).limit(1)).mappings().first()):
        return [earlier] if earlier else []
    checkin = dict(found)
    if checkin["time"]:
        words = visit_words(_time_of(checkin), at)
        checkin |= {name: word.value for name, word in words.items() if checkin[name] is None}
    if earlier and not earlier["time"]:  # it may be of either visit
        return [checkin, earlier] if checkin["time"] and checkin["seq"] > earlier["seq"] else [earlier, checkin]
    return [earlier, checkin] if earlier and _latest_stamp(_time_of(earlier), at) >= checkin["time"] else [checkin]


def _latest_stamp(time: datetime, at: Position | None) -> str:
    """The time in its stored form. A date without a time of day counts as the last moment of that day."""
    return stamp(time + timedelta(days=1, microseconds=-1) if is_date_alone(time, at) else time, at)


def _time_of(row: Row) -> datetime:
    return datetime.fromisoformat(row["time"]).replace(tzinfo=UTC)


def _labelled(row: Row) -> list[str]:
    return row["model_labelled"].split(";") if row["model_labelled"] else []
