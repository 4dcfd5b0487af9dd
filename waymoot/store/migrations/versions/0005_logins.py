"""What an XMPP server needs to check a password."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("accounts", Column("login", Text))
