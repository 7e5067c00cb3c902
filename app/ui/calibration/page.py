"""The nurse holds up the chart, is told what is wrong as she does, and sees what the correction did."""

from concurrent.futures import Future
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QPainterPath, QPolygonF, QShowEvent
from PySide6.QtWidgets import QWidget

from app.capture.chart import calibrate_station
from app.station.instrument import Instrument
from app.ui import theme
from app.ui.background import Background
from app.ui.calibration.status import CalibrationStatus
from app.ui.capture.camera_bar import camera_name
from app.ui.capture.camera_dialog import CameraDialog
from app.ui.photo_viewer import Outline, PhotoViewer
from app.ui.widgets import Banner, ElidedLabel, Tone, button, card, combo, label, restyle, row, to_image
from devices.calibration import Calibration
from devices.calibration.calibrate import CalibrationResult
from devices.calibration.calibration import VALID_HOURS
from devices.calibration.chart import EDITIONS
from devices.calibration.checks import ChartInspection, inspect_chart
from devices.calibration.finder import find_chart
from devices.calibration.history import CalibrationHistory
from devices.cameras.camera import Capture
from resources.error_log import report_error
from resources.language import Language, Text, text

_POLL_MS = 66
_LIVE_SIDES = (480,)  # one quick look: a chart too small for it should come closer anyway
_STEADY_FRAMES = 3  # with the same advice before it is shown, so that it does not flicker
_PERIODS = {VALID_HOURS: text("a working day"), 24.0 * 7: text("a week"), 24.0 * 30: text("30 days")}


@dataclass(frozen=True, eq=False)
class _Seen:
    image: QImage
    inspection: ChartInspection


class CalibrationPage(QWidget):
    changed = Signal()  # a new calibration was made

    def __init__(self, instrument: Instrument, history: CalibrationHistory, say: Language) -> None:
        super().__init__()
        self._instrument, self._link, self._history, self._say = instrument, instrument.link, history, say
        self._background = Background(self, self._fail)
        self._live = Background(self, lambda _: None)  # a torn frame is followed by a whole one
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._shot: Future[Capture] | None = None
        self._listening = False  # to a folder, unasked: a chart taken at any moment must not go to the tray
        self._frame_number = 0
        self._codes: list[str | None] = []
        self._held = False  # the shot and its verdict stay on the screen, instead of the live view

        self.view, self.advice = PhotoViewer(), Banner()
        self.status = CalibrationStatus(instrument.objection, say)
        self.view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.advice.setMinimumHeight(58)  # two lines, so that the picture does not jump
        self.edition = combo({edition: say(words) for edition, words in reversed(EDITIONS.items())})
        self.period = combo({hours: say(words) for hours, words in _PERIODS.items()})
        self.action = button("", self._act, "primary")
        self.camera = ElidedLabel("muted")
        self.settings = button(say("Camera…"), lambda: CameraDialog(self, instrument, say).open())
        self._lay_out()

    def _lay_out(self) -> None:
        say = self._say
        guide = say(
            "Let the lamp warm up. Hold the chart by its edge where the tongue will be, facing the camera."
        )
        choices = row(label(say("Chart")), (self.edition, 1), label(say("Holds for")), self.period)
        camera = row((self.camera, 1), self.settings)
        shooting = card(
            camera, label(guide, "muted", wrap=True), (self.view, 1), self.advice, choices, self.action
        )
        self.setLayout(row((shooting, 1), (self.status, 1), gap=theme.GAP, margin=theme.GAP))

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():
            return
        self._resume()
        self._timer.start()
        self._background.run(self._history.all, self._show_history)
        self.action.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if event.spontaneous():  # minimised, she may be using the camera's own software
            return
        self._timer.stop()
        self._link.watch(self, False)
        self._withdraw()

    def obstacle_to_switching(self) -> Text | None:
        under_way = self._shot and (self._shot.done() or not self._listening)
        return text("The chart is being photographed.") if under_way else None

    def shut_down(self) -> None:
        self.hide()

    def _show_history(self, calibrations: list[Calibration]) -> None:
        self.status.show_history(calibrations)
        if calibrations:
            self.edition.setCurrentIndex(self.edition.findData(calibrations[-1].edition))
            self.period.setCurrentIndex(max(self.period.findData(calibrations[-1].valid_hours), 0))

    def _act(self) -> None:
        if not self._link.status.tethered:
            self._resume()
        elif self._held or self._shot:
            self._withdraw()
            self._resume()
        else:
            self._shot, self._listening = self._link.shoot(spare=True), False
            self._live.drop("frame")
            self.action.setText(self._say("Cancel"))
            self._tell(text("Keep the chart still until its photo appears…"), "info")

    def _withdraw(self) -> None:
        if self._shot:
            self._link.cancel(self._shot)
            self._shot = None

    def _resume(self) -> None:
        self._held, self._codes = False, []
        self._link.present("chart")
        self._link.watch(self, True)
        self.view.show_image(None)
        self.action.setText(self._say("Photograph the chart"))
        restyle(self.action, role="primary")
        self._tell(text("Hold up the chart."), "info")

    def _poll(self) -> None:
        status, frame = self._link.status, self._link.frame
        self.camera.setText(camera_name(self._instrument, self._say))
        self.status.follow_camera()
        self.action.setVisible(status.tethered or self._held)
        if self._shot and self._shot.done():
            shot, self._shot = self._shot, None
            self._receive(shot)
        if status.ready and not status.tethered and not self._shot:
            self._shot, self._listening = self._link.shoot(), True
        if self._held or (self._shot and status.tethered):
            return
        if status.trouble:
            self.view.show_image(None)
            self._tell(status.trouble, "danger")
        elif not status.tethered:
            ask = text("Photograph the chart with the camera's software. It appears here by itself.")
            self._tell(status.warning or ask, "warning" if status.warning else "info")
        elif frame is None and status.warning_beside_chart:
            self._tell(status.warning_beside_chart, "warning")
        elif frame and frame.number != self._frame_number and not self._live.busy:
            self._frame_number, turns = frame.number, self._instrument.choices.quarter_turns
            self._live.run(lambda: _look(frame.jpeg, turns), self._show_live, key="frame")

    def _show_live(self, seen: _Seen) -> None:
        self._show(seen)
        refusal = seen.inspection.refusal
        self._codes = [*self._codes[1 - _STEADY_FRAMES :], refusal.code if refusal else None]
        if len(set(self._codes)) > 1:
            return
        if refusal:
            self._tell(refusal.reason, "warning")
        else:
            self._tell(text("The chart is well placed. Keep it still, and photograph it."), "good")

    def _receive(self, shot: Future[Capture]) -> None:
        error = shot.exception()
        if error and self._listening:  # the folder is gone, or another camera was chosen: the status tells
            return
        self._held = True
        self._link.watch(self, False)
        self.action.setText(self._say("Calibrate again"))
        if error:
            self._fail(report_error(error))
            return
        edition, hours = self.edition.currentData(), self.period.currentData()

        def work() -> tuple[QImage, CalibrationResult, list[Calibration]]:
            photo, attempt = calibrate_station(shot.result(), self._instrument, self._history, edition, hours)
            return to_image(photo.rgb), attempt, self._history.all()

        self._background.run(work, lambda answer: self._conclude(*answer))

    def _conclude(self, image: QImage, attempt: CalibrationResult, calibrations: list[Calibration]) -> None:
        self._show(_Seen(image, attempt.inspection))
        self.status.show_history(calibrations)
        if refusal := attempt.inspection.refusal:
            self.status.show_refused(attempt.fitted)
            self._fail(text("Not calibrated. {reason}", reason=refusal.reason))
        elif calibration := attempt.calibration:
            self._tell(calibration.fitness, "good" if calibration.grades_colour else "warning")
            restyle(self.action, role="plain")
            self.changed.emit()

    def _show(self, seen: _Seen) -> None:
        path = QPainterPath()
        for corners in () if seen.inspection.outlines is None else seen.inspection.outlines.tolist():
            path.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            path.closeSubpath()
        self.view.show_image(seen.image)
        self.view.show_outlines([Outline(path, "white")])

    def _fail(self, message: Text) -> None:
        self._tell(message, "danger")

    def _tell(self, message: Text, tone: Tone) -> None:
        if (words := self._say(message)) != self.advice.text():
            self.advice.tell(words, tone)


def _look(jpeg: bytes, quarter_turns: int) -> _Seen:
    rgb = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    rgb = np.ascontiguousarray(np.rot90(rgb, quarter_turns))
    return _Seen(to_image(rgb), inspect_chart(find_chart(rgb, _LIVE_SIDES), rgb))
