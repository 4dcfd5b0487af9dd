"""The map's shapes, and when each tuning began and ended."""

from alembic import op
from sqlalchemy import Column, Double, Integer, LargeBinary, Text

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "shapes",
        Column("id", Text, primary_key=True),
        Column("layer", Text, nullable=False),
        Column("name", Text),
        Column("key", Text().with_variant(Text(collation="C"), "postgresql"), index=True),
        Column("zoom", Integer, nullable=False),
        *(Column(side, Double, nullable=False) for side in ("south", "west", "north", "east")),
        Column("fine", LargeBinary, nullable=False),
        Column("coarse", LargeBinary),
    )
    op.create_index("ix_shapes_zoom", "shapes", ["zoom", "south", "west", "east"])
    op.add_column("generations", Column("began", Double))
    op.add_column("generations", Column("ended", Double))
