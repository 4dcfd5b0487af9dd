"""What forgetting a user and scheduling tunings need.

The models go, as they may hold the ids of private places. With no generation, the society tunes at its start.
"""

from alembic import op
from sqlalchemy import BigInteger, Column, Double

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("DELETE FROM models")
    op.execute("DELETE FROM generations")
    op.add_column("generations", Column("rest_until", Double))
    op.add_column("counter", Column("forgotten", BigInteger, nullable=False, server_default="0"))
    op.execute("UPDATE counter SET forgotten = reloaded")
    op.create_table(
        "forgets",
        Column("version", BigInteger, primary_key=True, autoincrement=False),
        Column("time", Double, nullable=False),
    )
    for table, column in (("places", "private_to"), ("friends", "friend"), ("trust", "trusts")):
        op.create_index(f"ix_{table}_{column}", table, [column])
