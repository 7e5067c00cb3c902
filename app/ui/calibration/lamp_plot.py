"""The calibrations over time, so that an ageing lamp shows."""

from datetime import date

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.ui import theme
from app.ui.decision_plot import still_plot
from app.ui.widgets import ChoiceButtons, column
from devices.calibration.calibration import GRADING_LIMIT_00
from devices.calibration.history import LAMP_TOLERANCE_PERCENT, LampLevel
from resources.language import Language

_DAY_S = 86400
# By attribute of a reading: the limits to draw, and the least range to show, so that noise looks like noise.
_SCALES = {
    "brightness_percent": ((100 - LAMP_TOLERANCE_PERCENT, 100 + LAMP_TOLERANCE_PERCENT), (85, 115)),
    "yellowness": ((), (-5, 5)),
    "leave_one_out_00": ((GRADING_LIMIT_00,), (0, GRADING_LIMIT_00 + 1)),
}


class LampPlot(QWidget):
    def __init__(self, say: Language) -> None:
        super().__init__()
        self._readings: list[LampLevel] = []
        names = (say("Lamp brightness, %"), say("Lamp yellowness, b*"), say("Colour error, ΔE00"))
        self.choice = ChoiceButtons(
            dict(zip(_SCALES, names, strict=True)), "brightness_percent", optional=False
        )
        self.choice.chosen.connect(lambda _: self._draw())
        self.plot = pyqtgraph.PlotWidget(enableMenu=False)
        still_plot(self.plot)
        self.plot.setFixedHeight(104)
        self.setLayout(column(self.choice, self.plot))

    def show_readings(self, readings: list[LampLevel]) -> None:
        self._readings = readings
        self._draw()

    def _draw(self) -> None:
        self.plot.clear()
        self.plot.showAxis("bottom", bool(self._readings))
        limits, least = _SCALES[self.choice.value()]
        times = [reading.made_at.timestamp() for reading in self._readings]
        values = [getattr(reading, self.choice.value()) for reading in self._readings]
        for limit in limits:
            self.plot.addLine(y=limit, pen=pyqtgraph.mkPen(theme.WARNING, style=Qt.PenStyle.DashLine))
        self.plot.setYRange(min(*least, *values), max(*least, *values))
        if times:
            dots = {"symbol": "o", "symbolSize": 6, "symbolBrush": theme.ACCENT, "symbolPen": None}
            self.plot.plot(times, values, pen=theme.ACCENT, **dots)
            first, last = min(*times, max(times) - 8 * _DAY_S), max(times)
            self.plot.setXRange(first, last, padding=0.1)
            ticks = [(at, str(date.fromtimestamp(at))) for at in np.linspace(first, last, 5)]
            self.plot.getAxis("bottom").setTicks([ticks])
