"""Importing a clinic's archive. A row is stored whole or not at all, and never twice."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from app.records.access.rights import Right
from app.records.access.session import Session, Transaction
from app.records.entities import Patient, Visit
from app.records.maintenance.erased import ErasedPatients
from app.records.patients.consent import add_decisions
from app.records.patients.registry import find_by_id_card, find_by_number, load_patient
from app.records.storage.faults import DiskFault
from app.records.visits.lost_files import PHOTO_NAMES, mend_photo
from app.records.visits.row_facts import (
    DIAGNOSIS_HEADINGS,
    RowFacts,
    partial_facts,
    read_facts,
)
from app.records.visits.row_numbers import keeps_whole_cards
from app.records.visits.rows import load_visit, visit_row
from app.records.visits.visits import Visits
from app.screening.screener import Screener
from app.tables.columns import IMPORT_COLUMNS
from app.tables.consent import consents
from app.tables.reader import Table, read_table
from app.tables.row import Row
from app.transfer.importing.consent import TableDecisions, require_photo_consent, withdrawn
from app.transfer.importing.correction import correction
from app.transfer.importing.identity import complete, register, require_holder
from app.transfer.importing.matching import Matcher, Redated, StoredVisit
from app.transfer.importing.writer import Photos, PoorPhoto, VisitWriter
from devices.photo import Photo
from models.intake import weight_query
from models.triage import triage
from resources.language import Text, UserError, text

Outcome: TypeAlias = Literal["imported", "updated", "known", "poor_photo", "bad_row"]


@dataclass(frozen=True)
class ImportedRow:
    outcome: Outcome
    emergency: Text | None = None
    problem: Text | None = None
    notes: tuple[Text, ...] = ()


def read_archive(path: Path) -> Table:
    """Reads and checks the table. Nothing of it is stored yet."""
    table = read_table(path, (*DIAGNOSIS_HEADINGS, *IMPORT_COLUMNS))
    consents(table)  # which refuses a column of consents that it does not understand
    return table


def import_summary(outcomes: Counter[Outcome]) -> Text:
    return text(
        "{imported} imported, {updated} updated, {known} already known, {refused} refused.",
        imported=outcomes["imported"],
        updated=outcomes["updated"],
        known=outcomes["known"],
        refused=outcomes["poor_photo"] + outcomes["bad_row"],
    )


def emergency_summary(rows: int) -> Text:
    return text("Rows with an emergency: {rows}. Make sure that these patients were seen.", rows=rows)


class ArchiveImport:
    def __init__(
        self,
        session: Session,
        screener: Screener,
        table: Table,
        despite_quality: bool,
        photo_of: Callable[[Row, str], Photo],
    ) -> None:
        session.require(Right.ADMINISTER)
        self._transaction = partial(session.transaction, Right.ADMINISTER)
        self._store, self._today = session.store, session.store.now().date()
        self._writer = VisitWriter(screener, despite_quality, Visits(session).photo)
        self._read = partial(
            read_facts,
            table=table.name,
            today=self._today,
            whole_cards=keeps_whole_cards(table),
            photo_of=photo_of,
        )
        self._columns = {*table.columns}
        self._columns |= {"systolic", "diastolic"} if "blood_pressure" in self._columns else set()
        self._consents, self._erased = TableDecisions(table, self._today), ErasedPatients(self._store)
        self._matcher = Matcher(self._store, table.rows, self._columns, lambda row: self._read(row)[0])
        self._withdrawals: set[int] = set()

    def begin(self) -> None:
        """The refusals go first, since the import may be stopped."""
        self._withdrawals = self._consents.record_refusals(self._transaction)
        with self._transaction() as tx:
            tx.trust_clock()

    def take(self, row: Row) -> ImportedRow:
        """The row is on the disk when this returns. A fault of the disk ends the import."""
        answers, notes, problem = row.readable_intake(), list[Text](), None
        try:
            outcome = self._import(row, notes)
        except DiskFault:
            raise
        except UserError as error:
            outcome = "poor_photo" if isinstance(error, PoorPhoto) else "bad_row"
            problem = row.numbered(error.message)
        emergency = triage(answers).emergency
        return ImportedRow(
            "updated" if outcome == "known" and row.number in self._withdrawals else outcome,
            emergency and row.numbered(text("{who}: {signs}", who=_who(row), signs=emergency)),
            problem,
            tuple(row.numbered(note) for note in (*notes, weight_query(answers)) if note),
        )

    def _import(self, row: Row, notes: list[Text]) -> Outcome:
        facts = None
        try:
            facts, photos = self._read(row)
            self._consents.require_clear(row)
            with self._store.read() as connection:
                holder = find_by_number(connection, facts.number) if facts.number else None
                holder = holder or find_by_id_card(connection, facts.id_card)
                erased = self._erased.had_row(facts)
                stored = None if erased else self._matcher.match(connection, facts, holder)
                visit = stored and load_visit(connection, stored.id, even_frozen=True)
            if stored and visit:
                return self._correct(row, facts, photos, stored, visit, notes)
            if self._erased.includes(facts, holder is not None, self._matcher.positions(facts)):
                notes.append(text("Left out: its patient was erased. Someone else needs another number."))
                return "known"
            return self._add(row, facts, photos, holder, notes)
        except UserError as error:
            if not isinstance(error, DiskFault):
                self._keep_consent(row, facts, error, notes)
            raise

    def _add(
        self, row: Row, facts: RowFacts, photos: Photos, holder: Patient | None, notes: list[Text]
    ) -> Outcome:
        with self._store.read() as connection:
            if holder:
                require_holder(connection, holder, facts)
            elif facts.number:
                self._matcher.refuse_renumbered(connection, facts)
            if photos:
                require_photo_consent(connection, None, facts)
        if holder and not facts.is_visit:
            with self._transaction() as tx:
                patient = load_patient(tx.sql, holder.id)
                after = self._record_consent(tx, complete(tx, patient, facts), row, notes)
            return "known" if after is patient else "updated"
        results = self._writer.screen(facts.intake, facts.shooting, photos)
        with self._transaction() as tx:
            if holder:
                patient = complete(tx, load_patient(tx.sql, holder.id), facts)
            else:
                patient = self._consents.inherit(tx, register(tx, facts), facts)
            patient = self._record_consent(tx, patient, row, notes)
            visit_id = self._writer.add(tx, patient, facts, photos, results)
        self._matcher.take(visit_id, facts)
        return "imported"

    def _correct(
        self, row: Row, facts: RowFacts, photos: Photos, stored: StoredVisit, visit: Visit, notes: list[Text]
    ) -> Outcome:
        duplicate = self._matcher.is_taken(visit.id)
        before = visit.patient
        if not duplicate and (refusals := withdrawn(facts, stored.facts)):  # whatever else is wrong
            with self._transaction() as tx:
                add_decisions(tx, load_patient(tx.sql, before.id, even_frozen=True), refusals)
        found = correction(facts, stored, visit, self._columns, duplicate)
        results = self._writer.screen_again(visit, found, photos)
        with self._transaction() as tx:
            if found.changes_visit and visit_row(tx.sql, visit.id).revision != visit.revision:
                raise UserError(text("Its visit was edited at the station meanwhile. Import it again."))
            mended = [view for view, photo in photos.items() if mend_photo(tx, visit, view, photo.original)]
            patient = load_patient(tx.sql, before.id, even_frozen=not found.changes_visit)
            if not patient.frozen:
                patient = complete(tx, patient, found.facts, visit.id if found.changes_visit else "")
                patient = self._record_consent(tx, patient, row, notes)
            if found.changes_visit:
                self._writer.correct(tx, replace(visit, patient=patient), found, photos, results)
            if stored.imported and found.facts != stored.facts:
                self._writer.remember(tx, stored, facts, found.facts)
        self._matcher.take(visit.id, facts)
        notes += [*found.notes, *(text("The lost {what} is back.", what=PHOTO_NAMES[it]) for it in mended)]
        return "updated" if found.changes_visit or mended or patient.consent != before.consent else "known"

    def _record_consent(self, tx: Transaction, patient: Patient, row: Row, notes: list[Text]) -> Patient:
        patient = self._consents.record(tx, patient, row)
        notes += filter(None, [self._consents.overruled(patient, row)])
        return patient

    def _keep_consent(self, row: Row, facts: RowFacts | None, error: UserError, notes: list[Text]) -> None:
        """The consent of a row that is refused. `facts` is None if it could not be read."""
        notes.clear()
        if facts is None:  # its name may be the fault, or be that of someone erased
            facts = partial_facts(row, self._today)
            facts = RowFacts(facts.number, "", facts.day, id_card=facts.id_card) if facts.number else facts
        if not (self._consents.refusals_in(row) or isinstance(error, Redated)):
            return
        with suppress(UserError), self._transaction() as tx:
            holder = find_by_number(tx.sql, facts.number)
            if holder and isinstance(error, Redated):  # whichever visit it is, the consent has that date
                require_holder(tx.sql, holder, facts)
                self._consents.record(tx, load_patient(tx.sql, holder.id), row)
            elif holder is None and not self._erased.includes(facts, False, self._matcher.positions(facts)):
                self._consents.record_lone_refusal(tx, row, facts)


def _who(row: Row) -> str:
    name, number = (" ".join(row[column][:30].split()) for column in ("name", "id"))
    return f"{name} ({number})" if name and number else name or number or "?"
