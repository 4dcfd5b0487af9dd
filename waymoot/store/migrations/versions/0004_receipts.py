"""The receipts by which a retried write is known."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "receipts",
        Column("hash", Text, primary_key=True),
        Column("version", BigInteger, nullable=False, index=True),
        Column("note", Text),
    )
