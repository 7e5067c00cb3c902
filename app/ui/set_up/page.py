"""Three steps, in any order. Each keeps what it sets at once, so the guide can be left at any point."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QTabBar, QWidget

from app.capture.trial import Trial
from app.station.station import Station
from app.ui.background import Background
from app.ui.calibration.page import CalibrationPage
from app.ui.set_up.camera_step import CameraStep
from app.ui.set_up.trial_step import TrialStep
from app.ui.widgets import Pages, button, column, header, restyle
from devices.calibration import Calibration
from models.quality import Inspector
from resources.language import Language, text

STEPS = {"camera": text("Camera"), "chart": text("Colour chart"), "test": text("Test shot")}
_POLL_MS = 200


class SetUpPage(QWidget):
    left = Signal()

    def __init__(self, station: Station, inspector: Inspector, say: Language, before_patients: bool) -> None:
        super().__init__()
        instrument, self._in_force = station.instrument, station.calibrations.in_force
        self._instrument, self._link, self._say = instrument, instrument.link, say
        self.step = "camera"
        self._calibration: Calibration | None = None
        self.camera = CameraStep(instrument, say)
        self.chart = CalibrationPage(instrument, station.calibrations, say)
        self.chart.settings.hide()  # the first step chooses the camera
        trial = Trial(instrument, inspector, station.calibration_in_force, before_patients)
        self.trial = TrialStep(trial, instrument, say)
        self.tabs, self._stack = QTabBar(expanding=False, usesScrollButtons=False), Pages()
        self.tabs.setObjectName("steps")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for step in (self.camera, self.chart, self.trial):
            self.tabs.addTab("")
            self._stack.addWidget(step)
        self.skip = button(say("Skip for now"), self.left.emit, "quiet")
        self.back = button(say("Previous"), partial(self._move, -1))
        self.next = button("", partial(self._move, 1))
        top = header(self.tabs, None, self.skip, self.back, self.next)
        self.setLayout(column(top, (self._stack, 1), gap=0))
        self._background = Background(self, lambda _: None)  # the chart's step tells what cannot be read
        self.tabs.currentChanged.connect(lambda place: self.go_to(list(STEPS)[place]))
        self.camera.saved.connect(self.trial.forget)
        self.chart.changed.connect(self.trial.forget)
        self.chart.changed.connect(self._ask_if_calibrated)
        self.trial.changed.connect(self._refresh)
        timer = QTimer(self, interval=_POLL_MS)  # the camera's link announces nothing
        timer.timeout.connect(self._refresh)
        timer.start()
        self._ask_if_calibrated()
        self._refresh()

    def go_to(self, step: str) -> None:
        """What was chosen for the camera is saved on the way, and a wrong choice stays in sight."""
        if self.step == "camera" and self.camera.unsaved:
            self.camera.save(partial(self._show_step, step))
            self._refresh()
        else:
            self._show_step(step)

    def hand_over(self) -> Callable[["SetUpPage"], None]:
        step = self.step
        return lambda page: page._show_step(step)

    def _show_step(self, step: str) -> None:
        self.step = step
        self._stack.setCurrentIndex(list(STEPS).index(step))
        self._refresh()

    def _move(self, by: int) -> None:
        place = list(STEPS).index(self.step) + by
        self.go_to(list(STEPS)[place]) if place < len(STEPS) else self.left.emit()

    def _ask_if_calibrated(self) -> None:
        self._background.run(self._in_force, partial(setattr, self, "_calibration"))

    def _refresh(self) -> None:
        say, place = self._say, list(STEPS).index(self.step)
        calibrated = self._calibration is not None and not self._instrument.objection(self._calibration)
        done = self._link.status.ready and not self.camera.unsaved, calibrated, self.trial.state.passed
        for number, name in enumerate(STEPS.values()):
            if (words := f"{number + 1}  {say(name)}" + " ✓" * done[number]) != self.tabs.tabText(number):
                self.tabs.setTabText(number, words)
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(place)
        last = place == len(STEPS) - 1
        self.back.setEnabled(place > 0)
        self.skip.setHidden(last)
        self.next.setText(say("Finish") if last else say("Next"))
        restyle(self.next, role="primary" if done[place] else "plain")
