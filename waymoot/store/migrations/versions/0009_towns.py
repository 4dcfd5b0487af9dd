"""A place's attributes, prominence and hiding; what a town's file last said of it; and the sources' credits."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("places", Column("attributes", Text))
    op.add_column("places", Column("prominence", Double))
    op.add_column("places", Column("hidden", Boolean))
    op.create_table(
        "credits",
        Column("source", Text, primary_key=True),
        Column("credit", Text, nullable=False),
        Column("licence", Text),
        Column("licence_url", Text),
        Column("seq", BigInteger, nullable=False),
    )
    op.create_table(
        "origins",
        Column("place", Text, primary_key=True),
        Column("source", Text, nullable=False),
        Column("extract", BigInteger, nullable=False),
        Column("aliases", Text),
        Column("said", Text, nullable=False),
    )
