"""The five tables, the version counter, accounts and tuning."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def required(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


def optional(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind)


def context() -> list[Column[Any]]:
    before, after = ("weather", "mood", "traffic"), ("season", "daytime", "model_labelled")
    return [*map(optional, before), optional("temperature", Double), *map(optional, after)]


def data_table(name: str, *columns: Column[Any]) -> None:
    op.create_table(name, *columns, required("seq", BigInteger))


def upgrade() -> None:
    data_table(
        "places",
        key("id"),
        optional("name"),
        optional("lat", Double),
        optional("lon", Double),
        optional("categories"),
        optional("opening_hours"),
        optional("outdoor", Boolean),
        optional("private_to"),
    )
    data_table("ratings", key("user"), key("place"), required("rating", Double), required("time"), *context())
    data_table("checkins", key("user"), key("place"), key("time"), required("count", BigInteger), *context())
    data_table("friends", key("pair"), required("user"), required("friend"), required("pending", Boolean))
    op.create_index("ix_friends_user", "friends", ["user"])
    data_table("trust", key("user"), key("trusts"), required("degree", Double))

    counter = op.create_table("counter", *(required(name, BigInteger) for name in ("version", "reloaded", "seq")))
    op.bulk_insert(counter, [{"version": 0, "reloaded": 0, "seq": 0}])
    op.create_table("changes", key("version", BigInteger), key("user"))
    op.create_table(
        "accounts",
        key("jid"),
        required("name"),
        required("role"),
        optional("user"),
        required("token_hash"),
        required("expected", Boolean),
    )
    op.create_table(
        "generations",
        key("number", Integer),
        required("version", BigInteger),
        required("rows", BigInteger),
        optional("proposers"),
    )
    op.create_table("models", key("proposer"), key("generation", Integer), required("arrays", LargeBinary))
    op.create_table("lease", key("holder"), required("until", Double))
