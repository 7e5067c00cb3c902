"""Where each consent came from, what each imported row said, and which photos were brought in."""

from alembic import op

revision = "0002"
down_revision = "0001"

# Schema 0001 kept no source with a consent, but an import audited the consent just before its visit.
# It kept no date either, so these count as undated: any refusal outranks an undated "yes".
_STATEMENTS = """
CREATE TABLE consents (patient_id TEXT NOT NULL, purpose TEXT NOT NULL, given BOOLEAN NOT NULL, day DATE,
    at_station BOOLEAN NOT NULL, PRIMARY KEY (patient_id, purpose), FOREIGN KEY(patient_id) REFERENCES
    patients (id) ON DELETE CASCADE);
CREATE TABLE imported_rows (visit_id TEXT NOT NULL, label TEXT NOT NULL, json BLOB NOT NULL, PRIMARY KEY
    (visit_id), FOREIGN KEY(visit_id) REFERENCES visits (id) ON DELETE CASCADE);
CREATE INDEX ix_imported_rows_label ON imported_rows (label);
ALTER TABLE photos ADD COLUMN brought BOOLEAN;
INSERT INTO consents SELECT id, 'photos', photo_consent, substr(consent_at, 1, 10), 1 FROM patients
    WHERE consent_at IS NOT NULL;
INSERT INTO consents SELECT id, 'training', training_consent, substr(consent_at, 1, 10), 1 FROM patients
    WHERE consent_at IS NOT NULL;
UPDATE consents SET day = NULL, at_station = 0 WHERE given AND EXISTS (
    SELECT 1 FROM audit AS visit WHERE visit.action = 'imported' AND visit.patient_id = consents.patient_id
    AND visit.id = 1 + (SELECT max(id) FROM audit WHERE audit.patient_id = consents.patient_id
        AND audit.action IN ('consent', 'consent_both', 'no_consent')));
"""


def upgrade() -> None:
    for statement in _STATEMENTS.split(";")[:-1]:
        op.execute(statement)
