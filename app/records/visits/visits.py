"""Everything that is done to a visit before it is signed. Each change returns the visit as it now is."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime

import msgspec
import sqlalchemy as sql

from app.records.access.rights import Right
from app.records.access.session import Session, Transaction
from app.records.entities import PhotoKind, PreShotAnswers, Visit, VisitState, VisitSummary
from app.records.patients.registry import as_patient, load_patient, require_consent
from app.records.storage.schema import patients, photos, visits
from app.records.storage.sealed import digest
from app.records.visits.carry_over import carried_over
from app.records.visits.lost_files import mend_photo
from app.records.visits.rows import (
    encode,
    insert_photo,
    insert_visit,
    load_visit,
    revise,
    revise_basis,
    visit_ids,
    write_results,
)
from app.records.visits.stored_photo import StoredMask, shots
from app.screening.result import Examination, Screening
from app.screening.screener import Screener
from devices.calibration import Calibration
from devices.photo import Photo
from models.findings.finding import reviewed
from models.findings.review import Review
from models.intake import FIELDS, Intake
from models.subject import Labels, Square, View
from models.triage import Urgency, triage
from resources.language import Text, UserError, text

UNFINISHED = (VisitState.PHOTOS, VisitState.REVIEW)
LONGEST_NOTE = 10_000  # characters; five pages


class Visits:
    def __init__(self, session: Session) -> None:
        self._session, self._store = session, session.store

    def today(self) -> list[VisitSummary]:
        """Today's visits and any left unfinished: the most urgent first, then in order of arrival."""
        finished = visits.c.state.in_([VisitState.SIGNED, VisitState.CLOSED])
        listed = visits.c.state.in_(UNFINISHED) | (
            finished & (visits.c.listed_day == self._store.now().date())
        )
        lines = self._lines(listed & ~patients.c.frozen)
        return sorted(
            lines, key=lambda line: -line.triage.urgency if line.state in UNFINISHED else Urgency.ROUTINE
        )

    def count_unfinished(self) -> int:
        """It names nobody, so it is told while the station is locked too."""
        query = sql.select(sql.func.count()).join_from(visits, patients)
        with self._store.read() as connection:
            return connection.execute(
                query.where(visits.c.state.in_(UNFINISHED), ~patients.c.frozen)
            ).scalar_one()

    def of(self, patient_id: str) -> list[VisitSummary]:
        """Oldest first."""
        return self._lines((visits.c.patient_id == patient_id) & ~patients.c.frozen)

    def open(self, patient_id: str) -> Visit:
        """A new visit, or the one that this patient left unfinished today."""
        with self._session.transaction() as tx:
            patient, today = load_patient(tx.sql, patient_id), tx.at.date()
            earlier = visit_ids(tx.sql, patient_id)
            last = self._load(tx, earlier[-1]) if earlier else None
            if last and last.state in UNFINISHED and last.opened_at.date() == today:
                tx.log("saw_visit", patient_id, last.id)
                return last
            tx.trust_clock()
            visit_id = insert_visit(tx, patient, carried_over(tx.sql, patient, tx.at), tx.at)
            tx.log("opened", patient_id, visit_id)
            return self._load(tx, visit_id)

    def get(self, visit_id: str, *, audited: bool = True) -> Visit:
        """`audited=False` is for reading again a visit that is already on the screen."""
        if not audited:
            with self._session.read() as connection:
                return load_visit(self._store, connection, visit_id)
        with self._session.transaction() as tx:
            visit = self._load(tx, visit_id)
            tx.log("saw_visit", visit.patient.id, visit_id)
            return visit

    def history(self, patient_id: str) -> list[Visit]:
        """For follow-up: every visit with its results, oldest first."""
        with self._session.transaction() as tx:
            tx.log("saw_patient", patient_id)
            return [self._load(tx, visit_id) for visit_id in visit_ids(tx.sql, patient_id)]

    def save_intake(self, visit_id: str, inputs: Intake) -> Visit:
        def apply(tx: Transaction, visit: Visit) -> None:
            if changed := [name for name in FIELDS if inputs[name] != visit.intake[name]]:
                revise_basis(tx, visit, "inputs", "\t".join(changed), inputs=encode(inputs))

        return self._edit(visit_id, apply)

    def save_answers(self, visit_id: str, answers: PreShotAnswers) -> Visit:
        """The meal, staining, scraping and make-up. Skipped views stay as they are."""
        return self._edit(
            visit_id,
            lambda tx, visit: _write_shooting(tx, visit, replace(answers, skipped=visit.pre_shot.skipped)),
        )

    def skip(self, visit_id: str, view: PhotoKind, reason: Text) -> Visit:
        def apply(tx: Transaction, visit: Visit) -> None:
            skipped = {**visit.pre_shot.skipped, view: reason}
            if view not in visit.photos:
                _write_shooting(tx, visit, replace(visit.pre_shot, skipped=skipped))

        return self._edit(visit_id, apply)

    def add_photo(
        self,
        visit_id: str,
        view: PhotoKind,
        photo: Photo,
        calibration: Calibration | None = None,
        passed_on: bool = False,
        brought: bool = False,
    ) -> Visit:
        """On the disk when this returns. An earlier photo of the view is kept, and no longer used.

        What the physician confirmed on that one goes with it.
        """

        def apply(tx: Transaction, visit: Visit) -> None:
            file_photo(tx, visit, view, photo, calibration, passed_on, brought)

        return self._edit(visit_id, apply)

    def save_mask(self, visit_id: str, view: PhotoKind, mask: tuple[Square, Labels] | None) -> Visit:
        """None goes back to the station's own mask."""

        def apply(tx: Transaction, visit: Visit) -> None:
            if _update_photo(tx, visit, view, "mask", mask and encode(StoredMask.of(*mask))):
                revise_basis(tx, visit, "mask", view)

        return self._edit(visit_id, apply, Right.REVIEW)

    def accept_photo(self, visit_id: str, view: PhotoKind, accepted: bool = True) -> Visit:
        """The physician's order to analyse a photo that failed the check. A re-shoot ends it."""

        def apply(tx: Transaction, visit: Visit) -> None:
            if _update_photo(tx, visit, view, "accepted_by", tx.account.name if accepted else None):
                revise_basis(tx, visit, "accepted" if accepted else "unaccepted", view)

        return self._edit(visit_id, apply, Right.REVIEW)

    def save_review(self, visit_id: str, review: Review) -> Visit:
        reviewed({}, review.findings)
        if max(len(review.note), len(review.description or "")) > LONGEST_NOTE:
            raise UserError(
                text("{field} is over {limit} characters.", field=text("Note"), limit=LONGEST_NOTE)
            )

        def apply(tx: Transaction, visit: Visit) -> None:
            if (current := review.on(visit.photo_sums)) != visit.review:
                revise(tx, visit, "review", review=encode(current))

        return self._edit(visit_id, apply, Right.REVIEW)

    def save_results(
        self, screened: Visit, screening: Screening, examinations: Mapping[View, Examination]
    ) -> Visit:
        """Results of the visit as it was read. They are dropped if it has changed, or is signed."""

        def apply(tx: Transaction, visit: Visit) -> None:
            if visit.inputs_revision != screened.inputs_revision or visit.signed:
                return
            write_results(tx, visit.id, screening, examinations)
            if visit.screening and encode(visit.screening) != encode(screening):
                # By a new model, say. Whoever saw the old ones must look again before signing.
                tx.sql.execute(visits.update().filter_by(id=visit.id), {"revision": visit.revision + 1})

        return self._edit(screened.id, apply)

    def recompute(self, visit_id: str, screener: Screener) -> tuple[Visit, dict[View, Examination]]:
        """Screen the stored photos and keep the results. A signed visit keeps those that were signed."""
        visit = self.get(visit_id, audited=False)
        screening, examinations = screener.screen(visit.intake, shots(visit.photos, visit.pre_shot))
        return self.save_results(visit, screening, examinations), examinations

    def recompute_dropped(self, patient_id: str, screener: Screener) -> None:
        """After a merge, a move or a corrected identity."""
        for visit in self.history(patient_id):
            if visit.screening is None and visit.photos:
                self.recompute(visit.id, screener)

    def set_state(self, visit_id: str, state: VisitState) -> Visit:
        """Hand a visit to the physician, send it back for photos, or close it. Only signing signs it."""
        assert state in (*UNFINISHED, VisitState.CLOSED)

        def apply(tx: Transaction, visit: Visit) -> None:
            if not visit.signed and state != visit.state:
                _write_state(tx, visit, state)

        return self._edit(visit_id, apply)

    def _edit(
        self, visit_id: str, apply: Callable[[Transaction, Visit], None], right: Right = Right.CARE
    ) -> Visit:
        with self._session.transaction(right, finishing=True) as tx:
            apply(tx, self._load(tx, visit_id))
            return self._load(tx, visit_id)

    def _load(self, tx: Transaction, visit_id: str) -> Visit:
        return load_visit(self._store, tx.sql, visit_id)

    def _lines(self, which: sql.ColumnElement[bool]) -> list[VisitSummary]:
        columns = (visits.c.id.label("visit_id"), visits.c.opened_at, visits.c.state, visits.c.inputs)
        with self._session.read() as connection:
            rows = connection.execute(sql.select(patients, *columns).join(visits).where(which)).all()
        lines = [
            VisitSummary(
                row.visit_id,
                as_patient(row),
                datetime.fromisoformat(row.opened_at),
                VisitState(row.state),
                triage(msgspec.json.decode(row.inputs, type=Intake)),
            )
            for row in rows
        ]
        return sorted(lines, key=lambda line: line.opened_at)


def file_photo(
    tx: Transaction,
    visit: Visit,
    view: PhotoKind,
    photo: Photo,
    calibration: Calibration | None = None,
    passed_on: bool = False,
    brought: bool = False,
) -> None:
    if mend_photo(tx, visit, view, photo.original):
        return
    require_consent(visit.patient, tx.at.date(), visit.intake.age_years)
    insert_photo(tx, visit.id, view, photo.original, photo.name, calibration, passed_on, brought=brought)
    skipped = {other: reason for other, reason in visit.pre_shot.skipped.items() if other != view}
    shooting = replace(visit.pre_shot, skipped=skipped)
    review = visit.review.on(visit.photo_sums).on({**visit.photo_sums, view: digest(photo.original)})
    revise_basis(tx, visit, "photo", view, shooting=encode(shooting), review=encode(review))
    _hand_over_if_complete(tx, visit, {*visit.photos, *skipped, view})


def _write_shooting(tx: Transaction, visit: Visit, shooting: PreShotAnswers) -> None:
    if shooting != visit.pre_shot:
        revise_basis(tx, visit, "shooting", shooting=encode(shooting))
    if shooting.skipped != visit.pre_shot.skipped:
        _hand_over_if_complete(tx, visit, {*visit.photos, *shooting.skipped})


def _hand_over_if_complete(tx: Transaction, visit: Visit, settled: set[PhotoKind]) -> None:
    if visit.state == VisitState.PHOTOS and settled >= {"tongue", "face"}:
        _write_state(tx, visit, VisitState.REVIEW)


def _write_state(tx: Transaction, visit: Visit, state: VisitState) -> None:
    tx.sql.execute(visits.update().filter_by(id=visit.id), {"state": state, "listed_day": tx.at.date()})
    tx.log("state", visit.patient.id, visit.id, state)


def _update_photo(tx: Transaction, visit: Visit, view: PhotoKind, column: str, value: object) -> bool:
    if view not in visit.photos:
        raise UserError(text("This visit has no such photo."))
    update = photos.update().filter_by(visit_id=visit.id, view=view, current=True)
    return bool(
        tx.sql.execute(update.where(photos.c[column].is_distinct_from(value)), {column: value}).rowcount
    )
