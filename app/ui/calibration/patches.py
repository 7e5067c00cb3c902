"""Each patch of the chart before and after correction, beside its true colour."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from app.ui import theme
from app.ui.widgets import tooltip
from devices.calibration import Calibration
from devices.calibration.chart import COLUMNS, PATCH_LIMIT_AB, PATCH_NAMES, ROWS, reference_lab
from resources.colour import D50, from_lab, to_bytes
from resources.language import Language


class PatchGrid(QWidget):
    def __init__(self, say: Language) -> None:
        super().__init__()
        self._say = say
        self.calibration: Calibration | None = None
        self.setMinimumSize(COLUMNS * 76, ROWS * 40)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_calibration(self, calibration: Calibration | None) -> None:
        self.calibration = calibration
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            edition = self.calibration.edition if self.calibration else "after-2014"
            for index, true in enumerate(to_bytes(from_lab(reference_lab(edition), D50)).tolist()):
                self._paint_patch(painter, index, true)

    def _paint_patch(self, painter: QPainter, index: int, true: list[int]) -> None:
        cell = self._cell(index).adjusted(3, 1, -3, -1)
        swatch = cell.adjusted(0, 0, 0, -painter.fontMetrics().height())
        painter.fillRect(swatch, QColor(*true))
        if self.calibration:
            patch = self.calibration.patches[index]
            third = QRectF(swatch.left(), swatch.top(), swatch.width() / 3, swatch.height())
            for place, colour in enumerate((patch.photographed, patch.corrected)):
                painter.fillRect(third.translated(place * third.width(), 0), QColor(*map(round, colour)))
            beyond = patch.after_ab > PATCH_LIMIT_AB
            painter.setPen(QColor(theme.DANGER if beyond else theme.MUTED))
            figures = f"{patch.before_00:.1f} → {patch.after_00:.1f}" + " !" * beyond
            painter.drawText(cell, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, figures)
        painter.setPen(QColor(theme.LINE))
        painter.drawRect(swatch)

    def _cell(self, index: int) -> QRectF:
        width, height = self.width() / COLUMNS, self.height() / ROWS
        return QRectF(index % COLUMNS * width, index // COLUMNS * height, width, height)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            names = (
                name for index, name in enumerate(PATCH_NAMES) if self._cell(index).contains(event.pos())
            )
            QToolTip.showText(event.globalPos(), tooltip(self._say(next(names, ""))), self)
            return True
        return super().event(event)
