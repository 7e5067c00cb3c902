"""Refusals, withdrawals and freezes, carried from the records that a restore replaces into its own."""

from dataclasses import dataclass, replace

import sqlalchemy as sql

from app.records.access.session import Transaction
from app.records.entities import Identity, Patient
from app.records.patients.consent import ConsentDecisions, add_decisions, load_decisions, refusals
from app.records.patients.registry import (
    as_patient,
    claim_number,
    differences,
    find_by_number,
    has_station_number,
    insert_patient,
    may_be_mistyped,
)
from app.records.patients.search import index_patient
from app.records.storage.erasure import erased_ids
from app.records.storage.schema import consents, former_ids, imported_rows, patients, record_numbers, visits
from app.records.visits.row_facts import label_of


@dataclass(frozen=True)
class Restriction:
    ids: list[str]  # the patient's own first, then those of the records merged into theirs
    numbers: list[str]
    identity: Identity
    refused: ConsentDecisions
    frozen: bool


def read_restrictions(connection: sql.Connection) -> list[Restriction]:
    refusing = sql.select(consents.c.patient_id).filter_by(given=False)
    rows = connection.execute(patients.select().where(patients.c.frozen | patients.c.id.in_(refusing)))
    return [
        Restriction(
            [patient.id, *connection.scalars(sql.select(former_ids.c.id).filter_by(patient_id=patient.id))],
            [
                *connection.scalars(
                    sql.select(record_numbers.c.folded_number).filter_by(patient_id=patient.id)
                )
            ],
            patient.identity,
            refusals(load_decisions(connection, patient.id)),
            patient.frozen,
        )
        for patient in map(as_patient, rows.all())
    ]


def apply_restrictions(tx: Transaction, restrictions: list[Restriction]) -> None:
    """Nothing is ever loosened."""
    erased = erased_ids(tx.store.folder)
    for restriction in restrictions:
        if restriction.ids[0] in erased:
            continue
        same = _same_patients(tx, restriction)
        for patient in _unnumbered_namesakes(tx, restriction.identity, but=same):
            add_decisions(tx, patient, restriction.refused)
        for patient in same:
            add_decisions(tx, patient, restriction.refused, refusals_stand=True)
            if restriction.frozen and not patient.frozen:
                tx.sql.execute(patients.update().filter_by(id=patient.id), {"frozen": True})
                tx.log("frozen", patient.id)


def register_again(tx: Transaction, identity: Identity, patient_id: str) -> Patient:
    """A patient whom the backup lacks. It may have their record number under someone else."""
    taken = find_by_number(tx.sql, identity.record_number)
    return insert_patient(tx, replace(identity, record_number="") if taken else identity, patient_id)


def _same_patients(tx: Transaction, restriction: Restriction) -> list[Patient]:
    """One whom the backup lacks is registered, or an old table would bring them back unrestricted."""
    merged = sql.select(former_ids.c.patient_id).where(former_ids.c.id.in_(restriction.ids))
    by_id = patients.select().where(patients.c.id.in_(restriction.ids) | patients.c.id.in_(merged))
    holders = {number: find_by_number(tx.sql, number) for number in restriction.numbers}
    found = {patient.id: patient for patient in map(as_patient, tx.sql.execute(by_id))}
    for holder in filter(None, holders.values()):
        if may_be_mistyped(holder.identity, restriction.identity):
            found.setdefault(holder.id, holder)
    if not found:
        patient = register_again(tx, restriction.identity, restriction.ids[0])
        found[patient.id] = patient
    first = next(iter(found.values()))
    if free := [number for number, holder in holders.items() if holder is None]:
        for number in free:
            claim_number(tx, first.id, number)
        index_patient(tx.sql, first.id, first.identity)
    return list(found.values())


def _unnumbered_namesakes(tx: Transaction, identity: Identity, but: list[Patient]) -> list[Patient]:
    """Each import of a row without a record number gave its patient another id and number."""
    if not has_station_number(identity):
        return []
    rows = sql.select(visits.c.patient_id).join(imported_rows).filter_by(label=label_of("", identity.name))
    others = patients.c.id.in_(rows) & patients.c.id.not_in([patient.id for patient in but])
    found = map(as_patient, tx.sql.execute(patients.select().where(others)))
    return [patient for patient in found if not differences(patient.identity, identity)]
