"""The places that users opened, saved or dismissed."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "feedback",
        Column("user", Text, primary_key=True),
        Column("place", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("time", Text, nullable=False),
        Column("conversation", Text),
        Column("seq", BigInteger, nullable=False),
    )
