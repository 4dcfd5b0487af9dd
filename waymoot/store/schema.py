"""The store's SQL tables, as the latest migration leaves them. The tables of data follow `ontology.tables`."""

from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

from ontology.columns import Holds
from ontology.tables import TABLES

REVISION = max(file.name[:4] for file in Path(__file__).parent.glob("migrations/versions/[0-9]*.py"))
"""The number of the latest migration. It is read from the files' names, because Alembic is slow to import."""
NO_TIME = ""
"""Stored for an unknown time. NULL would not do: a time is part of a check-in's key, and NULL never equals itself."""
SQL_TYPES: dict[Holds, Any] = {
    Holds.NUMBER: Double,
    Holds.LATITUDE: Double,
    Holds.STARS: Double,
    Holds.COUNT: BigInteger,
    Holds.FLAG: Boolean,
}
"""All other columns are text."""

metadata = MetaData()


def stamp(moment: datetime, zone: tzinfo) -> str:
    """A time as it is stored: ISO 8601 in UTC at a fixed width, so that it sorts as text.

    A time without an offset is taken to be in `zone`.
    """
    offset = moment.utcoffset() if moment.tzinfo else zone.utcoffset(moment)
    return (moment - (offset or timedelta())).isoformat("T", "microseconds")[:26]


def pair(one: str, other: str) -> str:
    """The key of a row in a symmetric table, the same for both orders of the ids. No id holds a line break."""
    return "\n".join(sorted((one, other)))


def _data_table(name: str) -> Table:
    """The defined columns, then `seq`. A symmetric table's key is an extra column, `pair`.

    `seq` numbers the rows in the order of their arrival, which stands in for time where they have none.
    """
    definition = TABLES[name]
    key = ("pair",) if definition.symmetric else definition.key
    columns: list[Column[Any]] = [Column("pair", Text, primary_key=True)] if definition.symmetric else []
    columns += [
        Column(
            field,
            SQL_TYPES.get(column.holds, Text),
            primary_key=field in key,
            nullable=not column.required and column.default is None and column.holds is not Holds.TIME,
            index=column.holds is Holds.USER and field != key[0],  # rows are read and erased by user
        )
        for field, column in definition.columns.items()
    ]
    return Table(name, metadata, *columns, Column("seq", BigInteger, nullable=False))


DATA = {name: _data_table(name) for name in TABLES}
places, ratings, checkins = DATA["places"], DATA["ratings"], DATA["checkins"]
friends, trust, tastes, feedback = DATA["friends"], DATA["trust"], DATA["tastes"], DATA["feedback"]
consents = DATA["consents"]

counter = Table(
    "counter",
    metadata,
    Column("version", BigInteger, nullable=False),
    Column("reloaded", BigInteger, nullable=False),  # the latest version that meant "reload everything"
    Column("forgotten", BigInteger, nullable=False, server_default="0"),  # the latest version that forgot a user
    Column("seq", BigInteger, nullable=False),
)
changes = Table(
    "changes",
    metadata,
    Column("version", BigInteger, primary_key=True),
    Column("user", Text, primary_key=True),
)
place_changes = Table(
    "place_changes",
    metadata,
    Column("version", BigInteger, primary_key=True),
    Column("place", Text, primary_key=True),
)
origins = Table(  # the places that came from a town's file; see `importing.extracts`
    "origins",
    metadata,
    Column("place", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("extract", BigInteger, nullable=False),  # a number that it shares with its town
    Column("aliases", Text),  # its other ids in the source, split on ";"
    Column("said", Text, nullable=False),  # as JSON, the cells that the source last gave it
)
shapes = Table(  # what the map draws; see `basemap.shapes.Shape`
    "shapes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("layer", Text, nullable=False),
    Column("name", Text),
    Column("key", Text().with_variant(Text(collation="C"), "postgresql"), index=True),  # searched by ranges
    Column("zoom", Integer, nullable=False),
    *(Column(side, Double, nullable=False) for side in ("south", "west", "north", "east")),
    Column("fine", LargeBinary, nullable=False),
    Column("coarse", LargeBinary),
    Index("ix_shapes_zoom", "zoom", "south", "west", "east"),
)
former_ids = Table(  # the ids that were merged into each user
    "former_ids",
    metadata,
    Column("user", Text, primary_key=True),
    Column("former", Text, primary_key=True, index=True),
)
receipts = Table(
    "receipts",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("version", BigInteger, nullable=False, index=True),
    Column("note", Text),
)
accounts = Table(
    "accounts",
    metadata,
    Column("jid", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("user", Text),
    Column("token_hash", Text, nullable=False, index=True),
    Column("expected", Boolean, nullable=False),
    Column("login", Text),  # SCRAM's salt, stored key and server key, for an XMPP server that reads them here
)
used_names = Table("used_names", metadata, Column("hash", Text, primary_key=True))
tickets = Table(
    "tickets",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("jid", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("until", Double, nullable=False),
)
generations = Table(
    "generations",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("version", BigInteger, nullable=False),
    Column("rows", BigInteger, nullable=False),
    Column("proposers", Text),  # who took part, split on ";"; NULL until it is committed
    Column("rest_until", Double),  # the end of the pause after it; NULL until it has ended or failed
    Column("began", Double),
    Column("ended", Double),
)
forgets = Table(  # those that the generation in use was not tuned after
    "forgets",
    metadata,
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
)
models = Table(
    "models",
    metadata,
    Column("proposer", Text, primary_key=True),
    Column("generation", Integer, primary_key=True),
    Column("arrays", LargeBinary, nullable=False),
)
lease = Table(
    "lease",
    metadata,
    Column("holder", Text, primary_key=True),
    Column("until", Double, nullable=False),
)
