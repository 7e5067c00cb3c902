"""Importing a clinic's archive. A row is stored whole or not at all, and never twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from typing import Literal

import sqlalchemy as sql

from app.records.cohort import DIAGNOSIS_COLUMNS, write_diagnosis
from app.records.entries import Consent, Diagnosis, Identity, Person, PhotoView, Shooting, State
from app.records.erasure import erased_ids
from app.records.faults import DiskFault
from app.records.keyring import folded
from app.records.patients import could_be_one, find_by_number, insert_person, load_person, write_consent
from app.records.rights import Right
from app.records.schema import visits
from app.records.sealed import digest, subkey
from app.records.seat import Change, Seat
from app.records.visit_rows import encode, insert_photo, insert_visit, load_photos, load_visit, write_results
from app.screening import Examination, Screener, Screening, Shot
from app.tables import Row, read_table
from devices.photo import Photo, read_photo
from models.patient import Patient
from models.risk.result import ORGANS
from models.subject import VIEWS, View
from resources.language import Language, Text, UserError, text

Outcome = Literal["imported", "updated", "known", "poor_photo", "bad_row"]
_ALL_VIEWS: tuple[PhotoView, ...] = ("tongue", "face", "veins")


@dataclass(frozen=True)
class ImportedRow:
    outcome: Outcome
    of_rows: int
    problem: Text | None = None


@dataclass(frozen=True)
class _Entry:
    row: Row
    inputs: Patient
    shooting: Shooting
    photos: dict[PhotoView, Photo]
    day: date
    key: str


class _PoorPhoto(UserError):
    pass


class ArchiveImport:
    def __init__(self, seat: Seat, screener: Screener, despite_quality: bool = False) -> None:
        self._account = seat.require(Right.ADMINISTER)  # it goes on while the station is locked
        self._seat, self._store = seat, seat.store
        self._screener, self._despite_quality = screener, despite_quality
        self._alike: dict[str, list[Patient]] = defaultdict(list)

    def rows(self, table: Path) -> Iterator[ImportedRow]:
        """Each row is on the disk when it is yielded. A fault of the disk or the clock ends the import."""
        wanted = [
            f"{column}{part}" for column in DIAGNOSIS_COLUMNS.values() for part in ("", "_source", "_date")
        ]
        rows = read_table(table, wanted).rows
        with self._seat.change_as(self._account) as change:
            change.trust_clock()
        erased = erased_ids(self._store.folder)
        for row in rows:
            try:
                entry = self._read(row)
                outcome = "known" if entry.key in erased else self._import(entry)
                yield ImportedRow(outcome, len(rows))
            except DiskFault:
                raise
            except UserError as error:
                outcome = "poor_photo" if isinstance(error, _PoorPhoto) else "bad_row"
                yield ImportedRow(outcome, len(rows), row.problem(error))

    def _read(self, row: Row) -> _Entry:
        inputs, day, today = row.patient(), row.day("date"), self._store.now().date()
        photos = {view: read_photo(path) for view in _ALL_VIEWS if (path := row.photo(view))}
        if not (photos or row["id"] or row["name"]):
            raise UserError(text("It has no record number, name or photo."))
        if photos and row.yes_no("consent") is False:
            raise UserError(text("The patient did not consent to photos."))
        if day and day > today:
            raise UserError(text("The date {day} is in the future.", day=day.isoformat()))
        # Not the answers, so that a corrected table updates its visits; unless only they tell rows apart.
        same = f"{folded(row['id'] or row['name'])} {day} {[digest(it.original) for it in photos.values()]}"
        if inputs not in self._alike[same]:
            self._alike[same].append(inputs)
        key = subkey(self._store.key, f"import {same} {self._alike[same].index(inputs)}").hex()
        shooting = Shooting(stained=row.yes_no("stained"), make_up=row.yes_no("make_up"))
        taken = [taken for photo in photos.values() if (taken := _day_taken(photo)) and taken <= today]
        return _Entry(row, inputs, shooting, photos, day or min(taken, default=today), key)

    def _import(self, entry: _Entry) -> Outcome:
        with self._store.read() as connection:
            old = connection.execute(visits.select().filter_by(import_key=entry.key)).first()
            if not old and self._made_here(connection, entry):
                return "known"
        answers = {"inputs": encode(entry.inputs), "shooting": encode(entry.shooting)}
        corrected = old and not old.revision and (old.inputs, old.shooting) != tuple(answers.values())
        results = self._screen(entry) if corrected or not old else None
        with self._seat.change_as(self._account) as change:
            if old:
                visit = load_visit(self._store, change.sql, old.id)
                person, visit_id, known = visit.person, old.id, set(visit.diagnoses)
                if corrected and not visit.revision:  # once edited at the station, that word stands
                    change.sql.execute(visits.update().filter_by(id=visit_id), answers)
                else:
                    results = None
            else:
                person, known = _person(change, entry), set()
                visit_id = self._insert(change, person, entry, answers)
            if results:
                write_results(change, visit_id, *results)
            added = _add_consent(change, person, entry.row) | _add_diagnoses(change, visit_id, entry, known)
            if not (results or added):
                return "known"
            change.log("imported", person.id, visit_id)
            return "updated" if old else "imported"

    def _made_here(self, connection: sql.Connection, entry: _Entry) -> bool:
        """A visit of this station's own, come back in one of its exports."""
        person = find_by_number(connection, entry.row["id"])
        if person is None:
            return False
        own = sql.select(visits.c.id).filter_by(patient_id=person.id, import_key=None)
        that_day = own.where(visits.c.opened_at.startswith(entry.day.isoformat()))
        sums = {view: digest(photo.original) for view, photo in entry.photos.items()}
        return any(
            sums == {view: it.file.sha256 for view, it in load_photos(self._store, connection, each).items()}
            for each in connection.scalars(that_day).all()
        )

    def _screen(self, entry: _Entry) -> tuple[Screening, dict[View, Examination]]:
        """With no calibration: today's says nothing about an old photo."""
        shots = {
            view: partial(Shot, photo, None, entry.shooting.discoloured(view), self._despite_quality)
            for view in VIEWS
            if (photo := entry.photos.get(view))
        }
        screening, examinations = self._screener.screen(entry.inputs, shots)
        for view, result in screening.views.items():
            if not result.analysed and not self._despite_quality:
                advice = result.problems[0].advice
                raise _PoorPhoto(
                    text(
                        "{name} failed the quality check: {advice}",
                        name=entry.photos[view].name,
                        advice=advice,
                    )
                )
        return screening, examinations

    def _insert(self, change: Change, person: Person, entry: _Entry, answers: dict[str, bytes]) -> str:
        at = datetime.combine(entry.day, time(), change.at.tzinfo)
        columns = {"state": State.IMPORTED, "import_key": entry.key, "shooting": answers["shooting"]}
        visit_id = insert_visit(change, person, entry.inputs, at, **columns)
        accepted_by = change.account.name if self._despite_quality else None
        for view, photo in entry.photos.items():
            insert_photo(change, visit_id, view, photo.original, photo.name, accepted_by=accepted_by)
        return visit_id


def import_summary(outcomes: Counter[Outcome]) -> Text:
    return text(
        "{imported} imported, {updated} updated, {known} already known, {refused} refused.",
        imported=outcomes["imported"],
        updated=outcomes["updated"],
        known=outcomes["known"],
        refused=outcomes["poor_photo"] + outcomes["bad_row"],
    )


def _person(change: Change, entry: _Entry) -> Person:
    """Only a record number joins rows into one patient. Namesakes stay apart until someone merges them."""
    row = entry.row
    name = row["name"] or row["id"] or f"?{entry.key[:6]}"
    identity = Identity(name, row["id"], entry.inputs.sex, row.day("born"), phone=row["phone"])
    if identity.born is None and entry.inputs.age_years is not None:
        identity = identity.aged(entry.inputs.age_years, entry.day)
    holder = find_by_number(change.sql, row["id"]) if row["id"] else None
    if holder is None:
        return insert_person(change, identity)
    named = row["name"] and holder.identity.name != holder.identity.record_number
    dated = identity if row["date"] or row["born"] else replace(identity, born=None)  # an age as of when?
    if (named and folded(name) != folded(holder.identity.name)) or not could_be_one(holder.identity, dated):
        raise UserError(
            text(
                "Record number {number} belongs to a patient of another name, sex or age: {patient}.",
                number=row["id"],
                patient=holder.identity.summary(entry.day),
            )
        )
    return load_person(change.sql, holder.id)


def _add_consent(change: Change, person: Person, row: Row) -> bool:
    """An archive never overrules what a patient has said since. But its "no" always counts."""
    photos, training, old = row.yes_no("consent"), row.yes_no("training_consent"), person.consent
    if old.at is None and (photos or training):
        write_consent(change, person, Consent(True, bool(training), row["guardian"]))
    elif old.training and training is False:
        write_consent(change, person, replace(old, training=False))
    else:
        return False
    return True


def _add_diagnoses(change: Change, visit_id: str, entry: _Entry, known: set[str]) -> bool:
    row, added = entry.row, False
    for condition, column in DIAGNOSIS_COLUMNS.items():
        if row[column] and condition not in known:
            value = _organ(row[column]) if condition == "organ" else "yes" if row.yes_no(column) else "no"
            source = row[f"{column}_source"] or row["diagnosis_source"] or "archive"
            day = row.day(f"{column}_date") or row.day("diagnosis_date") or entry.day
            write_diagnosis(change, visit_id, condition, Diagnosis(value, source, day))
            added = True
    return added


def _organ(cell: str) -> str:
    return {Language("zh")(name): key for key, name in ORGANS.items()}.get(cell, cell.lower())


def _day_taken(photo: Photo) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(photo.exif.get("DateTimeOriginal"))[:10].replace(":", "-"))
    return None
