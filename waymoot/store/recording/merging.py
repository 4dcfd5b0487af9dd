"""Giving all that is stored of one user to another. Where both have a row for the same thing, the later wins."""

from collections import defaultdict
from collections.abc import Hashable
from functools import reduce
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from ontology.content import Problem
from ontology.fields import MAX_COUNT, MAX_TASTES
from ontology.records import Merge, Receipt
from ontology.tables import TABLES, USER_COLUMNS
from ontology.vocabulary import FeedbackKind
from waymoot.evidence.categories import category_key
from waymoot.store import schema, users, versions
from waymoot.store.recording.feedback import rivals
from waymoot.store.schema import accounts, places

Row = dict[str, Any]


def merge(connection: Connection, write: Merge) -> Receipt | Problem:
    """Move the rows, private places and accounts, and remember the old id, so that `forget` finds it in the log."""
    old, new = write.from_, write.into
    theirs = {name: rows for name in USER_COLUMNS if (rows := _rows_naming(connection, name, old))}
    merged = {name: _merged(name, [*_rows_naming(connection, name, new), *theirs[name]], write) for name in theirs}
    if (tastes := len(merged.get("tastes", ()))) > MAX_TASTES:
        why = f"together they state {tastes} tastes, and a user can state at most {MAX_TASTES}"
        return Problem(error=f"{why}; remove some first", cause="invalid")
    for name, rows in merged.items():
        table = schema.DATA[name]
        connection.execute(delete(table).where(users.names(table, old) | users.names(table, new)))
        if rows:
            connection.execute(insert(table), rows)
    handed_on = update(places).filter_by(private_to=old).values(private_to=new)
    own = connection.scalars(handed_on.returning(places.c.id)).all()
    logins = connection.execute(update(accounts).filter_by(user=old).values(user=new)).rowcount
    users.note_merge(connection, old, new)

    named = {row[column] for name, rows in theirs.items() for row in rows for column in USER_COLUMNS[name]}
    moved = len(own) + sum(map(len, theirs.values()))
    note = f"rows merged: {moved}" if moved else f"there was nothing to merge: {users.UNKNOWN}"
    note += f"; accounts that now act as the other user: {logins}" * bool(logins)
    return Receipt(version=versions.touch(connection, {old, new, *named}, own), note=note)


def _rows_naming(connection: Connection, name: str, user: str) -> list[Row]:
    table = schema.DATA[name]
    return list(map(dict, connection.execute(select(table).where(users.names(table, user))).mappings()))


def _merged(name: str, rows: list[Row], write: Merge) -> list[Row]:
    """The rows of both users as the new user's, with one for each subject, and without ties between the two."""
    columns, by_subject = USER_COLUMNS[name], defaultdict(list)
    for row in sorted(rows, key=lambda row: row["seq"]):
        row = row | {column: write.into for column in columns if row[column] == write.from_}
        if TABLES[name].symmetric:
            row["pair"] = schema.pair(*(row[column] for column in TABLES[name].key))
        if len({row[column] for column in columns}) == len(columns):
            by_subject[_subject(name, row)].append(row)
    return [reduce(lambda first, second: _winner(name, first, second), same) for same in by_subject.values()]


def _subject(name: str, row: Row) -> Hashable:
    """What a row is about. That is its key, but for a taste's spelling, and a save against a dismissal."""
    if name == "tastes":
        return category_key(row["category"])
    if name == "feedback":
        return row["place"], rivals(FeedbackKind(row["kind"]))
    return tuple(row[column.name] for column in schema.DATA[name].primary_key)


def _winner(name: str, first: Row, second: Row) -> Row:
    """Of two rows in the order of their arrival, the later: by their times if both have one.

    But check-ins without a time add up, as in an import, and a friendship that both sides wanted is agreed.
    """
    if name == "checkins" and second["time"] == schema.NO_TIME:
        return second | {"count": min(first["count"] + second["count"], MAX_COUNT)}
    if name == "friends":
        return second | {"pending": first["pending"] and second["pending"] and first["user"] == second["user"]}
    return first if second.get("time") and first["time"] > second["time"] else second
