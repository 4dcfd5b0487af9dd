"""Running counts of answers and of the feedback on them, which all replicas share. `answers` adds to them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Column, Connection, MetaData, Table, Text, delete, select, tuple_, update

from ontology.engagement import Counts, Engagement
from ontology.vocabulary import FeedbackKind
from waymoot.store.database import Database, Upsert, run_for_each, upsert

TUNINGS = 20
"""The counts of this many tunings are kept."""
COLUMN_OF = {FeedbackKind.OPEN: "opened", FeedbackKind.SAVE: "saved", FeedbackKind.DISMISS: "dismissed"}
Group = tuple[str, str]
"""A field of `Engagement` and a key in it, such as `by_rank` and `3`."""
ALL = "", ""

counts = Table(
    "engagement",
    MetaData(),
    Column("field", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    *(Column(name, BigInteger, nullable=False, server_default="0") for name in Counts.model_fields),
)
TUNINGS_KEPT = select(counts.c.key).filter_by(field="by_tuning")


class Offer(NamedTuple):
    """One place of an answer."""

    rank: int
    voters: list[str]
    """Those that are credited with it."""
    feedback: list[str]
    """The kinds of feedback on it that have been counted."""


def count_answers(connection: Connection, answers: Iterable[tuple[int, Collection[Offer]]]) -> None:
    """Count answers, each given as its generation and its offers."""
    given, offered = Counter[Group](), Counter[Group]()
    for generation, offers in answers:
        groups = [group for offer in offers for group in _groups(generation, offer)]
        given.update({*_groups(generation), *groups})
        offered.update(groups)
    rows = [(*group, count, offered[group]) for group, count in given.items()]
    run_for_each(connection, _adding(connection.dialect.name), ["field", "key", "answers", "offered"], rows)
    if old := sorted(connection.scalars(TUNINGS_KEPT), key=int)[:-TUNINGS]:
        connection.execute(delete(counts).filter_by(field="by_tuning").where(counts.c.key.in_(old)))


def count_feedback(
    connection: Connection, generation: int, offers: Iterable[Offer], offer: Offer, kind: FeedbackKind
) -> None:
    """Count feedback on one of an answer's offers. The answer counts as acted on once in each group."""
    groups = set(_groups(generation, offer))
    acted_on = {group for other in offers if other.feedback for group in _groups(generation, other)}
    for name, among in ((COLUMN_OF[kind], groups), ("acted_on", groups - acted_on)):
        if among:
            is_among = tuple_(counts.c.field, counts.c.key).in_(among)
            connection.execute(update(counts).where(is_among).values({name: counts.c[name] + 1}))


def read(log: Database) -> Engagement:
    by_field: dict[str, dict[str, Any]] = defaultdict(dict)
    with log.reading() as connection:
        rows = sorted(connection.execute(select(counts)), key=lambda row: row.key.rjust(20, "0"))
    for field, key, *numbers in rows:
        by_field[field][key] = dict(zip(Counts.model_fields, numbers, strict=True))
    return Engagement.model_validate(by_field.pop("", {}).get("", {}) | by_field)


def _groups(generation: int, offer: Offer | None = None) -> list[Group]:
    """The groups that any answer counts in, and those that one of its offers does."""
    own = [("by_rank", str(offer.rank)), *(("by_voter", voter) for voter in offer.voters)] if offer else []
    return [ALL, ("by_tuning", str(generation)), *own]


@cache
def _adding(dialect: str) -> Upsert:
    statement = upsert(dialect, counts).inline()
    sums = {name: counts.c[name] + statement.excluded[name] for name in ("answers", "offered")}
    return statement.on_conflict_do_update(index_elements=list(counts.primary_key), set_=sums)
