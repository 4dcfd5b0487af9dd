"""The message log: the latest conversations, up to a fixed size.

Writing to it does not raise the store's version. Under SQLite it has a file of its own.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from os.path import commonprefix
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import from_json, to_json
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Double,
    Integer,
    MetaData,
    Row,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    or_,
    select,
)

from ontology.accounts import Account, Directory
from ontology.acl import Acl, Ontology, Performative, Said, bare
from ontology.content import Content, dump
from ontology.errors import NotReady
from ontology.records import Forget
from waymoot.home import Home
from waymoot.store import answers, memos
from waymoot.store.database import Database, run_for_each
from waymoot.store.sqlite import Damaged

MAX_BYTES = 64 * 2**20
ROW_BYTES = 1024
"""Added to the size of each message, so that MAX_BYTES also limits the number of rows."""
MAX_GIST = 300
MOST_SEARCHED = 4
"""A search for more texts than this takes the database longer than it takes to parse every message."""

metadata = MetaData()
messages = Table(
    "messages",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("filled", BigInteger, nullable=False, index=True),  # bytes logged so far; one value per transcript
    Column("conversation", Text, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("sender", Text, nullable=False),
    Column("receiver", Text, nullable=False),
    Column("performative", Text, nullable=False),
    Column("gist", Text, nullable=False),
    Column("mentions", Text, nullable=False),  # user ids, each between line breaks
    Column("acl", Text, nullable=False),
    Column("minutes", Text),  # the decisions as JSON, on the last message of a transcript
    sqlite_autoincrement=True,  # ids are never reused, because readers follow the log by id
)
APPEND = insert(messages).inline()
FILLED = select(func.max(messages.c.filled))
TRIM = delete(messages).where(messages.c.filled <= bindparam("oldest"))
ERASE = delete(messages).where(messages.c.conversation == bindparam("erased"))


class Line(BaseModel, frozen=True):
    """A logged message, summed up in one line."""

    id: int
    time: datetime
    conversation: str
    sender: str
    receiver: str
    performative: str
    gist: str


LINE = tuple(Line.model_fields)


class Entry(Line, frozen=True):
    """A logged message. It has its envelope and the decisions, as JSON, only if it was read whole."""

    acl: Acl | None = None
    decisions: str | None = None

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        fields: dict[str, Any] = row._asdict() | {"time": datetime.fromtimestamp(row.time, UTC)}
        if "acl" in fields:
            fields["acl"] = Acl.model_validate_json(row.acl)
        return cls(**fields)


class Log(Database):
    def __init__(self, home: Home) -> None:
        super().__init__(home.postgres_url or home.folder / "log.db", durable=False)

    @classmethod
    def open(cls, home: Home) -> Self:
        log = cls(home)
        if not log.backend.holds(messages.name):
            raise NotReady(f"there is no message log in {log.name}; start the society with `waymoot up`")
        return log

    def create(self, is_new_society: bool = True) -> None:
        """Create what is missing of the log, and of the record of answers and the memos beside it."""
        if self.file:
            self._create_file(self.file, is_new_society)
        _create_tables(self, is_new_society)

    def _create_file(self, file: Path, is_new_society: bool) -> None:
        """Create the file, or replace a damaged one. It is renamed into place, so no reader sees it without a table."""
        try:
            if file.exists():
                self.backend.check()
        except Damaged:  # it is only a log, and must not keep the society from starting
            self.close()
            for part in file.parent.glob(f"{file.name}*"):
                part.unlink()
        if not file.exists():
            _create_tables(Database(draft := file.with_suffix(".new"), durable=True), is_new_society)
            draft.replace(file)

    def append(self, transcript: Sequence[Said], decisions: Sequence[Content], accounts: Directory) -> None:
        """Log a conversation's messages, with their bodies as parsed, and what the agent decided in it.

        Nothing is logged if it names a user whom it has just forgotten, or if a party has no account.
        """
        forgotten = {item.user for said in transcript for item in said.items if isinstance(item, Forget)}
        transcript = [Said(said.time, said.message, [item.logged() for item in said.items]) for said in transcript]
        envelopes = [said.message for said in transcript]
        jids = {bare(jid) for acl in envelopes for jid in (acl.sender, acl.receiver, acl.x_on_behalf_of) if jid}
        parties = {jid: account for jid in jids if (account := accounts(jid))}
        named = {user for said in transcript for item in said.items for user in item.mentions()}
        if forgotten & named or len(parties) < len(jids):
            return
        people = {account.user for account in parties.values() if account.user}
        rows = [_row(said, parties, people) for said in transcript]
        rows[-1]["minutes"] = dump(decisions) if decisions else None
        size = sum(ROW_BYTES + len(row["acl"]) + len(row["minutes"] or "") for row in rows)
        with self.writing() as connection:
            filled = (connection.scalar(FILLED) or 0) + size
            connection.execute(TRIM, {"oldest": filled - MAX_BYTES})
            run_for_each(connection, APPEND, [*rows[0], "filled"], [(*row.values(), filled) for row in rows])

    def erase(self, users: Collection[str], places: Collection[str] = (), after: int = 0) -> int:
        """Erase every conversation that names one of these users or places, in a message after that id.

        Returns the last id that it searched, for the next call to go on from. The search holds up no writer.
        """
        newer = select(messages.c.conversation).where(messages.c.id > after)
        with self.reading() as connection:
            last = connection.scalar(select(func.max(messages.c.id))) or after
            found = {each for user in users for each in connection.scalars(newer.where(_mentions(user)))}
            found |= _naming(connection, newer, places) if places else set()
        if found:
            with self.writing() as connection:
                run_for_each(connection, ERASE, ["erased"], [(conversation,) for conversation in found])
        return last

    def places_once_of(self, user: str) -> set[str]:
        """The places that were private to the user in any logged write, even if they no longer are."""
        theirs = select(messages.c.conversation).where(_mentions(user), messages.c.acl.contains("private_to"))
        logged = select(messages.c.acl).where(messages.c.conversation.in_(theirs)).order_by(messages.c.id)
        with self.reading() as connection:
            said = list(map(Acl.model_validate_json, connection.scalars(logged)))
        return {
            write.get("id") or write["place"]
            for request, reply in pairwise(said)
            if (request.ontology, request.performative) == (Ontology.RECORDS, Performative.REQUEST)
            for write, outcome in zip(from_json(request.content), from_json(reply.content), strict=False)
            if user in (outcome.get("private_to"), write.get("particulars", {}).get("private_to"))
        }

    def start_of_last(self, count: int) -> int:
        """The id after which the last `count` messages come."""
        with self.reading() as connection:
            return connection.scalar(select(messages.c.id).order_by(messages.c.id.desc()).offset(count).limit(1)) or 0

    def openings(self, before: int | None, count: int, text: str = "") -> list[Entry]:
        """The first message of each conversation, latest first.

        `text` keeps the conversations with that id, those that mention that user, and those with it in a gist.
        """
        first = func.min(messages.c.id).filter(messages.c.performative == "request")  # a late ballot is logged earlier
        found = select(first).group_by(messages.c.conversation).having(first > 0).order_by(first.desc()).limit(count)
        if text := _storable(text):
            in_line = messages.c.gist.icontains(text, autoescape=True)
            found = found.having(func.count().filter((messages.c.conversation == text) | _mentions(text) | in_line) > 0)
        if before is not None:
            found = found.having(first < before)
        with self.reading() as connection:
            lines = select(*messages.c[LINE]).where(messages.c.id.in_(found)).order_by(messages.c.id.desc())
            return [Entry.of(row) for row in connection.execute(lines)]

    def since(
        self, after: int, conversation: str | None = None, whole: bool = False, most: int | None = None
    ) -> list[Entry]:
        """Messages in the order logged; with `whole`, their envelopes, bodies and decisions too."""
        details = (messages.c.acl, messages.c.minutes.label("decisions")) if whole else ()
        query = select(*messages.c[LINE], *details).where(messages.c.id > after)
        if conversation is not None:
            query = query.where(messages.c.conversation == _storable(conversation))
        with self.reading() as connection:
            return [Entry.of(row) for row in connection.execute(query.order_by(messages.c.id).limit(most))]


def _create_tables(database: Database, is_new_society: bool) -> None:
    with database.writing() as connection:
        metadata.create_all(connection)
        answers.create(connection, is_new_society)
        memos.memos.create(connection, checkfirst=True)
    database.close()


def _mentions(user: str) -> ColumnElement[bool]:
    """Whether a message mentions the user. LIKE would not do, because under SQLite it ignores letter case."""
    return func.replace(messages.c.mentions, f"\n{user}\n", "") != messages.c.mentions


def _naming(connection: Connection, among: Select[Any], ids: Collection[str]) -> set[str]:
    """The conversations with a body in which any field holds exactly one of these ids.

    The database first picks the messages that hold the text of an id, or for many ids their common prefix.
    """
    literals = [to_json(id_, ensure_ascii=True).decode() for id_ in ids]
    wanted = set(_strings("".join(literals)))
    texts = [to_json(literal).decode()[1:-1] for literal in literals]  # a body is a string inside the envelope's JSON
    texts = texts if len(texts) <= MOST_SEARCHED else [commonprefix(texts)]  # noqa: RUF071, as they are no paths
    likely = among.add_columns(messages.c.acl).where(or_(*(messages.c.acl.contains(t, autoescape=True) for t in texts)))
    return {
        conversation
        for conversation, acl in connection.execute(likely)
        if not wanted.isdisjoint(_strings(from_json(acl)["content"]))
    }


def _strings(json: str) -> list[str]:
    """The string literals of a JSON text. They are not unescaped, so use them only to compare with each other."""
    return json.replace("\\\\", "\0").replace('\\"', "\1").split('"')[1::2]


def _storable(text: str) -> str:
    """Replace NUL characters, which PostgreSQL cannot store."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def _row(said: Said, parties: Mapping[str, Account], people: set[str]) -> dict[str, Any]:
    message, items = said.message, said.items
    more = f"[1 of {len(items)}] " if len(items) > 1 else ""
    return {
        "conversation": message.conversation_id,
        "time": said.time.timestamp(),
        "sender": parties[bare(message.sender)].name,
        "receiver": parties[bare(message.receiver)].name,
        "performative": message.performative.value,
        "gist": _storable((more + items[0].gist())[:MAX_GIST]),
        "mentions": "\n" + "".join(f"{user}\n" for user in people.union(*(item.mentions() for item in items))),
        "acl": message.model_copy(update={"content": dump(items)}).model_dump_json(),
        "minutes": None,
    }
