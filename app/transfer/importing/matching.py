"""Which stored visit a row is, if any. Neither a row's position nor its record number alone decides that."""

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
from app.tables.row import Row
from resources.language import UserError, text

_MOST_POSITIONS = 50  # rows of one patient and day that differ only in their answers
_VISITS = sql.select(*visits.c["id", "import_key", "revision"], imported_rows.c.json).outerjoin(imported_rows)
_LABELLED = visits.c.id.in_(sql.select(imported_rows.c.visit_id).filter_by(label=sql.bindparam("label")))
_OF_KEY = _VISITS.where(visits.c.import_key == sql.bindparam("key"))
_OF_PATIENT = _VISITS.where(_LABELLED | (visits.c.patient_id == sql.bindparam("patient")))
_OF_NAME = _VISITS.where(_LABELLED | (visits.c.patient_id.in_(NAMED) & visits.c.import_key.is_not(None)))


class MatchQuality(IntEnum):
    """How well a row matches a stored visit, the best first."""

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
    facts: RowFacts
    imported: bool  # not made at the station


class Redated(UserError):
    """The row is the patient's, but may be either a corrected date or another visit."""


class Matcher:
    """For one table. A visit goes to the row that matches it best, and to no other."""

    def __init__(
        self, store: Store, rows: Iterable[Row], columns: Collection[str], read: Callable[[Row], RowFacts]
    ) -> None:
        self._store, self._columns, self._read = store, columns, read
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            self._rows[label_of(row["id"], row["name"])].append(row)
        self._taken: dict[str, object] = {}  # a visit's id, and the content of its row
        self._matched_rows: set[int] = set()
        self._namesakes: dict[str, list[StoredVisit]] = {}
        self._rival = cache(self._read_rival)
        with store.read() as connection:
            first = sql.exists().where(sql.func.length(visits.c.import_key) > MARK_LENGTH)
            self._has_legacy_keys = connection.scalar(sql.select(first))

    def positions(self, facts: RowFacts) -> int:
        """How far a key of schema 0001 may have counted for this row."""
        return min(len(self._rows.get(facts.label, ())), _MOST_POSITIONS) + 2

    def is_taken(self, visit_id: str) -> bool:
        return visit_id in self._taken

    def take(self, visit_id: str, facts: RowFacts) -> None:
        self._taken[visit_id] = facts.content
        self._matched_rows.add(facts.row)

    def match(
        self, connection: sql.Connection, facts: RowFacts, holder: Patient | None
    ) -> StoredVisit | None:
        """None for a new visit. Raises if the match is ambiguous."""
        if row := connection.execute(_OF_KEY, {"key": facts.key(self._store.key)}).first():
            return self._stored(connection, row)
        candidates = {stored.id: stored for stored in self._by_legacy_key(connection, facts)}
        for stored in candidates.values():
            if self._quality(facts, stored) == MatchQuality.IDENTICAL:
                return stored
        candidates = {stored.id: stored for stored in self._others(connection, facts, holder)} | candidates
        qualities = self._qualities(facts, candidates.values())
        rivals = self._rivals(facts, candidates.values()) if qualities else {}
        eligible = {visit_id: it for visit_id, it in qualities.items() if it <= rivals.get(visit_id, it)}
        if not eligible:
            return None
        best = min(eligible, key=eligible.__getitem__)
        stored, quality = candidates[best], eligible[best]
        tied = rivals.get(best) == quality or list(eligible.values()).count(quality) > 1
        if quality == MatchQuality.REDATED_ANSWERS and facts.dated and stored.facts.dated:
            if tied or not _same_position(facts, stored.facts):
                raise Redated(
                    text(
                        "It is the same as the visit of {day} but for its date. If it is another visit, "
                        "import a table that holds both. If the date is corrected, keep the table's "
                        "name and the row's place.",
                        day=stored.facts.day.isoformat(),
                    )
                )
        elif tied and quality > MatchQuality.SAME_ANSWERS:
            raise UserError(
                text(
                    "Several rows or visits of this patient are alike, so it is not clear which is "
                    "corrected. Correct one row at a time."
                )
            )
        return stored

    def refuse_renumbered(self, connection: sql.Connection, facts: RowFacts) -> None:
        """A new record number on an old row would make a second patient, who has withdrawn nothing."""
        for stored in self._namesakes_of(connection, facts):
            quality = self._quality(facts, stored)
            if facts.shares_photo(stored.facts) or (quality == MatchQuality.SAME_ANSWERS and facts.measured):
                patient = load_visit(connection, stored.id, even_frozen=True).patient
                raise UserError(
                    text(
                        "This visit is already stored for {patient}. Correct the record number at the "
                        "station.",
                        patient=patient.identity.summary(facts.day),
                    )
                )

    def _others(
        self, connection: sql.Connection, facts: RowFacts, holder: Patient | None
    ) -> list[StoredVisit]:
        """The free visits of the row's patient, and those once imported under its number or name."""
        if facts.name and not facts.number:
            return self._namesakes_of(connection, facts)
        found = connection.execute(_OF_PATIENT, {"label": facts.label, "patient": holder and holder.id}).all()
        free = [row for row in found if self._taken.get(row.id, facts.content) == facts.content]
        return [self._stored(connection, row) for row in free]

    def _namesakes_of(self, connection: sql.Connection, facts: RowFacts) -> list[StoredVisit]:
        """Imported visits under this name, but for those of other patients in this table."""
        if not facts.name:
            return []
        label = label_of("", facts.name)
        if label not in self._namesakes:
            rows = connection.execute(_OF_NAME, {"label": label, "name": term(facts.name)}).all()
            found = (self._stored(connection, row) for row in rows)
            self._namesakes[label] = [
                it for it in found if it.facts.label == label or it.facts.label not in self._rows
            ]
        return [stored for stored in self._namesakes[label] if stored.id not in self._taken]

    def _by_legacy_key(self, connection: sql.Connection, facts: RowFacts) -> list[StoredVisit]:
        """Visits imported under schema 0001, whose keys vouch for the number and date that their rows had."""
        if not self._has_legacy_keys:
            return []
        found = []
        for day in {facts.written_day, None}:
            for position in range(self.positions(facts)):
                key = facts.legacy_key(self._store.key, day, position)
                row = connection.execute(_OF_KEY, {"key": key}).first()
                if row is None or row.id in self._taken:
                    continue
                earlier = _facts_of(connection, row.id)
                earlier = replace(earlier, number=facts.number, dated=day is not None, photos=facts.photos)
                if not facts.number and not facts.name:
                    earlier = replace(earlier, name="")
                if row.revision and may_be_mistyped(earlier.identity, facts.on(earlier.day).identity):
                    # Edited at the station since, so what the row said is lost. Take it as unchanged.
                    earlier = replace(earlier, name=facts.name, inputs=facts.inputs, shooting=facts.shooting)
                found.append(StoredVisit(row.id, earlier, imported=True))
        return found

    def _stored(self, connection: sql.Connection, row: AnyRow) -> StoredVisit:
        earlier = msgspec.json.decode(row.json, type=RowFacts) if row.json else _facts_of(connection, row.id)
        if row.import_key is None:  # no row has said anything of a visit made here
            earlier = replace(earlier, diagnoses={})
        return StoredVisit(row.id, earlier, row.import_key is not None)

    def _quality(self, facts: RowFacts, stored: StoredVisit) -> MatchQuality | None:
        earlier = stored.facts
        if facts.content == earlier.content:
            return MatchQuality.IDENTICAL
        same_day = facts.written_day in (earlier.written_day, earlier.day)
        unchanged = not facts.changes(earlier, self._columns)
        if facts.shares_photo(earlier):
            if not same_day:
                return MatchQuality.REDATED_PHOTO
            return MatchQuality.SAME_ANSWERS if unchanged else MatchQuality.SAME_PHOTO
        if facts.photos.keys() & earlier.photos.keys() or (facts.photos and not stored.imported):
            return None
        if not facts.number and differences(earlier.identity, facts.on(earlier.day).identity):
            return None  # a namesake
        if same_day:
            return MatchQuality.SAME_ANSWERS if unchanged else MatchQuality.SAME_DAY
        same_consent = all(earlier.consent.get(it, given) == given for it, given in facts.consent.items())
        if facts.answers == earlier.answers and same_consent and (stored.imported or not facts.dated):
            return MatchQuality.REDATED_ANSWERS
        return None

    def _qualities(self, facts: RowFacts, candidates: Iterable[StoredVisit]) -> dict[str, MatchQuality]:
        return {stored.id: quality for stored in candidates if (quality := self._quality(facts, stored))}

    def _rivals(self, facts: RowFacts, candidates: Collection[StoredVisit]) -> dict[str, MatchQuality]:
        """For each visit, the best match among the patient's other rows that have no better visit."""
        best: dict[str, MatchQuality] = {}
        for position, row in enumerate(self._rows.get(facts.label, ())):
            if row.number == facts.row or row.number in self._matched_rows:
                continue
            rival = self._rival(facts.label, position)
            if rival and rival.content != facts.content:
                qualities = self._qualities(rival, candidates)
                first = min(qualities.values(), default=None)
                best |= {each: min(it, best.get(each, it)) for each, it in qualities.items() if it == first}
        return best

    def _read_rival(self, label: str, position: int) -> RowFacts | None:
        """A row with an error still holds on to the visit of its day."""
        row = self._rows[label][position]
        with suppress(UserError):
            return self._read(row)
        with suppress(UserError):
            if day := row.day("date"):
                return RowFacts(row["id"], row["name"], day, dated=True, row=row.number)
        return None


def _same_position(facts: RowFacts, earlier: RowFacts) -> bool:
    values = [{name: it.value for name, it in each.diagnoses.items()} for each in (facts, earlier)]
    return (facts.table, facts.row, values[0]) == (earlier.table, earlier.row, values[1])


def _facts_of(connection: sql.Connection, visit_id: str) -> RowFacts:
    """Without the diagnoses that were entered at the station, since no row said those."""
    visit = load_visit(connection, visit_id, even_frozen=True)
    if not visit.diagnoses:
        return RowFacts.of_visit(visit)
    merged = sql.select(former_ids.c.id).filter_by(patient_id=visit.patient.id)
    entered = sql.select(audit.c.detail).filter_by(visit_id=visit_id, action="diagnosis")
    entered = entered.where(audit.c.patient_id.in_([visit.patient.id, *connection.scalars(merged)]))
    conditions = {detail.split()[0] for detail in connection.scalars(entered)}
    imported = {name: it for name, it in visit.diagnoses.items() if name not in conditions}
    return replace(RowFacts.of_visit(visit), diagnoses=imported)
