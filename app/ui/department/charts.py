"""A breakdown as bars beside its numbers, or as columns over time."""

from math import ceil

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from app.department.breakdowns import Breakdown
from app.ui import theme
from app.ui.records.listing import Listing

_COLOURS = QColor(theme.ACCENT), QColor("#a9c9c5")  # far enough apart in lightness for any eye
_CENTRED = Qt.AlignmentFlag.AlignCenter
_LINE = 22  # px, for a line of text


class Bars(Listing):
    """Its second column is the bar, with one stretch for each series."""

    def __init__(self) -> None:
        super().__init__("", {"": 190})
        self.setProperty("role", "dense")
        self.setSelectionMode(Listing.SelectionMode.NoSelection)
        self.setItemDelegateForColumn(1, _BarPainter(self))
        self.header().setStretchLastSection(False)
        self.longest = 1

    def draw(self, breakdown: Breakdown) -> None:
        def cells(line: tuple[str, tuple[int, ...]]) -> list[str]:
            name, counts = line
            shares = [f"  ({it:.1%})" if it else "" for it in breakdown.shares(counts)] or [""] * len(counts)
            return [name, "", *(f"{count:,}{share}" for count, share in zip(counts, shares, strict=True))]

        names, *series = breakdown.columns
        self.setAccessibleName(breakdown.title)
        self.longest = max((sum(counts) for _, counts in breakdown.rows), default=0) or 1
        self.setColumnCount(2 + len(series))
        self.setHeaderLabels([names, "", *series])
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        for column, (title, colour) in enumerate(zip(series, _COLOURS, strict=False), 2):
            (swatch := QPixmap(12, 12)).fill(colour)
            self.headerItem().setIcon(column, QIcon(swatch))
            self.setColumnWidth(column, max(140, self.fontMetrics().horizontalAdvance(title) + 50))
        self.fill(breakdown.rows, cells)
        self.scrollToTop()


class _BarPainter(QStyledItemDelegate):
    def __init__(self, bars: Bars) -> None:
        super().__init__(bars)
        self._bars = bars

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        room = QRectF(option.rect).adjusted(0, 6, -16, -6)  # type: ignore[attr-defined]
        left = room.left()
        for count, colour in zip(self._bars.things[index.row()][1], _COLOURS, strict=False):
            width = room.width() * count / self._bars.longest
            painter.fillRect(QRectF(left, room.top(), width, room.height()), colour)
            left += width


class Columns(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.breakdown: Breakdown | None = None
        self.setMinimumHeight(160)

    def draw(self, breakdown: Breakdown) -> None:
        self.breakdown = breakdown
        self.setAccessibleName(breakdown.title)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.breakdown and self.breakdown.rows:
            with QPainter(self) as painter:
                font = painter.font()
                font.setPixelSize(12)
                painter.setFont(font)
                plot = QRectF(self.rect()).adjusted(52, 2 * _LINE, -36, -_LINE)
                top = self._scale(painter, plot, max(max(counts) for _, counts in self.breakdown.rows))
                self._legend(painter, plot, self.breakdown.columns[1:])
                self._columns(painter, plot, top, self.breakdown.rows)

    def _scale(self, painter: QPainter, plot: QRectF, most: int) -> int:
        """Draws it in round steps, and returns its top."""
        step = next(
            it for power in range(9) for it in (10**power, 2 * 10**power, 5 * 10**power) if 5 * it >= most
        )
        top = step * ceil(most / step)
        for value in range(0, top + 1, step):
            y = plot.bottom() - plot.height() * value / top
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), QColor(theme.LINE))
            painter.setPen(theme.MUTED)
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(0, y - _LINE / 2, plot.left() - 6, _LINE), right, f"{value:,}")
        return top

    def _legend(self, painter: QPainter, plot: QRectF, series: tuple[str, ...]) -> None:
        left = plot.left()
        for name, colour in zip(series, _COLOURS, strict=True):
            painter.fillRect(QRectF(left, 5, 12, 12), colour)
            painter.drawText(QRectF(left + 18, 0, plot.width(), _LINE), Qt.AlignmentFlag.AlignVCenter, name)
            left += painter.fontMetrics().horizontalAdvance(name) + 42

    def _columns(
        self, painter: QPainter, plot: QRectF, top: int, rows: list[tuple[str, tuple[int, ...]]]
    ) -> None:
        slot, measure = plot.width() / len(rows), painter.fontMetrics().horizontalAdvance
        width, name_width = min(0.4 * slot, 44), measure(rows[0][0]) + 16
        for place, (name, counts) in enumerate(rows):
            middle = plot.left() + (place + 0.5) * slot
            if place % ceil(name_width / slot) == 0:
                painter.drawText(
                    QRectF(middle - name_width / 2, plot.bottom(), name_width, _LINE), _CENTRED, name
                )
            for left, count, colour in zip((middle - width, middle), counts, _COLOURS, strict=True):
                y = plot.bottom() - plot.height() * count / top
                painter.fillRect(QRectF(left, y, width, plot.bottom() - y), colour)
                if count and measure(str(top)) <= width:
                    painter.drawText(QRectF(left - 8, y - _LINE + 2, width + 16, _LINE), _CENTRED, str(count))
