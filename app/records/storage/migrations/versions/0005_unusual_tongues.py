"""The place on a tongue photo that a physician is asked to look at."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("ALTER TABLE photos ADD COLUMN unusual BLOB")
