"""The nurse's round: confirm who sits there, then each view in turn, until it is saved, skipped or passed on.

All calls come from one thread, which is not the window's: they check pictures and write to disk.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from typing import Any

from app.capture.coach import Coach, Cue
from app.capture.judged_shot import JudgedShot, judge
from app.capture.live_picture import live_picture
from app.capture.namesakes import SecondIdentifier, second_identifier, surest_identifier
from app.records.entities import PhotoKind, PreShotAnswers, Visit
from app.records.patients.registry import require_consent
from app.records.storage.faults import Unreachable
from app.records.stored_photo import StoredMask
from app.records.visits.shots import Verdict
from app.records.visits.visits import Visits
from app.records.visits.writes import StaleVisit
from app.screening.result import Shot
from app.screening.screener import Screener
from app.station.filing import Filing, Handover, Place
from app.station.instrument import Instrument
from devices.calibration import Calibration
from devices.cameras.camera import WITHDRAWN, Capture
from devices.photo import decode_photo
from models.subject import VIEWS, Pixels, Subject
from resources.language import Text, UserError, text

TRIES = 3  # then the shutter no longer fires by itself, and the best shot may be passed on
SHOW_S = {"saved": 1.0, "refused": 2.5}  # a photo stays on the screen, time enough to read why
DESERTED_S = 90  # with nobody in view for this long, the next to sit down may be someone else

_ASK: dict[PhotoKind, Text] = {
    "tongue": text("Ask the patient to put the tongue out, flat and relaxed."),
    "face": text("Ask the patient to close the mouth and look at the camera."),
    "veins": text(
        "Mouth wide open, tongue tip to the palate, for a few seconds at most. Shoot when both veins show."
    ),
}
_ASK_TO_SHOOT: dict[PhotoKind, Text] = {
    "tongue": text("Photograph the tongue with the camera's own software, within seconds of it coming out."),
    "face": text("Photograph the face with the camera's own software, with the mouth closed."),
    "veins": text(
        "Photograph the veins with the camera's own software: tongue tip to the palate, "
        "for a few seconds at most."
    ),
}
_SAVED: dict[PhotoKind, Text] = {
    "tongue": text("Tongue photo saved."),
    "face": text("Face photo saved."),
    "veins": text("Photo of the veins saved."),
}
_NOT_YET_FILED = text("Kept on this PC, and not yet filed. It will be when the records answer.")
_KEPT = text("Have the physician look at this tongue. The shot has been kept.")


class Stage(Enum):
    IDLE = auto()
    CONFIRM = auto()
    ARMED = auto()
    DONE = auto()


@dataclass(frozen=True, eq=False)
class CaptureState:
    """All that the page shows."""

    stage: Stage = Stage.IDLE
    visit_id: str | None = None
    view: PhotoKind | None = None
    cue: Cue | None = None
    picture: Pixels | None = None
    live: bool = False
    can_shoot: bool = False
    can_pass_on: bool = False
    failure: Text | None = None  # why the last shot of this view was not kept
    uncalibrated_because: Text | None = None
    veins_to_take: bool = False
    also_ask: SecondIdentifier | None = None  # before confirming, where the name could be another's


@dataclass(eq=False)
class _Round:
    """One patient's turn at the camera."""

    visits: Visits  # under the login that began it
    base: Visit  # what its writes are based on; it is never shown
    views: list[PhotoKind]  # still to take
    also_ask: SecondIdentifier | None
    answers: PreShotAnswers | None = None  # on the screen when the patient was confirmed
    judged: list[Verdict] = field(default_factory=list)  # they go with the next handover, and delay no shot

    def hand_in(self, view: PhotoKind, **what: Any) -> bool:
        """False if it waits on this PC."""
        filing = Filing(self.visits.session)
        place = Place.of(self.base, view, *filing.waiting_sums(self.base.id).get(view, ()))
        filed = filing.hand_in(Handover(place, answers=self.answers, judged=tuple(self.judged), **what))
        self.judged.clear()
        return filed

    def hand_in_verdicts(self) -> None:
        """When no photo followed them. A count is not worth troubling the nurse with a failure."""
        judged, self.judged = tuple(self.judged), []
        if judged:
            with suppress(UserError):
                place = Place.of(self.base, judged[-1].view)
                Filing(self.visits.session).hand_in(Handover(place, judged=judged))


@dataclass(eq=False)
class _ArmedView:
    """The shutter is armed exactly while there is one of these."""

    view: PhotoKind
    coach: Coach
    seen_s: float  # when someone was last in front of the lens
    request: Future[Capture] | None = None
    failures: int = 0
    failure: Text | None = None
    best: JudgedShot | None = None
    frame_number: int = 0
    followed: Subject | None = None  # in that frame
    unusual: bool = False  # a refused shot showed an unusual tongue

    @property
    def may_pass_on(self) -> bool:
        """What makes a tongue unusual may also fail every shot of it, so the nurse need not try again."""
        return self.best is not None and (self.failures >= TRIES or self.unusual)


@dataclass(frozen=True, eq=False)
class _Showing:
    cue: Cue | None = None
    picture: Pixels | None = field(default=None, repr=False)
    until_s: float | None = None  # None for live view


class CaptureFlow:
    def __init__(
        self,
        instrument: Instrument,
        screener: Screener,
        calibration_in_force: Callable[[], Calibration | None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._instrument, self._link = instrument, instrument.link
        self._screener, self._inspector = screener, screener.inspector
        self._calibration_in_force, self._clock = calibration_in_force, clock
        self._round: _Round | None = None
        self._armed: _ArmedView | None = None
        self._showing = _Showing()
        self._uncalibrated_because: Text | None = None

    def begin(self, visits: Visits, visit: Visit, again: PhotoKind | None = None) -> None:
        """Start a visit's round, disarmed. `again` is a view to take once more."""
        self.end()
        settled = {
            *visit.photos,
            *visit.pre_shot.skipped,
            *Filing(visits.session).waiting_sums(visit.id),
            again,
        }
        usual: list[PhotoKind] = [*self._instrument.profile.views]
        if self._instrument.choices.veins:
            usual.append("veins")
        views = [*filter(None, [again]), *(it for it in usual if it not in settled)]
        try:
            others = [line.patient for line in visits.today()]  # one who was seen may still be in the room
            also_ask = second_identifier(visit.patient, others, date.today())
        except Unreachable:
            also_ask = surest_identifier(visit.patient)
        self._round = _Round(visits, visit, views, also_ask)

    def end(self) -> None:
        self.disarm()
        self._round = self._uncalibrated_because = None

    def disarm(self) -> None:
        if self._armed and self._armed.request:
            self._link.cancel(self._armed.request)
        self._armed, self._showing = None, _Showing()
        self._link.watch(self, False)
        if self._round:
            self._round.hand_in_verdicts()

    def confirm(self, visit_id: str, answers: PreShotAnswers | None = None) -> None:
        """The nurse says that the patient of this visit, whose name she has read, sits at the camera."""
        if self._round and self._round.base.id == visit_id and self._armed is None:
            visit, self._round.answers = self._round.base, answers
            with suppress(Unreachable):  # the consent is checked again when the photos are filed
                visit = self._round.visits.get(visit_id, audited=False)
            require_consent(visit.patient, date.today(), visit.intake.age_years)
            self._arm()

    def add_veins(self, visit_id: str) -> None:
        """For this patient only, after whatever is still to take."""
        if self._round and self._round.base.id == visit_id and "veins" not in self._round.views:
            self._round.views.append("veins")

    def shoot(self) -> None:
        if self._can_shoot() and self._armed:
            self._link.present(self._armed.view)
            self._armed.request = self._link.shoot()
            self._showing = _Showing(Cue(text("Taking the photo…"), "info"), self._showing.picture)

    def skip(self, visit_id: str, view: PhotoKind, reason: Text) -> None:
        if self._round and self._round.base.id == visit_id and view == self._due():
            self._round.hand_in(view, skipped_because=reason)
            self._showing = _Showing()
            self._go_on()

    def pass_on(self) -> None:
        """Leave the best of the failed shots to the physician."""
        if self._armed and self._armed.best and self._armed.may_pass_on:
            self._keep(self._armed, self._armed.best)

    def step(self) -> CaptureState:
        """Do whatever is due. Call it about as often as frames come."""
        if armed := self._armed:
            if armed.request and armed.request.done():
                self._receive(armed, armed.request)
            elif self._clock() - armed.seen_s > DESERTED_S:
                self.disarm()
            elif armed.request is None and self._clock() >= (self._showing.until_s or 0):
                self._look(armed)
            elif armed.request is None and not self._link.status.tethered:
                armed.request = self._link.shoot()  # she may be quicker than the message
        return self._state()

    def _due(self) -> PhotoKind | None:
        return self._round.views[0] if self._round and self._round.views else None

    def _arm(self) -> None:
        if view := self._due():
            self._armed = _ArmedView(view, Coach(view), self._clock())
            self._link.present(view)
            self._link.watch(self, True)

    def _go_on(self) -> None:
        assert self._round
        self._round.views.pop(0)
        was_armed, showing = self._armed is not None, self._showing
        if self._armed and self._armed.request:
            self._link.cancel(self._armed.request)
        self._armed = None
        if self._due() is None:
            self.disarm()
        elif was_armed:
            self._arm()
        if set(VIEWS).isdisjoint(self._round.views):
            profile = self._instrument.profile
            for view in set(VIEWS) - set(profile.views):  # so that the visit goes on to the physician
                reason = text("Not taken with the {name}", name=profile.name)
                self._round.hand_in(view, skipped_because=reason)
        self._showing = showing

    def _can_shoot(self) -> bool:
        status = self._link.status
        saving = self._showing.cue and self._showing.cue.mood == "good" and self._showing.until_s is not None
        return bool(
            self._armed and not self._armed.request and status.ready and status.tethered and not saving
        )

    def _look(self, armed: _ArmedView) -> None:
        status, frame = self._link.status, self._link.frame
        if status.ready and not status.tethered:
            armed.request = self._link.shoot()
        elif frame is None:
            self._showing = _Showing()
        elif frame.number != armed.frame_number:
            armed.frame_number = frame.number
            if (rgb := live_picture(frame, self._instrument)) is not None:
                self._coach(armed, rgb)

    def _coach(self, armed: _ArmedView, rgb: Pixels) -> None:
        if armed.view == "veins":  # nothing here can tell when they show, so the nurse shoots
            self._showing = _Showing(None, rgb)
            return
        inspection = self._inspector.inspect_live(armed.view, rgb, before=armed.followed)
        armed.followed = inspection.followed
        if inspection.subject or any(problem.code == "wrong_view" for problem in inspection.problems):
            armed.seen_s = self._clock()
        cue = armed.coach.see(inspection, self._clock())
        self._link.present(
            "face" if armed.coach.resting else armed.view
        )  # the practice patient does as asked
        self._showing = _Showing(cue, rgb)
        if cue.steadiness >= 1 and self._instrument.choices.auto_shutter and armed.failures < TRIES:
            self.shoot()

    def _receive(self, armed: _ArmedView, request: Future[Capture]) -> None:
        armed.request, armed.seen_s = None, self._clock()
        armed.coach.start_again()
        self._showing = _Showing()
        if isinstance(error := request.exception(), UserError):
            if error.message != WITHDRAWN and self._link.status.tethered:
                self._refuse(armed, error.message)
            return
        capture = request.result()
        try:
            self._weigh(armed, capture)
        except Exception as error:  # neither judged nor stored, so it must not be dropped
            self._link.strays.append(capture)
            armed.failures = max(armed.failures, TRIES - 1)
            if not isinstance(error, UserError):
                raise
            if isinstance(error, StaleVisit) and error.may_retry and self._round:
                self._round.base = error.stored  # she has now been told, so the next shot may replace it
            self._refuse(armed, error.message)
        else:
            capture.release()

    def _weigh(self, armed: _ArmedView, capture: Capture) -> None:
        photo = decode_photo(capture.data, capture.name)
        profile, calibration = self._instrument.profile, self._calibration_in_force()
        attempt = judge(photo, armed.view, profile, self._inspector, calibration)
        assert self._round
        self._round.judged.append(Verdict(armed.view, attempt.reasons))
        self._instrument.learn_mounting(photo)
        if attempt.objection is None:
            self._keep(armed, attempt)
            self._instrument.learn_protocol(photo)
            return
        if armed.best is None or attempt.merit >= armed.best.merit:
            armed.best = attempt
        if attempt.deviations and self._link.status.tethered:
            self._link.reconnect()  # applies the protocol again
        if armed.view == "tongue" and (attempt is armed.best or not armed.unusual):
            armed.unusual |= self._keep_if_unusual(attempt)
        self._refuse(armed, attempt.objection, photo.rgb)

    def _keep_if_unusual(self, refused: JudgedShot) -> bool:
        """A shot that passes is examined with its visit, and needs none of this."""
        assert self._round
        photo, calibration = refused.photo, refused.calibration
        if place := self._screener.examine("tongue", Shot(photo, calibration)).unusual_place:
            self._round.hand_in(
                "tongue", photo=photo.file, calibration=calibration, unusual=StoredMask.of(*place)
            )
        return place is not None

    def _refuse(self, armed: _ArmedView, why: Text, picture: Pixels | None = None) -> None:
        armed.failures += 1
        armed.failure = text("Not saved. {why}", why=why)
        cue = Cue(armed.failure, "danger")
        if armed.unusual and picture is not None:
            armed.failure, cue = text("Pass it on, or shoot again. {why}", why=why), Cue(_KEPT, "warning")
        self._showing = _Showing(cue, picture, self._clock() + SHOW_S["refused"])

    def _keep(self, armed: _ArmedView, attempt: JudgedShot) -> None:
        assert self._round
        passed_on = attempt.objection is not None
        filed = self._round.hand_in(
            armed.view, photo=attempt.photo.file, calibration=attempt.calibration, passed_on=passed_on
        )
        self._uncalibrated_because = attempt.uncalibrated_because
        saved = _SAVED[armed.view] if filed else _NOT_YET_FILED
        self._showing = _Showing(Cue(saved, "good"), attempt.photo.rgb, self._clock() + SHOW_S["saved"])
        self._go_on()

    def _state(self) -> CaptureState:
        armed, showing, view = self._armed, self._showing, self._due()
        visit_id = self._round.base.id if self._round else None
        veins_to_take = self._round is not None and "veins" in self._round.views
        if armed is None:
            stage = Stage.IDLE if visit_id is None else Stage.CONFIRM if view else Stage.DONE
            picture = showing.picture if stage is Stage.DONE else None
            return CaptureState(
                stage,
                visit_id,
                view,
                None,
                picture,
                uncalibrated_because=self._uncalibrated_because,
                veins_to_take=veins_to_take,
                also_ask=self._round.also_ask if self._round and stage is Stage.CONFIRM else None,
            )
        status = self._link.status
        held = self._clock() < (showing.until_s or 0)
        cue = showing.cue if held or showing.until_s is None else None
        if status.trouble and not held:
            cue = Cue(status.trouble, "danger")
        return CaptureState(
            Stage.ARMED,
            visit_id,
            armed.view,
            cue or Cue((_ASK if status.tethered else _ASK_TO_SHOOT)[armed.view], "info"),
            showing.picture,
            live=showing.until_s is None,
            can_shoot=self._can_shoot(),
            can_pass_on=armed.may_pass_on,
            failure=armed.failure,
            veins_to_take=veins_to_take,
            uncalibrated_because=self._uncalibrated_because,
        )
