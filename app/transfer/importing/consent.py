"""A table's consents and refusals, into the records."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date
from itertools import chain

import sqlalchemy as sql

from app.records.access.session import Transaction
from app.records.entities import Identity, Patient
from app.records.patients.consent import (
    PURPOSES,
    SHARING,
    ConsentDecision,
    ConsentDecisions,
    Purpose,
    add_decisions,
    covered,
    load_decisions,
    refusals,
)
from app.records.patients.identifiers import unclaimed
from app.records.patients.registry import (
    as_patient,
    differences,
    find_by_id_card,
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
from app.records.visits.row_facts import RowFacts, label_of, own_statements, partial_facts
from app.tables.consent import consents
from app.tables.reader import Table
from app.tables.row import Row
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
        self._in_force, self._today = consents(table), today
        self._decisions = {row.number: _decisions_of(row, today) for row in table.rows}
        self._refusing = [(row, partial_facts(row, today)) for row in table.rows if self.refusals_in(row)]
        self._refused: dict[str, set[tuple[Identity, Purpose, ConsentDecision]]] = defaultdict(set)
        for row, facts in self._refusing:
            for label in filter(None, (facts.label, facts.id_card)):
                self._refused[label] |= {(facts.identity, *it) for it in self.refusals_in(row).items()}

    def require_clear(self, row: Row) -> None:
        if unclear := self._in_force[row.number].unclear:
            raise UserError(text("This patient's consent cannot be read ({cause})", cause=unclear))

    def refusals_in(self, row: Row) -> ConsentDecisions:
        return refusals(self._decisions[row.number])

    def record_refusals(self, begin: Callable[[], AbstractContextManager[Transaction]]) -> set[int]:
        """Of the patients already here, before any row is stored. Returns the rows that changed something."""
        changed = set()
        for start in range(0, len(self._refusing), _BATCH):
            with begin() as tx:
                for row, facts in self._refusing[start : start + _BATCH]:
                    others = _zero_variants(tx.sql, facts) + _card_holders(tx.sql, facts)
                    for patient in dict.fromkeys(_possible_patients(tx.sql, facts) + others):
                        if add_decisions(tx, patient, self.refusals_in(row)) is not patient:
                            changed.add(row.number)
        return changed

    def record_lone_refusal(self, tx: Transaction, row: Row, facts: RowFacts) -> None:
        """Of a refused row, whose number nobody holds. Its patient is registered, without a visit."""
        if _card_holders(tx.sql, facts):  # who has had the refusal already
            return
        if facts.number or (facts.name and not _possible_patients(tx.sql, facts)):
            identity = unclaimed(tx.sql, facts.identity)
            patient = insert_patient(tx, replace(identity, name=facts.name or facts.number))
            add_decisions(tx, patient, self.refusals_in(row))

    def inherit(self, tx: Transaction, patient: Patient, facts: RowFacts) -> Patient:
        """A new patient has their later rows' refusals, and those of namesakes whom nothing tells apart."""
        for other in _namesakes(tx.sql, replace(facts.identity, name=patient.identity.name), _RESTRICTED):
            if not facts.number:
                load_patient(tx.sql, other.id)  # which refuses the row if that record is frozen
            if not facts.number or has_station_number(other.identity):
                patient = add_decisions(tx, patient, refusals(load_decisions(tx.sql, other.id)))
        for other in _zero_variants(tx.sql, facts):
            patient = add_decisions(tx, patient, refusals(load_decisions(tx.sql, other.id)))
        for identity, purpose, decision in self._refused.get(label_of("", facts.name), ()):
            if not differences(identity, facts.identity):
                patient = add_decisions(tx, patient, {purpose: decision})
        numbered = (self._refused.get(label, ()) for label in (label_of(facts.number, ""), facts.id_card))
        for identity, purpose, decision in chain(*numbered):
            if may_be_mistyped(identity, facts.identity):
                patient = add_decisions(tx, patient, {purpose: decision})
        return patient

    def record(self, tx: Transaction, patient: Patient, row: Row) -> Patient:
        decisions = dict(self._decisions[row.number])
        if "training" in decisions and decisions["training"].given:
            # Consent to photos is only implied. Left undated, it yields to any decision about photos.
            decisions.setdefault("photos", ConsentDecision(True, None))
        after = add_decisions(tx, patient, decisions, one_line(row["guardian"], text("Guardian")))
        if after.consent.photos and not patient.consent.photos:
            require_guardian(after.identity, after.consent.guardian, self._today)
        return after

    def overruled(self, patient: Patient, row: Row) -> Text | None:
        """A note, if this row holds the table's latest decision and the records say otherwise."""
        for purpose in PURPOSES:
            last = getattr(self._in_force[row.number], purpose)
            if last and last.row == row.number and last.given != getattr(patient.consent, purpose):
                if last.given and purpose in SHARING and purpose != PURPOSES[len(covered(patient.consent))]:
                    return text("Its consent to sharing counts only together with the consents before it.")
                if last.given:
                    return text("Its consent is not taken, because a refusal stands.")
                return text("Its refusal is older than the patient's latest consent, which stands.")
        return None


def _decisions_of(row: Row, today: date) -> ConsentDecisions:
    """A date that has not come yet is no date."""
    return {
        purpose: ConsentDecision(it.given, it.day if it.day and it.day <= today else None)
        for purpose, it in own_statements(row).items()
    }


def withdrawn(facts: RowFacts, before: RowFacts) -> ConsentDecisions:
    """A row changed from "yes" to "no". When that was is not known, so no dated consent outranks it."""
    facts = facts if facts.dated else facts.on(before.day)
    if facts.day > before.day or not may_be_mistyped(before.identity, facts.identity):
        return {}
    changed = [it for it, given in facts.consent.items() if before.consent.get(it) and not given]
    return dict.fromkeys(changed, ConsentDecision(False, None))


def require_photo_consent(connection: sql.Connection, patient: Patient | None, facts: RowFacts) -> None:
    """Photos from before a withdrawal are part of the record. Later ones are not stored."""
    decision = patient and load_decisions(connection, patient.id).get("photos")
    refused = decision and not decision.given and not (decision.day and facts.day < decision.day)
    if refused or facts.consent.get("photos") is False:
        raise UserError(text("The patient did not consent to photos."))


def _possible_patients(connection: sql.Connection, facts: RowFacts) -> list[Patient]:
    """Everyone whose refusal this row may be."""
    holder = find_by_number(connection, facts.number) if facts.number else None
    if holder:
        return [holder] if may_be_mistyped(holder.identity, facts.identity) else []
    namesakes = _namesakes(connection, facts.identity, _NAMESAKES)
    return [patient for patient in namesakes if not facts.number or has_station_number(patient.identity)]


def _card_holders(connection: sql.Connection, facts: RowFacts) -> list[Patient]:
    holder = find_by_id_card(connection, facts.id_card)
    return [holder] if holder and may_be_mistyped(holder.identity, facts.identity) else []


def _zero_variants(connection: sql.Connection, facts: RowFacts) -> list[Patient]:
    """A spreadsheet turns the record number 007 into 7. These differ from the row only in such zeros."""
    if not facts.number.isdecimal():
        return []
    numbers = {facts.number.lstrip("0").zfill(length + 1) for length in range(_LONGEST_NUMBER)}
    rows = connection.execute(_NUMBERED, {"numbers": list(numbers - {facts.number})})
    return [patient for patient in map(as_patient, rows) if not differences(patient.identity, facts.identity)]


def _namesakes(connection: sql.Connection, identity: Identity, query: sql.Executable) -> list[Patient]:
    rows = connection.execute(query, {"name": term(identity.name)})
    return [patient for patient in map(as_patient, rows) if not differences(patient.identity, identity)]
