"""A table's consents and refusals, into the records."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date

import sqlalchemy as sql

from app.records.access.session import Transaction
from app.records.entities import Identity, Patient
from app.records.patients.consent import (
    PURPOSES,
    ConsentDecision,
    ConsentDecisions,
    Purpose,
    add_decisions,
    load_decisions,
    refusals,
)
from app.records.patients.registry import (
    as_patient,
    differences,
    find_by_number,
    has_station_number,
    insert_patient,
    load_patient,
    may_be_mistyped,
    require_guardian,
)
from app.records.patients.search import NAMED, term
from app.records.storage.schema import consents as consent_rows
from app.records.storage.schema import patients, record_numbers
from app.records.visits.row_facts import RowFacts, label_of, own_statements, sketch
from app.tables import Row, Table
from app.tables.consent import consents
from models.intake import one_line
from resources.language import Text, UserError, text

_BATCH = 50  # rows in one transaction, so that a nurse's save never waits long
_NAMESAKES = patients.select().where(patients.c.id.in_(NAMED))
_LONGEST_NUMBER = 20  # digits
_NUMBERED = (
    patients.select()
    .join(record_numbers)
    .where(record_numbers.c.folded_number.in_(sql.bindparam("numbers", expanding=True)))
)
_RESTRICTED = _NAMESAKES.where(
    patients.c.frozen | sql.exists().where(consent_rows.c.patient_id == patients.c.id, ~consent_rows.c.given)
)


class TableDecisions:
    """A refusal counts in any row. A "yes" counts only in a row that is surely its patient's."""

    def __init__(self, table: Table, today: date) -> None:
        self._standing, self._today = consents(table), today
        self._own = {row.number: _own_words(row, today) for row in table.rows}
        self._refusing = [(row, sketch(row, today)) for row in table.rows if self.refuses(row)]
        self._refused: dict[str, set[tuple[Identity, Purpose, ConsentDecision]]] = defaultdict(set)
        for row, entry in self._refusing:
            self._refused[entry.label] |= {(entry.identity, *it) for it in refusals(self._words(row)).items()}

    def require_clear(self, row: Row) -> None:
        if unclear := self._standing[row.number].unclear:
            raise UserError(text("This patient's consent cannot be read ({cause})", cause=unclear))

    def refuses(self, row: Row) -> bool:
        return bool(refusals(self._words(row)))

    def record_refusals(self, begin: Callable[[], AbstractContextManager[Transaction]]) -> set[int]:
        """Of the patients already here, before any row is stored. Returns the rows that changed something."""
        changed = set()
        for start in range(0, len(self._refusing), _BATCH):
            with begin() as tx:
                for row, entry in self._refusing[start : start + _BATCH]:
                    for patient in _meant(tx.sql, entry) + _other_zeros(tx.sql, entry):
                        if add_decisions(tx, patient, refusals(self._words(row))) is not patient:
                            changed.add(row.number)
        return changed

    def record_lone_refusal(self, tx: Transaction, row: Row, entry: RowFacts) -> None:
        """Of a refused row, whose number nobody holds. Its patient is registered, without a visit."""
        if entry.number or (entry.name and not _meant(tx.sql, entry)):
            patient = insert_patient(tx, replace(entry.identity, name=entry.name or entry.number))
            add_decisions(tx, patient, refusals(self._words(row)))

    def inherit(self, tx: Transaction, patient: Patient, entry: RowFacts) -> Patient:
        """A new patient has their later rows' refusals, and those of namesakes whom nothing tells apart."""
        for other in _namesakes(tx.sql, replace(entry.identity, name=patient.identity.name), _RESTRICTED):
            if not entry.number:
                load_patient(tx.sql, other.id)  # which refuses the row if that record is frozen
            if not entry.number or has_station_number(other.identity):
                patient = add_decisions(tx, patient, refusals(load_decisions(tx.sql, other.id)))
        for other in _other_zeros(tx.sql, entry):
            patient = add_decisions(tx, patient, refusals(load_decisions(tx.sql, other.id)))
        for identity, purpose, word in self._refused.get(label_of("", entry.name), ()):
            if not differences(identity, entry.identity):
                patient = add_decisions(tx, patient, {purpose: word})
        for identity, purpose, word in self._refused.get(label_of(entry.number, ""), ()):
            if may_be_mistyped(identity, entry.identity):
                patient = add_decisions(tx, patient, {purpose: word})
        return patient

    def record(self, tx: Transaction, patient: Patient, row: Row) -> Patient:
        words = dict(self._words(row))
        if "training" in words and words["training"].given:
            words.setdefault(
                "photos", ConsentDecision(True, None)
            )  # implied, so any word on photos outranks it
        after = add_decisions(tx, patient, words, one_line(row["guardian"], text("Guardian")))
        if after.consent.photos and not patient.consent.photos:
            require_guardian(after.identity, after.consent.guardian, self._today)
        return after

    def overruled(self, patient: Patient, row: Row) -> Text | None:
        """Where this row is the table's last word, and the records say otherwise."""
        for purpose in PURPOSES:
            last = getattr(self._standing[row.number], purpose)
            if last and last.row == row.number and last.given != getattr(patient.consent, purpose):
                if last.given:
                    return text("Its consent is not taken, because a refusal stands.")
                return text("Its refusal is older than the patient's latest consent, which stands.")
        return None

    def _words(self, row: Row) -> ConsentDecisions:
        return self._own[row.number]


def _own_words(row: Row, today: date) -> ConsentDecisions:
    """A date that has not come yet is no date."""
    return {
        purpose: ConsentDecision(said.given, said.day if said.day and said.day <= today else None)
        for purpose, said in own_statements(row).items()
    }


def withdrawn(entry: RowFacts, before: RowFacts) -> ConsentDecisions:
    """A row changed from "yes" to "no". When that was is not known, so no dated consent outranks it."""
    entry = entry if entry.dated else entry.on(before.day)
    if entry.day > before.day or not may_be_mistyped(before.identity, entry.identity):
        return {}
    changed = [
        purpose for purpose, given in entry.consent.items() if before.consent.get(purpose) and not given
    ]
    return dict.fromkeys(changed, ConsentDecision(False, None))


def require_photo_consent(connection: sql.Connection, patient: Patient | None, entry: RowFacts) -> None:
    """Photos from before a withdrawal are part of the record. Later ones are not stored."""
    word = patient and load_decisions(connection, patient.id).get("photos")
    refused = word and not word.given and not (word.day and entry.day < word.day)
    if refused or entry.consent.get("photos") is False:
        raise UserError(text("The patient did not consent to photos."))


def _meant(connection: sql.Connection, entry: RowFacts) -> list[Patient]:
    """Everyone whose refusal this row may be."""
    holder = find_by_number(connection, entry.number) if entry.number else None
    if holder:
        return [holder] if may_be_mistyped(holder.identity, entry.identity) else []
    namesakes = _namesakes(connection, entry.identity, _NAMESAKES)
    return [patient for patient in namesakes if not entry.number or has_station_number(patient.identity)]


def _other_zeros(connection: sql.Connection, entry: RowFacts) -> list[Patient]:
    """A spreadsheet turns the record number 007 into 7. Those whom only such zeros tell from this row."""
    if not entry.number.isdecimal():
        return []
    numbers = {entry.number.lstrip("0").zfill(length + 1) for length in range(_LONGEST_NUMBER)}
    rows = connection.execute(_NUMBERED, {"numbers": list(numbers - {entry.number})})
    return [patient for patient in map(as_patient, rows) if not differences(patient.identity, entry.identity)]


def _namesakes(connection: sql.Connection, identity: Identity, query: sql.Executable) -> list[Patient]:
    rows = connection.execute(query, {"name": term(identity.name)})
    return [patient for patient in map(as_patient, rows) if not differences(patient.identity, identity)]
