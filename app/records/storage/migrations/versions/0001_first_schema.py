"""The first schema. It stays as it is; `schema.py` moves on."""

from alembic import op

revision = "0001"
down_revision = None

_STATEMENTS = """
CREATE TABLE accounts (folded_name TEXT NOT NULL, name TEXT NOT NULL, roles TEXT NOT NULL, active BOOLEAN
    NOT NULL, pin_hash BLOB, pin_day DATE, pin_misses INTEGER NOT NULL, PRIMARY KEY (folded_name));
CREATE TABLE audit (id INTEGER NOT NULL, at TEXT NOT NULL, account TEXT NOT NULL, action TEXT NOT NULL,
    patient_id TEXT, visit_id TEXT, detail TEXT NOT NULL, PRIMARY KEY (id));
CREATE INDEX ix_audit_patient_id ON audit (patient_id);
CREATE TABLE calibrations (sha256 TEXT NOT NULL, json BLOB NOT NULL, PRIMARY KEY (sha256));
CREATE TABLE files (name TEXT NOT NULL, owner_id TEXT NOT NULL, "key" BLOB NOT NULL, sha256 TEXT NOT NULL,
    sealed_sha256 TEXT NOT NULL, sealed_bytes INTEGER NOT NULL, PRIMARY KEY (name));
CREATE INDEX ix_files_owner_id ON files (owner_id);
CREATE TABLE patients (id TEXT NOT NULL, name TEXT NOT NULL, record_number TEXT NOT NULL, sex TEXT, born
    DATE, born_exact BOOLEAN NOT NULL, phone TEXT NOT NULL, frozen BOOLEAN NOT NULL, photo_consent BOOLEAN
    NOT NULL, training_consent BOOLEAN NOT NULL, guardian TEXT NOT NULL, consent_at TEXT, consent_by TEXT
    NOT NULL, PRIMARY KEY (id));
CREATE TABLE settings (name TEXT NOT NULL, json BLOB NOT NULL, PRIMARY KEY (name));
CREATE TABLE former_ids (id TEXT NOT NULL, patient_id TEXT NOT NULL, PRIMARY KEY (id), FOREIGN
    KEY(patient_id) REFERENCES patients (id) ON DELETE CASCADE);
CREATE INDEX ix_former_ids_patient_id ON former_ids (patient_id);
CREATE TABLE record_numbers (folded_number TEXT NOT NULL, patient_id TEXT NOT NULL, PRIMARY KEY
    (folded_number), FOREIGN KEY(patient_id) REFERENCES patients (id) ON DELETE CASCADE);
CREATE INDEX ix_record_numbers_patient_id ON record_numbers (patient_id);
CREATE TABLE search_terms (term TEXT NOT NULL, rank INTEGER NOT NULL, patient_id TEXT NOT NULL, PRIMARY KEY
    (term, rank, patient_id), FOREIGN KEY(patient_id) REFERENCES patients (id) ON DELETE CASCADE) WITHOUT
    ROWID;
CREATE INDEX ix_search_terms_patient_id ON search_terms (patient_id);
CREATE TABLE tray (id TEXT NOT NULL, name TEXT NOT NULL, stored_at TEXT NOT NULL, file TEXT NOT NULL,
    PRIMARY KEY (id), FOREIGN KEY(file) REFERENCES files (name));
CREATE TABLE visits (id TEXT NOT NULL, patient_id TEXT NOT NULL, opened_at TEXT NOT NULL, state TEXT NOT
    NULL, listed_day DATE NOT NULL, revision INTEGER NOT NULL, inputs_revision INTEGER NOT NULL, inputs BLOB
    NOT NULL, shooting BLOB NOT NULL, review BLOB NOT NULL, import_key TEXT, PRIMARY KEY (id), FOREIGN
    KEY(patient_id) REFERENCES patients (id) ON DELETE CASCADE, UNIQUE (import_key));
CREATE INDEX ix_visits_patient_id ON visits (patient_id);
CREATE INDEX ix_visits_state_day ON visits (state, listed_day);
CREATE TABLE diagnoses (visit_id TEXT NOT NULL, condition TEXT NOT NULL, value TEXT NOT NULL, source TEXT
    NOT NULL, day DATE NOT NULL, PRIMARY KEY (visit_id, condition), FOREIGN KEY(visit_id) REFERENCES visits
    (id) ON DELETE CASCADE);
CREATE TABLE photos (id INTEGER NOT NULL, visit_id TEXT NOT NULL, "view" TEXT NOT NULL, current BOOLEAN NOT
    NULL, name TEXT NOT NULL, stored_at TEXT NOT NULL, file TEXT NOT NULL, calibration TEXT, passed_on
    BOOLEAN NOT NULL, accepted_by TEXT, mask BLOB, used_mask BLOB, PRIMARY KEY (id), FOREIGN KEY(visit_id)
    REFERENCES visits (id) ON DELETE CASCADE, FOREIGN KEY(file) REFERENCES files (name), FOREIGN
    KEY(calibration) REFERENCES calibrations (sha256));
CREATE INDEX ix_photos_file ON photos (file);
CREATE INDEX ix_photos_visit_id ON photos (visit_id);
CREATE TABLE reports (visit_id TEXT NOT NULL, version INTEGER NOT NULL, signed_by TEXT NOT NULL, signed_at
    TEXT NOT NULL, superseded_at TEXT, file TEXT NOT NULL, packed_basis BLOB NOT NULL, PRIMARY KEY
    (visit_id, version), FOREIGN KEY(visit_id) REFERENCES visits (id) ON DELETE CASCADE, FOREIGN KEY(file)
    REFERENCES files (name));
CREATE INDEX ix_reports_file ON reports (file);
CREATE TABLE results (visit_id TEXT NOT NULL, packed BLOB NOT NULL, PRIMARY KEY (visit_id), FOREIGN
    KEY(visit_id) REFERENCES visits (id) ON DELETE CASCADE);
"""


def upgrade() -> None:
    for statement in _STATEMENTS.split(";")[:-1]:
        op.execute(statement)
