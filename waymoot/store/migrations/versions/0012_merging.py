"""The ids that were merged into each user."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "former_ids",
        Column("user", Text, primary_key=True),
        Column("former", Text, primary_key=True, index=True),
    )
