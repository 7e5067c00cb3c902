"""Reference diagnoses, and the visits that a clinic may learn from."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sql

from app.records.access.operation import operation
from app.records.access.rights import Right
from app.records.access.session import Part, Transaction
from app.records.entities import Diagnosis, PhotoKind, PreShotAnswers, Visit, VisitState
from app.records.storage.schema import AnyRow, diagnoses, patients, photos, visits
from app.records.storage.sealed import EncryptedCache, SealedFile, subkey
from app.records.storage.store import CACHE, upsert
from app.records.stored_photo import StoredPhoto
from app.records.visits.rows import load_photos, load_visit, photo_file
from models.findings.review import Review
from models.intake import FIELDS, YES_NO, Intake, one_line
from models.risk.described import described
from models.risk.eligibility import intake_objection
from models.risk.result import CONDITIONS, ORGANS
from models.training.data.unlabelled import MAX_UNLABELLED
from resources.language import Text, UserError, text

# Our own choice: a test this long before or after a photo may show another state of health.
NEAR_DAYS = 90
# In a table, `hypertension` is what the patient already knew, so the outcome needs another heading.
DIAGNOSIS_COLUMNS = {name: f"{name}_diagnosis" if name in FIELDS else name for name in CONDITIONS}
_TONGUE: tuple[PhotoKind] = ("tongue",)
CONSENTING = patients.c.photo_consent & patients.c.training_consent & ~patients.c.frozen


@dataclass(frozen=True)
class LabelledVisit:
    """It holds no name, and with msgspec it passes through a pipe to a training process."""

    patient_id: str
    visit_id: str
    day: date
    intake: Intake
    pre_shot: PreShotAnswers
    photos: dict[PhotoKind, StoredPhoto]
    files: dict[int, SealedFile]  # by the photo's id
    outcome: str  # empty for a visit of `Unselected`


@dataclass(frozen=True)
class Unselected:
    """The photographed visits that are not in a condition's cohort."""

    unlabelled: list[LabelledVisit] = field(default_factory=list)  # a sample, as if at random
    unlabelled_total: int = 0
    without_consent: int = 0

    @property
    def left_out(self) -> dict[Text, int]:
        reason = text("The patient has not consented to training, or the record is frozen.")
        return {reason: self.without_consent} if self.without_consent else {}


@dataclass(frozen=True)
class CohortCounts:
    """In patients."""

    by_outcome: dict[str, int]
    unlabelled: int
    without_consent: int
    ineligible: int = 0  # labelled, but the station would not score them, as when already diagnosed


class Diagnosed(NamedTuple):
    """A visit with a reference diagnosis."""

    patient_id: str
    opened_at: str
    import_key: str | None
    outcome: str
    tested: date


class Survey(NamedTuple):
    counts: CohortCounts
    eligible: list[Diagnosed]


class Cohort(Part):
    @operation
    def set_diagnoses(self, visit_id: str, by_condition: Mapping[str, Diagnosis | None]) -> Visit:
        """None removes one. They are learned later and are no part of the report, so a signature stands."""
        with self.session.transaction(Right.REFILE) as tx:
            visit = load_visit(tx.sql, visit_id)
            for condition, diagnosis in by_condition.items():
                if diagnosis is None:
                    tx.sql.execute(diagnoses.delete().filter_by(visit_id=visit_id, condition=condition))
                else:
                    write_diagnosis(tx, visit_id, condition, diagnosis)
                tx.log("diagnosis", visit.patient.id, visit_id, f"{condition} diagnosis")
            return load_visit(tx.sql, visit_id)

    @operation
    def counts(self, condition: str, views: Collection[PhotoKind] = _TONGUE) -> CohortCounts:
        """Of the patients who have a visit with photos of these views."""
        return self.surveys({condition: views})[condition].counts

    def surveys(self, views_by_condition: Mapping[str, Collection[PhotoKind]]) -> dict[str, Survey]:
        """Several conditions at once, since most of the work is the same for each."""
        columns = *visits.c["patient_id", "opened_at", "import_key"], *diagnoses.c["value", "day"]
        query = _labelled(views_by_condition, diagnoses.c.condition, visits.c.inputs, *columns)
        intake_of = cache(msgspec.json.Decoder(Intake).decode)
        everyone: dict[str, set[str]] = defaultdict(set)
        eligible: dict[str, list[Diagnosed]] = defaultdict(list)
        with self.session.read() as connection:
            rows: Iterable[AnyRow] = connection.execute(query)
            for condition, inputs, *found in rows:
                everyone[condition].add((visit := Diagnosed(*found)).patient_id)
                if not intake_objection(condition, intake_of(inputs)):
                    eligible[condition].append(visit)
            photographed = {
                views: _photographed_patients(connection, views)
                for views in set(map(frozenset, views_by_condition.values()))
            }
        return {
            condition: _survey(eligible[condition], everyone[condition], photographed[frozenset(views)])
            for condition, views in views_by_condition.items()
        }

    def labelled(self, condition: str, views: Collection[PhotoKind] = _TONGUE) -> list[LabelledVisit]:
        """Consenting patients' visits that have these photos, and a diagnosis from near its day."""
        with self.session.transaction(Right.ADMINISTER) as tx:
            tx.log("cohort", detail=condition)
        query = _labelled({condition: views}, visits, diagnoses.c.value)
        with self._store.read() as connection:
            rows = connection.execute(query.order_by(visits.c.opened_at, visits.c.id)).all()
            return [self._with_photos(connection, row, row.value) for row in rows]

    def unselected(
        self, condition: str, views: Collection[PhotoKind] = _TONGUE, since: date = date.min
    ) -> Unselected:
        """Those without a diagnosis show whom the station screens, and who of them is sent for the test."""
        self.session.require(Right.ADMINISTER)
        labelled = _labelled({condition: views}, visits.c.id).correlate(None)
        photographed = visits.join(patients)
        others = (
            sql.select(sql.func.count()).select_from(photographed).where(~CONSENTING, _photographed(views))
        )
        query = sql.select(visits.c.id).select_from(photographed).where(CONSENTING, _photographed(views))
        with self._store.read() as connection:
            ids = connection.scalars(
                query.where(visits.c.id.not_in(labelled), visits.c.opened_at >= since.isoformat())
            ).all()
            sample = sorted(ids, key=lambda id: zlib.crc32(id.encode()))[:MAX_UNLABELLED]
            rows = connection.execute(
                visits.select().where(visits.c.id.in_(sample)).order_by(visits.c.id)
            ).all()
            found = [self._with_photos(connection, row, "") for row in rows]
            return Unselected(found, len(ids), connection.execute(others).scalar_one())

    def _with_photos(self, connection: sql.Connection, row: AnyRow, outcome: str) -> LabelledVisit:
        return LabelledVisit(
            row.patient_id,
            row.id,
            datetime.fromisoformat(row.opened_at).date(),
            described(
                msgspec.json.decode(row.inputs, type=Intake), msgspec.json.decode(row.review, type=Review)
            ),
            msgspec.json.decode(row.shooting, type=PreShotAnswers),
            found := load_photos(connection, row.id),
            {it.id: photo_file(self._store, connection, it) for it in found.values()},
            outcome,
        )

    def signed(self) -> Iterator[Visit]:
        """Consenting patients' signed visits, from which the grades are refitted."""
        return self._consenting(visits.c.state == VisitState.SIGNED, "signed")

    def with_corrected_masks(self) -> Iterator[Visit]:
        corrected = sql.select(photos.c.visit_id).where(photos.c.current, photos.c.mask.is_not(None))
        return self._consenting(visits.c.id.in_(corrected), "masks")

    def cache(self) -> EncryptedCache:
        self.session.require(Right.ADMINISTER)
        return EncryptedCache(str(self._store.folder / CACHE), subkey(self._store.key, "cache"))

    def _consenting(self, which: sql.ColumnElement[bool], purpose: str) -> Iterator[Visit]:
        with self.session.transaction(Right.REFILE) as tx:
            tx.log("cohort", detail=purpose)
            ids = tx.sql.scalars(sql.select(visits.c.id).join(patients).where(CONSENTING, which)).all()
        return map(self._load, ids)

    def _load(self, visit_id: str) -> Visit:
        with self._store.read() as connection:
            return load_visit(connection, visit_id)


def outcomes(condition: str) -> list[str]:
    return list(ORGANS) if condition == "organ" else [choice.value for choice in YES_NO]


def write_diagnosis(tx: Transaction, visit_id: str, condition: str, diagnosis: Diagnosis) -> None:
    if diagnosis.value not in outcomes(condition):
        choices = " / ".join(outcomes(condition))
        raise UserError(
            text(
                "{field} must be one of {choices}, not “{typed}”.",
                field=condition,
                choices=choices,
                typed=diagnosis.value[:30],
            )
        )
    if diagnosis.day > tx.at.date():
        raise UserError(text("The date {day} is in the future.", day=diagnosis.day.isoformat()))
    source = one_line(diagnosis.source, text("Kind of test"), required=True)
    row = {"value": diagnosis.value, "source": source, "day": diagnosis.day}
    upsert(tx.sql, diagnoses, visit_id=visit_id, condition=condition, **row)


def _labelled(views_by_condition: Mapping[str, Collection[PhotoKind]], *columns: Any) -> sql.Select[Any]:
    visit_day = sql.func.julianday(sql.func.substr(visits.c.opened_at, 1, len("2026-03-05")))
    near = sql.func.abs(sql.func.julianday(diagnoses.c.day) - visit_day) <= NEAR_DAYS
    wanted = (
        (diagnoses.c.condition == it) & _photographed(views) for it, views in views_by_condition.items()
    )
    query = sql.select(*columns).select_from(diagnoses.join(visits).join(patients))
    return query.where(sql.or_(*wanted), CONSENTING, near)


def _survey(eligible: list[Diagnosed], everyone: set[str], photographed: Counter[bool]) -> Survey:
    by_outcome = Counter(outcome for _, outcome in {(it.patient_id, it.outcome) for it in eligible})
    ineligible = everyone - {it.patient_id for it in eligible}
    unlabelled = photographed[True] - len(everyone)
    return Survey(CohortCounts(dict(by_outcome), unlabelled, photographed[False], len(ineligible)), eligible)


def _photographed_patients(connection: sql.Connection, views: Collection[PhotoKind]) -> Counter[bool]:
    """By whether they consent to training. One such visit is enough, so a patient's others are not read."""
    has_visit = sql.exists().where(visits.c.patient_id == patients.c.id, _photographed(views))
    return Counter(map(bool, connection.scalars(sql.select(CONSENTING).where(has_visit))))


def _photographed(views: Collection[PhotoKind]) -> sql.ColumnElement[bool]:
    each = (sql.exists().where(photos.c.visit_id == visits.c.id, photos.c.view == view) for view in views)
    return sql.and_(visits.c.state != VisitState.CLOSED, *each)
