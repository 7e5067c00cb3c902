"""The visit on the screen. Every step reads it and changes it here, and only here.

Work is bound to a visit's id when it is asked for, and its answer is dropped if another visit has been
opened since. That is why a result cannot land on the wrong patient.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from app.records.access.rights import Right
from app.records.entities import PhotoKind, Visit
from app.screening.result import Screening
from app.ui.background import Background
from app.ui.visit.pictures import DisplayPhoto, picture_of
from app.visit.analysis import ExaminedVisit, VisitAnalysis
from models.findings.contradictions import Contradiction, contradictions
from models.findings.review import Review
from models.intake import Intake
from resources.language import Language, Text, text

Answer = TypeVar("Answer")
Typed = TypeVar("Typed", Intake, Review)
SAVE_AFTER_MS = 1200  # of quiet: long enough to finish typing a number


class CurrentVisit(QObject):
    opened = Signal()  # another visit, or none
    changed = Signal()
    stored = Signal()  # something was written, perhaps to a visit since closed
    lost = Signal()  # the visit could not be read, or is no longer this patient's
    failed = Signal(object)  # a Text

    def __init__(self, parent: QObject, analysis: VisitAnalysis, say: Language) -> None:
        super().__init__(parent)
        self.analysis, self.records, self._say = analysis, analysis.records, say
        self.background = Background(self, self.failed.emit)
        self._timer = QTimer(self, singleShot=True, interval=SAVE_AFTER_MS)
        self._timer.timeout.connect(self.save)
        self._turn = 0  # counts the openings
        # Typed and not yet stored, by visit. If the disk is full it stays here, and is tried again.
        self._inputs: dict[str, Intake] = {}
        self._reviews: dict[str, Review] = {}
        self._take(None)

    def _take(self, visit: Visit | None) -> None:
        self.visit = visit
        self.amending = False
        self.pictures: dict[PhotoKind, DisplayPhoto] = {}
        self._examined: ExaminedVisit | None = None
        self._examining = False
        self.opened.emit()
        self.changed.emit()

    @property
    def intake(self) -> Intake:
        return self._inputs.get(self.visit.id, self.visit.intake) if self.visit else Intake()

    @property
    def review(self) -> Review:
        visit = self.visit
        return self._reviews.get(visit.id, visit.review).on(visit.photo_sums) if visit else Review()

    @property
    def contradictions(self) -> list[Contradiction]:
        screening, review = self.screening, self.review
        return contradictions(screening.findings(review), review) if screening else []

    @property
    def examined(self) -> ExaminedVisit | None:
        """None while the results do not match the inputs and photos on the screen."""
        visit, examined = self.visit, self._examined
        if not visit or not examined or not visit.screening or self.intake != visit.intake or self._outdated:
            return None
        return (
            replace(examined, visit=visit)
            if examined.visit.inputs_revision == visit.inputs_revision
            else None
        )

    @property
    def _outdated(self) -> bool:
        """A signed visit keeps its results. Once it is amended, it needs today's."""
        return bool(self.visit and not self.visit.signed and self._examined and self._examined.outdated)

    @property
    def screening(self) -> Screening | None:
        return examined.visit.screening if (examined := self.examined) else None

    @property
    def unsaved(self) -> bool:
        return bool(self._inputs or self._reviews)

    @property
    def analysing(self) -> bool:
        return self._examining and not self.examined

    def may_edit(self, right: Right = Right.CARE) -> bool:
        return bool(self.visit and (self.amending or not self.visit.signed)) and self.records.session.may(
            right
        )

    def open(self, visit_id: str) -> None:
        self.close()

        def show(visit: Visit) -> None:
            self._take(visit)
            self.save()
            self._examine()
            self.changed.emit()

        def failed(message: Text) -> None:
            self.failed.emit(message)
            self._lose()

        self.ask(lambda: self.records.visits.get(visit_id), show, failed)

    def close(self) -> None:
        self.save()
        self._turn += 1
        self.background.drop("examine")
        self._take(None)

    def reload(self) -> None:
        """After a change made elsewhere. A visit that was erased, frozen or moved is closed."""
        if self.visit:
            self.save()
            visit_id, person_id = self.visit.id, self.visit.patient.id
            self.ask(
                lambda: self.records.visits.get(visit_id, audited=False),
                lambda visit: self._update(visit, True) if visit.patient.id == person_id else self._lose(),
                lambda _: None if self.records.session.locked else self._lose(),  # the next login reloads it
            )

    def _lose(self) -> None:
        self.close()
        self.lost.emit()

    def reassess(self) -> None:
        """After a change of models or grades."""
        self._examined = None
        self.reload()

    def amend(self) -> None:
        self.amending = True
        self.changed.emit()

    def edit_intake(self, inputs: Intake) -> None:
        self._edit(self._inputs, inputs)

    def edit_review(self, review: Review) -> None:
        self._edit(self._reviews, review)

    def _edit(self, typed: dict[str, Typed], value: Typed) -> None:
        if self.visit:
            typed[self.visit.id] = value
            self._timer.start()
            self.changed.emit()

    def save(self) -> None:
        self._timer.stop()
        self._save_typed(self._inputs, self.records.visits.save_intake)
        self._save_typed(self._reviews, self.records.visits.save_review)

    def _save_typed(self, typed: dict[str, Typed], write: Callable[[str, Typed], Visit]) -> None:
        if self.visit is None or (value := typed.get(self.visit.id)) is None:
            return
        visit_id = self.visit.id
        written: list[Visit] = []

        def forget(_: object) -> None:
            if written and typed.get(visit_id) is value:
                del typed[visit_id]

        def work(visit_id: str) -> Visit:
            written.append(write(visit_id, value))
            return written[0]

        self._store(work)
        self.background.run(lambda: None, forget)

    def change(self, operation: Callable[[str], Visit], done: Callable[[], object] | None = None) -> None:
        """`operation` is given this visit's id in the background, and returns the visit as it then is."""
        self.save()
        self._store(operation, done)

    def sign(
        self,
        judged: Collection[Contradiction],
        signer: tuple[str, str] | None,
        done: Callable[[], object],
        failed: Callable[[Text], object],
    ) -> None:
        seen, review = self.examined, self.review
        if seen is None:
            failed(text("The results are not ready. Wait for them, then sign."))
            return

        def signed(visit: Visit) -> None:
            self.amending = False
            self._update(visit)
            done()

        def refused(message: Text) -> None:
            failed(message)
            self.reload()

        self.save()
        self.ask(lambda: self.analysis.sign(seen, review, signer, judged), signed, refused)

    def ask(
        self,
        work: Callable[[], Answer],
        done: Callable[[Answer], object],
        failed: Callable[[Text], object] | None = None,
        key: str | None = None,
    ) -> None:
        """Run in the background, after all that was asked before. `done` is for this visit only."""
        turn, name = self._turn, self.visit.patient.identity.name if self.visit else ""

        def fail(message: Text) -> None:
            if turn == self._turn:
                (failed or self.failed.emit)(message)
            else:
                self.failed.emit(text("The visit of {name}: {cause}", name=name, cause=message))

        self.background.run(work, lambda answer: turn == self._turn and done(answer), fail, key=key)

    def _store(self, operation: Callable[[str], Visit], done: Callable[[], object] | None = None) -> None:
        def stored(visit: Visit) -> None:
            self._update(visit)
            if done:
                done()

        if self.visit:
            visit_id = self.visit.id
            self.ask(lambda: operation(visit_id), stored)
            self.background.run(lambda: None, lambda _: self.stored.emit(), key="stored")

    def _update(self, visit: Visit, examine: bool = False) -> None:
        self._set(visit)
        if examine or not visit.screening or self._outdated:
            self._examine()
        self.changed.emit()

    def _set(self, visit: Visit) -> None:
        old, self.visit = self.visit.photos if self.visit else {}, visit
        self.pictures = {
            view: picture
            for view, picture in self.pictures.items()
            if view in visit.photos and visit.photos[view].file == old[view].file
        }

    def _examine(self) -> None:
        assert self.visit
        visit_id, before, kept = self.visit.id, self._examined, self.pictures

        def work() -> tuple[ExaminedVisit, dict[PhotoKind, DisplayPhoto]]:
            examined = self.analysis.examine(visit_id, before)
            same = before and (examined.examinations, examined.photos) == (before.examinations, before.photos)
            if same and kept.keys() == examined.photos.keys():
                return examined, kept
            return examined, {view: picture_of(examined, view, self._say) for view in examined.photos}

        def done(answer: tuple[ExaminedVisit, dict[PhotoKind, DisplayPhoto]]) -> None:
            self._set(answer[0].visit)
            self._examined, self.pictures = answer
            self._examining = False
            self.changed.emit()

        def failed(message: Text) -> None:
            self._examining = False
            self.changed.emit()
            if not self.records.session.locked:
                self.failed.emit(message)

        self._examining = True
        self.ask(work, done, failed, key="examine")
