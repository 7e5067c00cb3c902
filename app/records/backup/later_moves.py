"""A visit that was moved since a backup stays moved, or it would fall under someone else's consent."""

from contextlib import suppress
from dataclasses import replace

import sqlalchemy as sql

from app.records.access.session import Transaction
from app.records.entities import Identity, Patient
from app.records.maintenance.refiling import move
from app.records.maintenance.restrictions import register_again
from app.records.patients.registry import as_patient, load_patient
from app.records.storage.erasure import erased_ids
from app.records.storage.faults import Unreadable
from app.records.storage.schema import former_ids, patients, visits
from app.records.storage.store import Store
from app.records.visits.rows import load_visit


def repeat_moves(tx: Transaction, existing: Store, moves: dict[str, str]) -> None:
    """`moves` has the id of the patient to whom each visit last went."""
    erased = erased_ids(tx.store.folder)
    for visit_id, patient_id in moves.items():
        if visit_id in erased or not tx.sql.scalar(sql.select(visits.c.id).filter_by(id=visit_id)):
            continue
        visit = load_visit(tx.sql, visit_id, even_frozen=True)
        patient = _find(tx, patient_id) or _new_patient(tx, existing, visit_id, patient_id)
        if (age := patient.identity.age_on(visit.opened_at.date())) is not None and age < 0:
            patient = replace(patient, identity=replace(patient.identity, born=None))  # corrected since
        if patient.id != visit.patient.id:
            move(tx, visit, patient)


def _find(tx: Transaction, patient_id: str) -> Patient | None:
    kept = tx.sql.scalar(sql.select(former_ids.c.patient_id).filter_by(id=patient_id))
    found = tx.sql.scalar(sql.select(patients.c.id).filter_by(id=kept or patient_id))
    return load_patient(tx.sql, found, even_frozen=True) if found else None


def _new_patient(tx: Transaction, existing: Store, visit_id: str, patient_id: str) -> Patient:
    """One whom the backup lacks comes without any consent, and without a name if that is damaged."""
    with suppress(Unreadable), existing.read() as connection:
        row = connection.execute(patients.select().join(visits).where(visits.c.id == visit_id)).first()
        if row:
            return _find(tx, row.id) or register_again(tx, as_patient(row).identity, row.id)
    return register_again(tx, Identity(f"?{patient_id[-6:]}"), patient_id)
