"""Single writes to places, and signing in to the page."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "place_changes",
        Column("version", BigInteger, primary_key=True, autoincrement=False),
        Column("place", Text, primary_key=True),
    )
    op.create_table(
        "tickets",
        Column("hash", Text, primary_key=True),
        Column("jid", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("until", Double, nullable=False),
    )
    op.create_index("ix_accounts_token_hash", "accounts", ["token_hash"])
