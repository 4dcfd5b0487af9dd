"""Whether each user's friends may take them along in a group."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Text

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "consents",
        Column("user", Text, primary_key=True),
        Column("groups", Boolean, nullable=False),
        Column("seq", BigInteger, nullable=False),
    )
