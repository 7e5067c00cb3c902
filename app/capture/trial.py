"""A test shot of anybody's tongue. It is judged as a patient's would be, and is kept nowhere.

All calls but `call_off` come from one thread, which is not the window's.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace

from app.capture.coach import Coach, Cue
from app.capture.judged_shot import JudgedShot, judge
from app.capture.live_picture import live_picture
from app.self_check import Health
from app.station.instrument import Instrument
from devices.calibration import Calibration
from devices.cameras.camera import WITHDRAWN, Capture
from devices.photo import decode_photo
from models.quality import Inspector
from models.subject import Pixels, Subject
from resources.language import Text, UserError, text

ASPECTS = {"settings": text("Camera settings"), "picture": text("The picture"), "colour": text("Colours")}

_ASK = Cue(text("Put your chin on the rest, or ask a colleague to, and put the tongue out."), "info")
_ASK_TO_SHOOT = text("Photograph a colleague's tongue with the camera's own software.")
_TOO_OLD = text(
    "This photo seems to be an earlier one, and is under Unassigned in case it is a patient's. "
    "Set the camera's clock, and shoot again."
)


@dataclass(frozen=True)
class Remark:
    state: Health
    lines: tuple[Text, ...]


@dataclass(frozen=True, eq=False)
class TrialState:
    """All that the page shows."""

    cue: Cue = _ASK
    picture: Pixels | None = None
    concluded: bool = False  # the shot and its verdict stay on the screen, instead of the live view
    remarks: dict[str, Remark] | None = None  # by aspect, if there was a photo to judge
    can_shoot: bool = False

    @property
    def passed(self) -> bool:
        return self.concluded and self.cue.mood == "good"


class Trial:
    def __init__(
        self,
        instrument: Instrument,
        inspector: Inspector,
        calibration_in_force: Callable[[], Calibration | None],
        before_patients: bool,
    ) -> None:
        """`before_patients` says that no photo which comes late can be a patient's."""
        self._instrument, self._link, self._inspector = instrument, instrument.link, inspector
        self._calibration_in_force, self._before_patients = calibration_in_force, before_patients
        self._running = False
        self._request: Future[Capture] | None = None
        self._asked_s = 0.0
        self._coach, self._frame_number = Coach("tongue"), 0
        self._followed: Subject | None = None
        self._state = TrialState()

    def start(self, state: TrialState | None = None) -> None:
        """With the live view, or with a `state` that was concluded earlier."""
        self._running, self._state, self._coach = True, state or TrialState(), Coach("tongue")
        self._link.present("tongue")
        self._link.watch(self, not self._state.concluded)

    def call_off(self) -> None:
        """From any thread, as this one may be busy with a frame. `stop` must follow."""
        self._running = False
        if self._request:
            self._link.call_off()

    def stop(self) -> None:
        self._running = False
        self._link.watch(self, False)
        request, self._request = self._request, None
        if request and request.done() and not request.exception():
            self._claim(request.result())
        elif request:
            self._link.cancel(request)

    def shoot(self) -> None:
        if self._can_shoot():
            self._link.present("tongue")
            self._request = self._link.shoot(spare=True)
            self._state = TrialState(Cue(text("Taking the photo…"), "info"), self._state.picture)

    def step(self) -> TrialState:
        """Do whatever is due. Call it about as often as frames come."""
        if self._request and self._request.done():
            request, self._request = self._request, None
            self._receive(request)
        status = self._link.status
        if self._running and self._request is None and status.ready and not status.tethered:
            # As for the chart, any photo answers: the camera's clock may never have been set.
            self._link.present("chart")
            self._asked_s, self._request = time.monotonic(), self._link.shoot()
        if self._running and not self._state.concluded:
            if status.trouble:
                self._state = TrialState(Cue(status.trouble, "danger"))
            elif not status.tethered:
                self._state = TrialState(Cue(_ASK_TO_SHOOT, "info"))
            elif self._request is None:
                self._look()
        return replace(self._state, can_shoot=self._can_shoot())

    def _can_shoot(self) -> bool:
        status = self._link.status
        idle = self._running and self._request is None and not self._state.concluded
        return idle and status.ready and status.tethered

    def _look(self) -> None:
        if (frame := self._link.frame) is None:
            self._state = TrialState()
        elif frame.number != self._frame_number:
            self._frame_number = frame.number
            if (rgb := live_picture(frame, self._instrument)) is not None:
                inspection = self._inspector.inspect_live("tongue", rgb, before=self._followed)
                self._followed = inspection.followed
                self._state = TrialState(self._coach.see(inspection, time.monotonic()), rgb)
                if self._state.cue.steadiness >= 1 and self._instrument.choices.auto_shutter:
                    self.shoot()

    def _claim(self, capture: Capture) -> bool:
        """Removes the test photo from its source. One that may be a patient's goes to the tray instead."""
        ours = self._before_patients or capture.made_after_s >= self._asked_s or self._link.status.tethered
        capture.release() if ours else self._link.strays.append(capture)
        return ours

    def _receive(self, request: Future[Capture]) -> None:
        try:
            capture = request.result()
        except UserError as error:
            if error.message != WITHDRAWN and self._link.status.tethered:
                self._conclude(TrialState(Cue(error.message, "danger")))
            return
        try:
            self._conclude(
                self._weigh(capture) if self._claim(capture) else TrialState(Cue(_TOO_OLD, "warning"))
            )
        except UserError as error:
            self._conclude(TrialState(Cue(error.message, "danger")))

    def _weigh(self, capture: Capture) -> TrialState:
        instrument, photo = self._instrument, decode_photo(capture.data, capture.name)
        shot = judge(photo, "tongue", instrument.profile, self._inspector, self._calibration_in_force())
        instrument.learn_mounting(photo)
        if shot.objection is None:
            instrument.learn_protocol(photo)
        elif shot.deviations and self._link.status.tethered:
            self._link.reconnect()  # applies the protocol again
        rgb = shot.calibration.viewable(photo.rgb) if shot.calibration else photo.rgb
        return TrialState(_verdict(shot), rgb, remarks=_remarks(shot))

    def _conclude(self, state: TrialState) -> None:
        self._state = replace(state, concluded=True)
        self._link.watch(self, False)


def _verdict(shot: JudgedShot) -> Cue:
    if shot.objection:
        return Cue(
            text("A patient's photo like this would be refused. Put it right, and shoot again."), "danger"
        )
    if shot.calibration is None:
        return Cue(text("The photo is good, but its colours are not calibrated."), "warning")
    return Cue(text("The test shot is good. The station is ready for patients."), "good")


def _remarks(shot: JudgedShot) -> dict[str, Remark]:
    def remark(faults: tuple[Text, ...], otherwise: Text) -> Remark:
        return Remark("fault", faults) if faults else Remark("good", (otherwise,))

    again = text("Go back to step 2, and photograph the chart.")
    because = shot.uncalibrated_because or text("No calibration is in force.")
    return {
        "settings": remark(shot.deviations, text("Nothing needs to be changed on the camera.")),
        "picture": remark(shot.flaws, text("The tongue is in full view, sharp and well lit.")),
        "colour": Remark("good", (text("They are corrected by the chart."),))
        if shot.calibration
        else Remark("warning", (because, again)),
    }
