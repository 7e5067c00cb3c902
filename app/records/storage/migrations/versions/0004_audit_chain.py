"""The audit trail's hash chain. The entries that are already there are chained as they stand."""

from alembic import context, op

from app.records.access.audit_chain import AuditChain, AuditRow
from app.records.storage.store import local_time

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("ALTER TABLE audit ADD COLUMN link BLOB")
    op.execute(
        "CREATE TABLE IF NOT EXISTS audit_head "
        "(number INTEGER NOT NULL, hash BLOB NOT NULL, seal BLOB NOT NULL)"
    )
    chain = AuditChain(op.get_bind(), context.config.attributes["key"])
    chain.link_old_entries()
    chain.append([AuditRow(local_time().isoformat(), "", "chained")])
