"""What the society remembers for an hour, so that a conversation can go on: each request, and each chat's state.

It lies in the message log's database, and so outlasts a restart of any agent.
"""

import re
from collections.abc import Collection, Sequence
from time import time

from pydantic_core import to_json
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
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

from ontology.content import Content
from waymoot.store.database import Database, run_for_each

KEPT_S = 3600
MAX_BYTES, ROW_BYTES = 64 * 2**20, 200

memos = Table(
    "memos",
    MetaData(),
    Column("filled", BigInteger, primary_key=True, autoincrement=False),  # bytes written so far
    Column("time", Double, nullable=False, index=True),
    Column("account", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("mentions", Text, nullable=False),  # user ids, each between line breaks
    Column("text", Text, nullable=False),
    Index("ix_memos_topic", "account", "topic"),
)
APPEND = insert(memos).inline()
FILLED = select(func.max(memos.c.filled))
TRIM = delete(memos).where((memos.c.filled <= bindparam("oldest")) | (memos.c.time < bindparam("expired")))


def keep(connection: Connection, account: str, topic: str, items: Sequence[Content]) -> None:
    """Remember some items for an account. The topic is a conversation's id, or any text that none can be."""
    filled, now, rows = connection.scalar(FILLED) or 0, time(), []
    for item in items:
        text, mentions = to_json(item).decode(), _mentions(item)
        rows.append((filled := filled + ROW_BYTES + len(text), now, account, topic, mentions, text))
    connection.execute(TRIM, {"oldest": filled - MAX_BYTES, "expired": now - KEPT_S})
    run_for_each(connection, APPEND, memos.c.keys(), rows)


def replace(connection: Connection, account: str, topic: str, item: Content) -> None:
    """Remember an item in place of the topic's earlier ones that name the same users."""
    keep(connection, account, topic, [item])
    earlier = delete(memos).filter_by(account=account, topic=topic, mentions=_mentions(item))
    connection.execute(earlier.where(memos.c.filled < FILLED.scalar_subquery().correlate(None)))


def recall(log: Database, account: str, topic: str, most: int) -> list[tuple[float, str]]:
    """The latest items first, each with its time and as JSON. Those that were kept together have the same time."""
    found = select(memos.c.time, memos.c.text).filter_by(account=account, topic=topic)
    with log.reading() as connection:
        rows = connection.execute(
            found.where(memos.c.time > time() - KEPT_S).order_by(memos.c.filled.desc()).limit(most)
        )
        return [(row.time, row.text) for row in rows]


def erase(log: Database, users: Collection[str], places: Collection[str]) -> None:
    """Erase every topic in which a memo names one of these users or places."""
    named = re.compile("|".join(re.escape(to_json(place).decode()) for place in places) or "(?!)")
    with log.reading() as connection:
        rows = connection.execute(select(*memos.c["account", "topic", "mentions", "text" if places else "filled"]))
        topics = {
            (account, topic)
            for account, topic, mentions, text in rows
            if any(f"\n{user}\n" in mentions for user in users) or (places and named.search(text))
        }
    with log.writing() as connection:
        for account, topic in topics:
            connection.execute(delete(memos).filter_by(account=account, topic=topic))


def _mentions(item: Content) -> str:
    return "".join(f"\n{user}\n" for user in sorted(item.mentions()))
