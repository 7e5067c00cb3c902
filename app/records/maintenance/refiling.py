"""Putting right who is who, and a patient's right to be frozen or erased."""

from dataclasses import asdict, replace

import sqlalchemy as sql

from app.records.access.rights import Right
from app.records.access.session import Seat, Transaction
from app.records.entities import Identity, Patient, Visit
from app.records.maintenance.erased import marks_of
from app.records.patients.consent import add_decisions, load_decisions
from app.records.patients.registry import checked, claim_number, filled, load_patient, require_consent
from app.records.patients.search import index_patient
from app.records.storage.erasure import erase
from app.records.storage.keyring import folded
from app.records.storage.schema import former_ids, patients, record_numbers
from app.records.visits.carry_over import carried_over
from app.records.visits.rows import encode, load_visit, revise_basis, visit_ids
from models.intake import FIELDS, Intake
from resources.language import UserError, text


class Refiling:
    """Each of these drops the results of the visits that it touches, and supersedes their reports."""

    def __init__(self, seat: Seat) -> None:
        self._seat, self._store = seat, seat.store

    def correct(self, patient_id: str, identity: Identity) -> Patient:
        with self._seat.change() as change:
            patient = load_patient(change.sql, patient_id)
            number = identity.record_number.strip() or patient.identity.record_number
            identity = checked(replace(identity, record_number=number), change.at.date())
            if identity == patient.identity:
                return patient
            if number != patient.identity.record_number:  # a mistyped number may be somebody else's
                mistyped = record_numbers.c.folded_number == folded(patient.identity.record_number)
                change.sql.execute(record_numbers.delete().where(mistyped))
            changed = [
                name for name, value in asdict(identity).items() if getattr(patient.identity, name) != value
            ]
            change.log("identity", patient_id, detail="\t".join(it for it in changed if it != "born_exact"))
            return _rewrite(change, patient, identity)

    def merge(self, kept_id: str, duplicate_id: str) -> Patient:
        """Both record numbers find the kept patient afterwards, and a refusal in either record stands."""
        if kept_id == duplicate_id:
            raise UserError(text("Choose two different patients."))
        with self._seat.change(Right.REFILE) as change:
            kept, duplicate = load_patient(change.sql, kept_id), load_patient(change.sql, duplicate_id)
            for table in (record_numbers, former_ids):
                change.sql.execute(
                    table.update().where(table.c.patient_id == duplicate_id), {"patient_id": kept_id}
                )
            kept = _rewrite(change, kept, filled(kept.identity, duplicate.identity))
            for visit in _visits_of(change, duplicate_id):
                _refile(change, visit, kept, _as_of(visit, kept.identity, visit.inputs), "merged")
            words, guardian = load_decisions(change.sql, duplicate_id), duplicate.consent.guardian
            kept = add_decisions(change, kept, words, guardian, refusals_stand=True)
            change.sql.execute(patients.delete().filter_by(id=duplicate_id))
            change.sql.execute(former_ids.insert(), {"id": duplicate_id, "patient_id": kept_id})
            change.log("merged", kept_id, detail=duplicate_id)
            return kept

    def move_visit(self, visit_id: str, patient_id: str) -> Visit:
        """What the visit took over from the wrong patient, such as age or a diagnosis, is left behind."""
        with self._seat.change(Right.REFILE) as change:
            visit, patient = (
                load_visit(self._store, change.sql, visit_id),
                load_patient(change.sql, patient_id),
            )
            if visit.patient.id == patient_id:
                raise UserError(text("Choose two different patients."))
            if visit.photos:
                require_consent(patient, change.at.date())
            move(change, visit, patient)
            return load_visit(self._store, change.sql, visit_id)

    def freeze(self, patient_id: str, frozen: bool = True) -> Patient:
        with self._seat.change(Right.ADMINISTER) as change:
            patient = load_patient(change.sql, patient_id, even_frozen=True)
            change.sql.execute(patients.update().filter_by(id=patient_id), {"frozen": frozen})
            change.log("frozen" if frozen else "unfrozen", patient_id)
            return replace(patient, frozen=frozen)

    def erase(self, patient_id: str) -> None:
        with self._store.copying, self._store.writing:
            with self._seat.change(Right.ADMINISTER) as change:
                if (patient := load_patient(change.sql, patient_id, even_frozen=True)).frozen:
                    raise UserError(text("A frozen record is being retained. Unfreeze it before erasing it."))
                merged = change.sql.scalars(sql.select(former_ids.c.id).filter_by(patient_id=patient_id))
                ids = {patient_id, *merged, *visit_ids(change.sql, patient_id)}
                ids |= marks_of(self._store, change.sql, patient)  # or an import would bring the patient back
                change.log("erased", patient_id)
            erase(self._store, ids)


def move(change: Transaction, visit: Visit, patient: Patient) -> None:
    change.log("moved", visit.patient.id, visit.id, patient.id)
    _refile(change, visit, patient, _as_of(visit, patient.identity, _own_inputs(change, visit)), "moved")


def _visits_of(change: Transaction, patient_id: str) -> list[Visit]:
    return [load_visit(change.store, change.sql, visit_id) for visit_id in visit_ids(change.sql, patient_id)]


def _rewrite(change: Transaction, patient: Patient, identity: Identity) -> Patient:
    old, patient = patient.identity, replace(patient, identity=identity)
    change.sql.execute(patients.update().filter_by(id=patient.id), asdict(identity))
    claim_number(change, patient.id, identity.record_number)
    index_patient(change.sql, patient.id, identity)
    if replace(identity, phone=old.phone) != old:  # a report shows all but the phone number
        news = Identity("", sex=identity.sex if identity.sex != old.sex else None)
        news = replace(news, born=identity.born if identity.born != old.born else None)
        for visit in _visits_of(change, patient.id):
            _refile(change, visit, patient, _as_of(visit, news, visit.inputs), "identity")
    return patient


def _refile(change: Transaction, visit: Visit, patient: Patient, inputs: Intake, action: str) -> None:
    revise_basis(
        change, replace(visit, patient=patient), action, patient_id=patient.id, inputs=encode(inputs)
    )


def _as_of(visit: Visit, identity: Identity, inputs: Intake) -> Intake:
    """The inputs with this patient's age and sex, where those are known."""
    age = identity.age_on(visit.opened_at.date())
    if age is not None and age < 0:
        raise UserError(
            text("The visit of {day} is before the date of birth.", day=f"{visit.opened_at:%Y-%m-%d}")
        )
    inputs = replace(
        inputs, sex=identity.sex or inputs.sex, age_years=inputs.age_years if age is None else age
    )
    if inputs.sex == "male":
        inputs = replace(inputs, **{field.attribute: None for field in FIELDS.values() if field.women_only})
    return inputs


def _own_inputs(change: Transaction, visit: Visit) -> Intake:
    carried = asdict(carried_over(change.sql, visit.patient, visit.opened_at, visit.id))
    return replace(
        visit.inputs, **{name: None for name, value in asdict(visit.inputs).items() if value == carried[name]}
    )
