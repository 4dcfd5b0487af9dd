"""The categories that users say they like or dislike."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Text

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "tastes",
        Column("user", Text, primary_key=True),
        Column("category", Text, primary_key=True),
        Column("likes", Boolean, nullable=False),
        Column("seq", BigInteger, nullable=False),
    )
