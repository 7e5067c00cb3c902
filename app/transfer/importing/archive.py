"""Importing a clinic's archive. A row is stored whole or not at all, and never twice."""

from collections import Counter
from collections.abc import Iterator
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
from app.records.patients.registry import find_by_number, load_patient
from app.records.storage.faults import DiskFault
from app.records.visits.lost_files import PHOTO_NAMES, mend_photo
from app.records.visits.row_facts import DIAGNOSIS_HEADINGS, RowFacts, read_entry, sketch
from app.records.visits.rows import load_visit, visit_row
from app.records.visits.visits import Visits
from app.screening.screener import Screener
from app.tables import Row, Table, read_table
from app.tables.consent import consents
from app.transfer.importing.consent import TableDecisions, require_photo_consent, withdrawn
from app.transfer.importing.correction import correction
from app.transfer.importing.identity import complete, register, require_holder
from app.transfer.importing.matching import Matcher, Redated, StoredVisit
from app.transfer.importing.writer import Photos, PoorPhoto, VisitWriter
from models.intake import weight_query
from models.triage import triage, valid_answers
from resources.language import Text, UserError, text

Outcome: TypeAlias = Literal["imported", "updated", "known", "poor_photo", "bad_row"]


@dataclass(frozen=True)
class Archive:
    """A table that has been read and understood. Nothing of it is stored yet."""

    name: str
    table: Table


@dataclass(frozen=True)
class ImportedRow:
    outcome: Outcome
    emergency: Text | None = None
    problem: Text | None = None
    notes: tuple[Text, ...] = ()


def read_archive(path: Path) -> Archive:
    table = read_table(path, DIAGNOSIS_HEADINGS)
    consents(table)  # which refuses a column of consents that it does not understand
    return Archive(path.name, table)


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
        self, session: Session, screener: Screener, archive: Archive, despite_quality: bool = False
    ) -> None:
        session.require(Right.ADMINISTER)
        self._transaction = partial(session.transaction, Right.ADMINISTER)
        self._store, self._writer = (
            session.store,
            VisitWriter(screener, despite_quality, Visits(session).photo),
        )
        self._table, self._today = archive.table, session.store.now().date()
        self._read = partial(read_entry, table=archive.name, today=self._today)
        self._columns = {*self._table.columns}
        self._columns |= {"systolic", "diastolic"} if "blood_pressure" in self._columns else set()
        self._words, self._erased = TableDecisions(self._table, self._today), ErasedPatients(self._store)
        self._matcher = Matcher(self._store, self._table.rows, self._columns, lambda row: self._read(row)[0])

    def rows(self) -> Iterator[ImportedRow]:
        """Each row is on the disk when it is yielded. A fault of the disk or the clock ends the import."""
        withdrawals = self._words.record_refusals(self._transaction)  # first, in case the import is stopped
        with self._transaction() as tx:
            tx.trust_clock()
        for row in self._table.rows:
            answers, notes, problem = valid_answers(row.answers()), list[Text](), None
            try:
                outcome = self._import(row, notes)
            except DiskFault:
                raise
            except UserError as error:
                outcome = "poor_photo" if isinstance(error, PoorPhoto) else "bad_row"
                problem = row.problem(error)
            urgent = triage(answers).emergency
            yield ImportedRow(
                "updated" if outcome == "known" and row.number in withdrawals else outcome,
                urgent and _about(row, text("{who}: {signs}", who=_who(row), signs=urgent)),
                problem,
                tuple(_about(row, note) for note in (*notes, weight_query(answers)) if note),
            )

    def _import(self, row: Row, notes: list[Text]) -> Outcome:
        entry = None
        try:
            entry, photos = self._read(row)
            self._words.require_clear(row)
            with self._store.read() as connection:
                holder = find_by_number(connection, entry.number) if entry.number else None
                stored = (
                    None if self._erased.had_row(entry) else self._matcher.match(connection, entry, holder)
                )
                visit = stored and load_visit(connection, stored.id, even_frozen=True)
            if stored and visit:
                return self._correct(row, entry, photos, stored, visit, notes)
            if self._erased.includes(entry, holder is not None, self._matcher.places(entry)):
                notes.append(text("Left out: its patient was erased. Someone else needs another number."))
                return "known"
            return self._add(row, entry, photos, holder, notes)
        except UserError as error:
            if not isinstance(error, DiskFault):
                self._keep_word(row, entry, error, notes)
            raise

    def _add(
        self, row: Row, entry: RowFacts, photos: Photos, holder: Patient | None, notes: list[Text]
    ) -> Outcome:
        with self._store.read() as connection:
            if holder:
                require_holder(connection, holder, entry)
            elif entry.number:
                self._matcher.refuse_renumbered(connection, entry)
            if photos:
                require_photo_consent(connection, None, entry)
        if holder and not entry.is_visit:
            with self._transaction() as tx:
                patient = load_patient(tx.sql, holder.id)
                after = self._record_consent(tx, complete(tx, patient, entry), row, notes)
            return "known" if after is patient else "updated"
        results = self._writer.screen(entry.inputs, entry.shooting, photos)
        with self._transaction() as tx:
            if holder:
                patient = complete(tx, load_patient(tx.sql, holder.id), entry)
            else:
                patient = self._words.inherit(tx, register(tx, entry), entry)
            patient = self._record_consent(tx, patient, row, notes)
            visit_id = self._writer.add(tx, patient, entry, photos, results)
        self._matcher.take(visit_id, entry)
        return "imported"

    def _correct(
        self, row: Row, entry: RowFacts, photos: Photos, stored: StoredVisit, visit: Visit, notes: list[Text]
    ) -> Outcome:
        twin = self._matcher.is_taken(visit.id)
        first = visit.patient
        if not twin and (words := withdrawn(entry, stored.said)):  # whatever else is wrong with the row
            with self._transaction() as tx:
                add_decisions(tx, load_patient(tx.sql, first.id, even_frozen=True), words)
        found = correction(entry, stored, visit, self._columns, twin)
        results = self._writer.screen_again(visit, found, photos)
        with self._transaction() as tx:
            if found.changes_visit and visit_row(tx.sql, visit.id).revision != visit.revision:
                raise UserError(text("Its visit was edited at the station meanwhile. Import it again."))
            mended = [view for view, photo in photos.items() if mend_photo(tx, visit, view, photo.original)]
            patient = load_patient(tx.sql, first.id, even_frozen=not found.changes_visit)
            if not patient.frozen:
                patient = complete(tx, patient, found.said, visit.id if found.changes_visit else "")
                patient = self._record_consent(tx, patient, row, notes)
            if found.changes_visit:
                self._writer.correct(tx, replace(visit, patient=patient), found, photos, results)
            if stored.imported and found.said != stored.said:
                self._writer.remember(tx, stored, entry, found.said)
        self._matcher.take(visit.id, entry)
        notes += [*found.notes, *(text("The lost {what} is back.", what=PHOTO_NAMES[it]) for it in mended)]
        return "updated" if found.changes_visit or mended or patient.consent != first.consent else "known"

    def _record_consent(self, tx: Transaction, patient: Patient, row: Row, notes: list[Text]) -> Patient:
        patient = self._words.record(tx, patient, row)
        notes += filter(None, [self._words.overruled(patient, row)])
        return patient

    def _keep_word(self, row: Row, entry: RowFacts | None, error: UserError, notes: list[Text]) -> None:
        """The consent of a row that is refused. `entry` is None if it could not be read."""
        notes.clear()
        if entry is None:  # its name may be the fault, or be that of someone erased
            entry = sketch(row, self._today)
            entry = RowFacts(entry.number, "", entry.day) if entry.number else entry
        if not (self._words.refuses(row) or isinstance(error, Redated)):
            return
        with suppress(UserError), self._transaction() as tx:
            holder = find_by_number(tx.sql, entry.number)
            if holder and isinstance(error, Redated):  # whichever visit it is, the word has that date
                require_holder(tx.sql, holder, entry)
                self._words.record(tx, load_patient(tx.sql, holder.id), row)
            elif holder is None and not self._erased.includes(entry, False, self._matcher.places(entry)):
                self._words.record_lone_refusal(tx, row, entry)


def _who(row: Row) -> str:
    name, number = (" ".join(row[column][:30].split()) for column in ("name", "id"))
    return f"{name} ({number})" if name and number else name or number or "?"


def _about(row: Row, message: Text) -> Text:
    return row.problem(UserError(message))
