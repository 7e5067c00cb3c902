"""Which stored visit a row is, if any. Neither a row's place nor its record number alone decides that."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cache

import msgspec
import sqlalchemy as sql

from app.records.entities import Patient
from app.records.patients.registry import differences, may_be_mistyped
from app.records.patients.search import NAMED, term
from app.records.storage.erasure import MARK_LENGTH
from app.records.storage.schema import AnyRow, audit, former_ids, imported_rows, visits
from app.records.storage.store import Store
from app.records.visits.row_facts import RowFacts, label_of
from app.records.visits.rows import load_visit
from app.tables import Row
from resources.language import UserError, text

_MOST_PLACES = 50  # rows of one patient and day that only their answers tell apart
_VISITS = sql.select(*visits.c["id", "import_key", "revision"], imported_rows.c.json).outerjoin(imported_rows)
_LABELLED = visits.c.id.in_(sql.select(imported_rows.c.visit_id).filter_by(label=sql.bindparam("label")))
_OF_KEY = _VISITS.where(visits.c.import_key == sql.bindparam("key"))
_OF_PATIENT = _VISITS.where(_LABELLED | (visits.c.patient_id == sql.bindparam("patient")))
_OF_NAME = _VISITS.where(_LABELLED | (visits.c.patient_id.in_(NAMED) & visits.c.import_key.is_not(None)))


class MatchQuality(IntEnum):
    """How well a row fits a stored visit, the best first."""

    IDENTICAL = auto()
    SAME_ANSWERS = auto()  # and day
    SAME_PHOTO = auto()  # and day
    SAME_DAY = auto()
    REDATED_PHOTO = auto()
    REDATED_ANSWERS = auto()


@dataclass(frozen=True)
class StoredVisit:
    """A stored visit, as the row that was last imported for it."""

    id: str
    said: RowFacts
    imported: bool  # not made at the station


class Redated(UserError):
    """The row is the patient's, but may be either a corrected date or another visit."""


class Matcher:
    """For one table. A visit goes to the row that fits it best, and to no other."""

    def __init__(
        self, store: Store, rows: Iterable[Row], columns: Collection[str], read: Callable[[Row], RowFacts]
    ) -> None:
        self._store, self._columns, self._read = store, columns, read
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            self._rows[label_of(row["id"], row["name"])].append(row)
        self._taken: dict[str, object] = {}  # a visit's id, and the content of its row
        self._placed: set[int] = set()
        self._namesakes: dict[str, list[StoredVisit]] = {}
        self._rival = cache(self._read_rival)
        with store.read() as connection:
            first = sql.exists().where(sql.func.length(visits.c.import_key) > MARK_LENGTH)
            self._has_first_keys = connection.scalar(sql.select(first))

    def places(self, entry: RowFacts) -> int:
        """How far a key of schema 0001 may have counted for this row."""
        return min(len(self._rows.get(entry.label, ())), _MOST_PLACES) + 2

    def is_taken(self, visit_id: str) -> bool:
        return visit_id in self._taken

    def take(self, visit_id: str, entry: RowFacts) -> None:
        self._taken[visit_id] = entry.content
        self._placed.add(entry.row)

    def match(
        self, connection: sql.Connection, entry: RowFacts, holder: Patient | None
    ) -> StoredVisit | None:
        """None for a new visit. Raises where it cannot be told."""
        if row := connection.execute(_OF_KEY, {"key": entry.key(self._store.key)}).first():
            return self._stored(connection, row)
        candidates = {stored.id: stored for stored in self._by_first_key(connection, entry)}
        if same := [
            stored for stored in candidates.values() if self._fit(entry, stored) == MatchQuality.IDENTICAL
        ]:
            return same[0]
        candidates = {stored.id: stored for stored in self._others(connection, entry, holder)} | candidates
        fits = self._fits(entry, candidates.values())
        rivals = self._rivals(entry, candidates.values()) if fits else {}
        fitting = [(fit, each) for each, fit in fits.items() if fit <= rivals.get(each, fit)]
        if not fitting:
            return None
        fit, best = min(fitting, key=lambda each: each[0])
        stored, tied = candidates[best], rivals.get(best) == fit or sum(it == fit for it, _ in fitting) > 1
        if fit == MatchQuality.REDATED_ANSWERS and entry.dated and stored.said.dated:
            if tied or not _in_place(entry, stored.said):
                raise Redated(
                    text(
                        "It is the same as the visit of {day} but for its date. If it is another visit, "
                        "import a table that holds both. If the date is corrected, keep the table's "
                        "name and the row's place.",
                        day=stored.said.day.isoformat(),
                    )
                )
        elif tied and fit > MatchQuality.SAME_ANSWERS:
            raise UserError(
                text(
                    "Several rows or visits of this patient are alike, so it is not clear which is "
                    "corrected. Correct one row at a time."
                )
            )
        return stored

    def refuse_renumbered(self, connection: sql.Connection, entry: RowFacts) -> None:
        """A new record number on an old row would make a second patient, who has withdrawn nothing."""
        for stored in self._namesakes_of(connection, entry):
            fit = self._fit(entry, stored)
            if entry.shares_photo(stored.said) or (fit == MatchQuality.SAME_ANSWERS and entry.measured):
                patient = load_visit(connection, stored.id, even_frozen=True).patient
                raise UserError(
                    text(
                        "This visit is already stored for {patient}. Correct the record number at the "
                        "station.",
                        patient=patient.identity.summary(entry.day),
                    )
                )

    def _others(
        self, connection: sql.Connection, entry: RowFacts, holder: Patient | None
    ) -> list[StoredVisit]:
        """The free visits of the row's patient, and those once imported under its number or name."""
        if entry.name and not entry.number:
            return self._namesakes_of(connection, entry)
        found = connection.execute(_OF_PATIENT, {"label": entry.label, "patient": holder and holder.id}).all()
        free = [row for row in found if self._taken.get(row.id, entry.content) == entry.content]
        return [self._stored(connection, row) for row in free]

    def _namesakes_of(self, connection: sql.Connection, entry: RowFacts) -> list[StoredVisit]:
        """Imported visits under this name, but for those of other patients in this table."""
        if not entry.name:
            return []
        label = label_of("", entry.name)
        if label not in self._namesakes:
            rows = connection.execute(_OF_NAME, {"label": label, "name": term(entry.name)}).all()
            found = (self._stored(connection, row) for row in rows)
            self._namesakes[label] = [
                it for it in found if it.said.label == label or it.said.label not in self._rows
            ]
        return [stored for stored in self._namesakes[label] if stored.id not in self._taken]

    def _by_first_key(self, connection: sql.Connection, entry: RowFacts) -> list[StoredVisit]:
        """Visits imported under schema 0001, whose keys vouch for the number and date that their rows had."""
        if not self._has_first_keys:
            return []
        found = []
        for day in {entry.written_day, None}:
            for place in range(self.places(entry)):
                key = entry.first_key(self._store.key, day, place)
                row = connection.execute(_OF_KEY, {"key": key}).first()
                if row is None or row.id in self._taken:
                    continue
                said = self._as_entry(connection, row.id)
                said = replace(said, number=entry.number, dated=day is not None, photos=entry.photos)
                if not entry.number and not entry.name:
                    said = replace(said, name="")
                if row.revision and may_be_mistyped(said.identity, entry.on(said.day).identity):
                    # Edited at the station since, so what the row said is lost. Take it as unchanged.
                    said = replace(said, name=entry.name, inputs=entry.inputs, shooting=entry.shooting)
                found.append(StoredVisit(row.id, said, imported=True))
        return found

    def _stored(self, connection: sql.Connection, row: AnyRow) -> StoredVisit:
        said = (
            msgspec.json.decode(row.json, type=RowFacts) if row.json else self._as_entry(connection, row.id)
        )
        if row.import_key is None:  # no row has said anything of a visit made here
            said = replace(said, diagnoses={})
        return StoredVisit(row.id, said, row.import_key is not None)

    def _as_entry(self, connection: sql.Connection, visit_id: str) -> RowFacts:
        """Without the diagnoses that were entered at the station, since no row said those."""
        visit = load_visit(connection, visit_id, even_frozen=True)
        if not visit.diagnoses:
            return RowFacts.of_visit(visit)
        merged = sql.select(former_ids.c.id).filter_by(patient_id=visit.patient.id)
        entered = sql.select(audit.c.detail).filter_by(visit_id=visit_id, action="diagnosis")
        entered = entered.where(audit.c.patient_id.in_([visit.patient.id, *connection.scalars(merged)]))
        conditions = {detail.split()[0] for detail in connection.scalars(entered)}
        told = {name: it for name, it in visit.diagnoses.items() if name not in conditions}
        return replace(RowFacts.of_visit(visit), diagnoses=told)

    def _fit(self, entry: RowFacts, stored: StoredVisit) -> MatchQuality | None:
        said = stored.said
        if entry.content == said.content:
            return MatchQuality.IDENTICAL
        same_day = entry.written_day in (said.written_day, said.day)
        unchanged = not entry.changes(said, self._columns)
        if entry.shares_photo(said):
            return (
                MatchQuality.REDATED_PHOTO
                if not same_day
                else MatchQuality.SAME_ANSWERS
                if unchanged
                else MatchQuality.SAME_PHOTO
            )
        if entry.photos.keys() & said.photos.keys() or (entry.photos and not stored.imported):
            return None
        if not entry.number and differences(said.identity, entry.on(said.day).identity):
            return None  # a namesake
        if same_day:
            return MatchQuality.SAME_ANSWERS if unchanged else MatchQuality.SAME_DAY
        same_word = all(said.consent.get(purpose, given) == given for purpose, given in entry.consent.items())
        if entry.answers == said.answers and same_word and (stored.imported or not entry.dated):
            return MatchQuality.REDATED_ANSWERS
        return None

    def _fits(self, entry: RowFacts, candidates: Iterable[StoredVisit]) -> dict[str, MatchQuality]:
        return {stored.id: fit for stored in candidates if (fit := self._fit(entry, stored))}

    def _rivals(self, entry: RowFacts, candidates: Collection[StoredVisit]) -> dict[str, MatchQuality]:
        """For each visit, the best fit among the patient's other rows that have no better visit."""
        best: dict[str, MatchQuality] = {}
        for place, row in enumerate(self._rows.get(entry.label, ())):
            if row.number == entry.row or row.number in self._placed:
                continue
            rival = self._rival(entry.label, place)
            if rival and rival.content != entry.content:
                fits = self._fits(rival, candidates)
                first = min(fits.values(), default=None)
                best |= {each: min(fit, best.get(each, fit)) for each, fit in fits.items() if fit == first}
        return best

    def _read_rival(self, label: str, place: int) -> RowFacts | None:
        """A row with an error still holds on to the visit of its day."""
        row = self._rows[label][place]
        with suppress(UserError):
            return self._read(row)
        with suppress(UserError):
            if day := row.day("date"):
                return RowFacts(row["id"], row["name"], day, dated=True, row=row.number)
        return None


def _in_place(entry: RowFacts, said: RowFacts) -> bool:
    values = [{name: it.value for name, it in each.diagnoses.items()} for each in (entry, said)]
    return (entry.table, entry.row, values[0]) == (said.table, said.row, values[1])
