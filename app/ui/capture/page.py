"""Shows the shooting flow, and passes on what the nurse wants. The rules are in `app/capture/flow.py`."""

import time
from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from app.capture.chart import NOT_CALIBRATED
from app.capture.coach import Cue
from app.capture.flow import CaptureFlow, CaptureState, Stage
from app.records.entities import PhotoKind, PreShotAnswers
from app.records.storage.changes import TRAY
from app.screening.screener import Screener
from app.station.filing import Filing
from app.station.station import Station
from app.station.strays import StrayPhotos
from app.ui import theme
from app.ui.background import Background
from app.ui.capture.camera_bar import CameraBar
from app.ui.capture.camera_dialog import CameraDialog
from app.ui.capture.controls import Controls
from app.ui.capture.live_view import LiveView
from app.ui.capture.questions import Questions
from app.ui.capture.scanner_guard import ScannerGuard
from app.ui.capture.skip_dialog import VEINS_SKIPPED, SkipDialog
from app.ui.capture.tray_dialog import TrayDialog
from app.ui.widgets import Banner, column, fixed_width, label, panel, row, set_status
from app.visit.open_visit import OpenVisit
from devices.calibration import Calibration
from resources.language import Language, Text, text

ARMED_MS = 10  # well inside a frame, so that none is missed
IDLE_MS = 200  # strays are filed even while the page is hidden or the station locked
_TOO_OLD = text(
    "A photo came that may be an earlier patient's, and is under Unassigned. "
    "Shoot again; if it happens every day, set the camera's clock."
)


class CapturePage(QWidget):
    finished = Signal()
    parked = Signal()

    def __init__(self, station: Station, current: OpenVisit, screener: Screener, say: Language) -> None:
        super().__init__()
        self._station, self._instrument, self._current, self._say = station, station.instrument, current, say
        self._flow = CaptureFlow(station.instrument, screener, station.calibration_in_force)
        self._strays = StrayPhotos(station.instrument.link.strays)
        self.error, self.has_camera = Banner(), station.has_camera
        self._background = Background.with_banner(self, self.error, say)
        self._counting = Background(self, lambda _: None)  # apart, so that a slow link delays no frame
        self._uncalibrated: Text | None = None
        self._strays_counted = 0
        self.state = CaptureState()
        self._timer = QTimer(self, interval=IDLE_MS)
        self._timer.timeout.connect(self._tick)
        self._build()
        self._connect()
        if self.has_camera:
            self._timer.start()

    def begin(self, again: PhotoKind | None = None) -> None:
        """Start the open visit's round, disarmed."""
        visit = self._current.visit
        self._call_off()
        self.error.clear()
        self.questions.show_answers(self._current.pre_shot)
        self._show(CaptureState())  # nothing of the last patient stays on the screen meanwhile
        if visit and self._current.may_edit() and self.isVisible():
            self._do(partial(self._flow.begin, self._current.records.visits, visit, again))
            self._background.run(self._station.calibration_in_force, self._note_calibration)
            self._count_tray()
        else:
            self._do(self._flow.end)

    def disarm(self) -> None:
        self._call_off()
        self._do(self._flow.disarm)

    def _call_off(self) -> None:
        """At once, as the flow's thread may be waiting for the disk or for the records' PC."""
        if self.state.stage is Stage.ARMED:
            self._instrument.link.call_off()

    def obstacle_to_switching(self) -> Text | None:
        armed = text("Photos are being taken. Finish them, or park the visit.")
        return armed if self.state.stage is Stage.ARMED else None

    def hand_over(self) -> Callable[["CapturePage"], None]:
        """The views that were asked for by hand stay due."""
        state, in_sight = self.state, self.isVisible()

        def give(page: CapturePage) -> None:
            if in_sight and state.visit_id and state.view:
                page.begin(state.view)
                if state.veins_to_take:
                    page._do(partial(page._flow.add_veins, state.visit_id))

        return give

    def shut_down(self) -> None:
        """Call it before the records are closed."""
        self._timer.stop()
        self._call_off()
        file_all = partial(self._strays.file_all, self._station.filing)
        for last in (self._flow.end, self._instrument.link.close, file_all):
            self._background.run(last)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.begin()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # minimised, she may be using the camera's own software
            self.disarm()

    def _build(self) -> None:
        say = self._say
        self.instruction = label(role="title", wrap=True, centred=True)
        self.instruction.setFixedHeight(76)  # two lines, so that the picture never jumps
        self.instruction.setMargin(4)
        self.live_view = LiveView()
        self.bar = CameraBar(self._instrument, say)
        self.questions, self.controls = Questions(say), Controls(say)
        side = fixed_width(panel(column(self.questions, (self.controls, 1))), 340)
        picture = column(self.instruction, self.error, (self.live_view, 1), self.bar, gap=6)
        self.setLayout(row((picture, 1), side, gap=theme.GAP, margin=theme.GAP))
        self.setTabOrder(self.questions.all_no, self.controls.confirm)
        self.live_view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(True)  # Enter presses a button here, since the space bar is the shutter's
        self._escape = QShortcut(Qt.Key.Key_Escape, self, self._skip, autoRepeat=False)
        self._show(self.state)

    def _connect(self) -> None:
        controls, flow = self.controls, self._flow
        # Taken from every button, so that a foot on the pedal can never confirm a patient.
        QShortcut(Qt.Key.Key_Space, self, self._space, autoRepeat=False)
        ScannerGuard(self, self.questions.all_no, controls.confirm)
        self._counting.observe(
            self._current.records.observers, self._counting.on_change(TRAY, self._count_tray)
        )
        self._current.opened.connect(self.begin)
        self._current.changed.connect(self._follow)
        self.questions.answered.connect(self._answer)
        controls.confirm.clicked.connect(self._confirm)
        controls.shoot.clicked.connect(lambda: self._do(flow.shoot))
        controls.pass_on.clicked.connect(lambda: self._do(flow.pass_on))
        controls.skip.clicked.connect(self._skip)
        controls.add_veins.clicked.connect(self._add_veins)
        controls.park.clicked.connect(self._park)
        controls.proceed.clicked.connect(self.finished)
        for view, again in controls.again.items():
            again.clicked.connect(lambda _=False, view=view: self.begin(view))
        self.bar.failed.connect(self._background.failed)
        self.bar.settings_wanted.connect(self._open_settings)
        self.bar.tray_wanted.connect(self._open_tray)

    def _follow(self) -> None:
        if self.isVisible():
            self.questions.show_answers(self._current.pre_shot)
            self._draw(self.state)

    def _space(self) -> None:
        if self.state.stage is Stage.ARMED:
            self._do(self._flow.shoot)
        elif isinstance(box := self.focusWidget(), QCheckBox):
            box.toggle()

    def _confirm(self) -> None:
        self.error.clear()
        self._do(partial(self._flow.confirm, self.state.visit_id or "", self._current.pre_shot))

    def _answer(self, answers: PreShotAnswers) -> None:
        self._current.edit_pre_shot(answers)
        if self.focusWidget() is self.questions.all_no:
            self._take_focus()

    def _park(self) -> None:
        self.disarm()
        self.parked.emit()

    def _add_veins(self) -> None:
        self._do(partial(self._flow.add_veins, self.state.visit_id or ""))
        self._take_focus()

    def _skip(self) -> None:
        visit_id, view = self.state.visit_id, self.state.view
        if visit_id and view == "veins":
            self._do(partial(self._flow.skip, visit_id, view, VEINS_SKIPPED))
        elif visit_id and view and view != "veins":
            self.disarm()  # or the shutter might fire behind the dialog
            SkipDialog(
                self, view, self._say, lambda why: self._do(partial(self._flow.skip, visit_id, view, why))
            ).open()

    def _open_settings(self) -> None:
        self.disarm()
        dialog = CameraDialog(self, self._instrument, self._say)
        dialog.accepted.connect(self.begin)  # another profile may take other views
        dialog.open()

    def _open_tray(self) -> None:
        tray, visit = self._station.tray, self._current.visit

        def file(photo_id: str, view: PhotoKind) -> None:
            self._current.change(lambda base: tray.assign(photo_id, base, view), self.begin)

        if visit:
            self.disarm()
            dialog = TrayDialog(self, tray, visit, self._say)
            dialog.chosen.connect(file)
            dialog.finished.connect(self._count_tray)
            dialog.open()

    def _count_tray(self) -> None:
        if not self._current.records.session.locked:
            self._counting.run(self._station.tray.all, lambda photos: self.bar.show_tray(len(photos)))

    def _note_calibration(self, calibration: Calibration | None) -> None:
        self._uncalibrated = None if calibration else NOT_CALIBRATED

    def _do(self, command: Callable[[], None]) -> None:
        self._background.run(command)
        self._background.run(self._flow.step, self._show, key="state")  # an older one is never shown

    def _tick(self) -> None:
        if not self._background.busy:
            self._background.run(partial(self._step, self._station.filing), self._show, key="state")

    def _step(self, filing: Filing) -> CaptureState:
        self._instrument.collect_leftovers()
        self._strays.file_one(filing, time.monotonic())
        return self._flow.step()

    def _show(self, state: CaptureState) -> None:
        before, self.state = self.state, state
        self._draw(state)
        if state.cue and state.cue.mood == "good" and not state.live:  # a photo has been saved
            self.error.clear()
        if state.stage is not before.stage:
            self._timer.setInterval(ARMED_MS if state.stage is Stage.ARMED else IDLE_MS)
            self._take_focus()
        if self._strays.filed != self._strays_counted:
            if state.stage is Stage.ARMED and not (state.failure or self._instrument.link.status.tethered):
                self.error.tell(self._say(_TOO_OLD), "warning")
            self._strays_counted = self._strays.filed
        if state.stage is Stage.DONE and before.stage in (Stage.CONFIRM, Stage.ARMED):
            self.finished.emit()

    def _draw(self, state: CaptureState) -> None:
        say, cue = self._say, state.cue or self._resting_cue(state)
        visit = self._current.visit if state.visit_id else None
        set_status(self.instruction, say(cue.instruction), cue.mood)
        whose = say(visit.patient.identity.summary(date.today())) if visit else ""
        self.live_view.show_picture(state.picture, whose)
        self.live_view.show_guide(
            state.view if state.live else None, cue.steadiness if cue.mood == "good" else None
        )
        self._escape.setEnabled(state.view == "veins")
        tethered, unfiled = self._instrument.link.status.tethered, self._current.unfiled
        self.controls.show_state(state, visit, self.questions.complete, tethered, unfiled)
        self.bar.refresh(
            cue.instruction, self._strays.trouble or state.uncalibrated_because or self._uncalibrated
        )

    def _resting_cue(self, state: CaptureState) -> Cue:
        if state.stage is Stage.DONE:
            return Cue(text("The photos of this visit are done."), "good")
        if self.questions.complete and state.also_ask:
            ask = text(
                "Is this the patient at the camera? Ask for the name and the {what}.",
                what=state.also_ask.label,
            )
            return Cue(ask, "warning")
        if self.questions.complete:
            return Cue(text("Is this the patient at the camera? Ask for the name."), "info")
        return Cue(text("Seat the patient, chin on the rest, and ask the four questions."), "info")

    def _take_focus(self) -> None:
        targets = {
            Stage.CONFIRM: self.controls.confirm if self.questions.complete else self.questions.all_no,
            Stage.DONE: self.controls.proceed,
        }
        if self.isVisible():
            targets.get(self.state.stage, self.live_view).setFocus()
