"""Every proposer gains signals, so weights that were learned without them no longer fit. The society tunes afresh."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("DELETE FROM models")
    op.execute("DELETE FROM generations")
