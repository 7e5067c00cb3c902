"""The calibration in force: whether it holds, each patch, and the lamp's history."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from app.ui import theme
from app.ui.calibration.lamp_plot import LampPlot
from app.ui.calibration.patches import PatchGrid
from app.ui.widgets import Banner, badge, card, column, label, row, set_status
from devices.calibration import Calibration
from devices.calibration.history import lamp_levels, lamp_warning
from resources.language import Language, Text


class CalibrationStatus(QWidget):
    def __init__(self, objection: Callable[[Calibration], Text | None], say: Language) -> None:
        super().__init__()
        self._objection, self._say = objection, say
        self._latest: Calibration | None = None
        self._objected: Text | None = None
        self.state, self.until = badge(""), label(role="muted")
        self.summary = label(role="small", wrap=True)
        self.patches, self.lamp, self.lamp_warning = PatchGrid(say), LampPlot(say), Banner()
        self._key = label(say("In each patch, from the left: as photographed, corrected, true."), "small")
        in_force = card(row(self.state, self.until, None), self.summary, (self.patches, 1), self._key, gap=6)
        self.setLayout(column((in_force, 1), card(self.lamp_warning, self.lamp), gap=theme.GAP))
        self.show_history([])

    def show_history(self, calibrations: list[Calibration]) -> None:
        self._latest = calibrations[-1] if calibrations else None
        self._show_latest()
        readings = lamp_levels(calibrations)
        self.lamp.show_readings(readings)
        warning = lamp_warning(readings)
        self.lamp_warning.tell(self._say(warning) if warning else "", "warning")

    def follow_camera(self) -> None:
        """A camera that is changed or plugged in again can end the calibration at any moment."""
        if self._latest and self._objection(self._latest) != self._objected:
            self._show_latest()

    def _show_latest(self) -> None:
        say, latest = self._say, self._latest
        self._objected = self._objection(latest) if latest else None
        if latest is None or self._objected:
            words, tone = say("Not calibrated"), "warning"
        elif latest.expiry():
            words, tone = say("Calibration expired"), "warning"
        elif latest.grades_colour:
            words, tone = say("Calibrated"), "good"
        else:
            words, tone = say("Too loose to use"), "warning"
        set_status(self.state, words, tone)
        self.until.setText(say(latest.period) if latest and not self._objected else "")
        self.summary.setText(say(self._objected or latest.summary) if latest else "")
        self._show_patches(latest)

    def show_refused(self, fitted: Calibration | None) -> None:
        """A fit that broke the limit shows which patches did."""
        if fitted:
            self.summary.setText(
                self._say("Below is the chart that was refused; ! marks a patch over the limit.")
            )
            self._show_patches(fitted)

    def _show_patches(self, calibration: Calibration | None) -> None:
        self.patches.show_calibration(calibration)
        self._key.setVisible(calibration is not None)
