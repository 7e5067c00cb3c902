"""Room beside each visit's results for its photos as a later version measures them."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("ALTER TABLE results ADD COLUMN measurements_version INTEGER DEFAULT '1' NOT NULL")
    op.execute("ALTER TABLE results ADD COLUMN remeasured BLOB")
    op.execute("CREATE INDEX ix_results_measurements_version ON results (measurements_version)")
