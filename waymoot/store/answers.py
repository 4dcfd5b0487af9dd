"""The record of answers: whose each was, and what it offered. Feedback is checked against it, and counted by it.

It lies in the message log's database, so that an answer waits for no flush and no import. It reaches back much further
than the log, since an answer takes a few hundred bytes. A place is in it only as a short hash, which `forget` need not
find.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

from pydantic_core import from_json, to_json
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Index,
    MetaData,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    select,
)

from ontology.records import Feedback
from waymoot.store import engagement
from waymoot.store.database import Database, run_for_each
from waymoot.store.engagement import Offer
from waymoot.store.rows import holds

MAX_PLACES = 5_000_000
"""The record keeps the latest answers that together have this many places. An answer counts as at least FEWEST."""
FEWEST = 10
TOP = 10
"""A voter is credited with the places that it ranked this high, or as high as the vote did."""
START = 0
"""The position of a blank row that stays for as long as no answer is missing from the record."""

answers = Table(
    "answers",
    MetaData(),
    Column("position", BigInteger, primary_key=True, autoincrement=False),  # places recorded so far
    Column("user", Text, nullable=False),
    Column("conversation", Text, nullable=False),
    Column("generation", BigInteger, nullable=False),
    Column("offers", Text, nullable=False),  # as JSON, each `Offer` by the hash of its place
    Index("ix_answers_user", "user", "conversation", "position"),
)
APPEND = insert(answers).inline()
LAST = select(func.max(answers.c.position))
TRIM = delete(answers).where(answers.c.position < bindparam("oldest"))


class Given(NamedTuple):
    """One answer. Its `offers` are by `place_hash`."""

    user: str | None
    conversation: str
    generation: int
    offers: dict[str, Offer]


def offers_of(places: Iterable[tuple[str, Mapping[str, int]]], offset: int) -> dict[str, Offer]:
    """The offers of an answer, from its places in order, each with the rank that each voter gave it."""
    return {
        place_hash(place): Offer(rank, [voter for voter, own in ranks.items() if own <= max(TOP, rank)], [])
        for rank, (place, ranks) in enumerate(places, offset + 1)
    }


def place_hash(place: str) -> str:
    return f"{crc32(place.encode()):08x}"


def create(connection: Connection, is_new_society: bool) -> None:
    """Create the tables that are missing. A society that is not new may have given answers already."""
    is_first = is_new_society and not connection.dialect.has_table(connection, answers.name)
    for table in (answers, engagement.counts):
        table.create(connection, checkfirst=True)
    if is_first:
        connection.execute(APPEND, {"position": START, "user": "", "conversation": "", "generation": 0, "offers": "{}"})


def record(connection: Connection, given: Sequence[Given]) -> None:
    """Count the answers, and keep those that have a user."""
    position, rows = connection.scalar(LAST) or START, []
    for user, conversation, generation, offers in given:
        if user:
            position += max(len(offers), FEWEST)
            rows.append((position, user, conversation, generation, to_json(offers).decode()))
    run_for_each(connection, APPEND, answers.c.keys(), rows)
    if position > MAX_PLACES:
        connection.execute(TRIM, {"oldest": position - MAX_PLACES})
    engagement.count_answers(connection, [(answer.generation, answer.offers.values()) for answer in given])


def note_gap(log: Database) -> None:
    """Note that answers were given which the record lacks."""
    with log.writing() as connection:
        connection.execute(delete(answers).filter_by(position=START))


def is_own(log: Database, user: str, conversation: str) -> bool | None:
    """Whether the conversation answered this user. None if the record lacks answers, and cannot tell.

    It looks at no other user's answers, so it says the same of theirs as of a conversation that never was.
    """
    with log.reading() as connection:
        if connection.scalar(select(select(answers).filter_by(user=user, conversation=conversation).exists())):
            return True
        return False if holds(connection, answers, position=START) else None


def count_feedback(log: Database, conversation: str, feedback: Feedback) -> bool:
    """Count the feedback, once, for the conversation's latest answer that offered its place. False if none did."""
    key, theirs = place_hash(feedback.place), select(answers).filter_by(user=feedback.user, conversation=conversation)
    query = theirs.where(answers.c.offers.contains(f'"{key}":')).order_by(answers.c.position.desc()).limit(1)
    with log.writing() as connection:
        if not (row := connection.execute(query).first()):
            return False
        offers = {hashed: Offer(*fields) for hashed, fields in from_json(row.offers).items()}
        if feedback.kind and feedback.kind not in offers[key].feedback:
            engagement.count_feedback(connection, row.generation, offers.values(), offers[key], feedback.kind)
            offers[key].feedback.append(feedback.kind)
            marked = answers.update().filter_by(position=row.position).values(offers=to_json(offers).decode())
            connection.execute(marked)
    return True


def erase(log: Database, users: Collection[str]) -> None:
    """Erase these users' answers. The counts, which name nobody, stay."""
    with log.writing() as connection:
        connection.execute(delete(answers).where(answers.c.user.in_(users)))


def hand_on(log: Database, old: str, new: str) -> None:
    with log.writing() as connection:
        connection.execute(answers.update().filter_by(user=old).values(user=new))
