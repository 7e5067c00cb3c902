"""Small vector charts. Lines differ by dash and points by shape, so they read in black and white."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from reportlab.platypus import Flowable

from app.report.page import ACCENT, INK, MUTED, RULE, TINT, draw_text

_LINES = {  # colour, width, dash
    "main": (ACCENT, 1.4, ()),
    "second": (INK, 0.9, (3, 2)),
    "guide": (MUTED, 0.5, (1, 2)),
    "faint": (RULE, 0.3, ()),
}
_MARKS = "●○▲△■□◆◇"
_LABEL_SIZE = 6.5  # points


@dataclass(frozen=True)
class Series:
    points: Sequence[tuple[float, float]]
    style: Literal["main", "second", "guide", "faint"] | int  # a number picks a shape, and draws no line
    name: str = ""


def ticks_for(low: float, high: float) -> list[float]:
    """About five round numbers that span the range."""
    span = high - low or abs(high) or 1.0
    power = 10 ** np.floor(np.log10(span / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / 5.001)
    first = int(np.floor(low / step + 1e-9))
    return [float(n * step) for n in range(first, max(int(np.ceil(high / step - 1e-9)), first + 1) + 1)]


class Chart(Flowable):
    def __init__(
        self,
        title: str,
        axes: tuple[str, str],
        series: Sequence[Series],
        width: float,
        y_range: tuple[float, float] | None = None,
    ) -> None:
        super().__init__()
        self._title, self._axes, self._series = title, axes, series
        self._named = [each for each in series if each.name]
        points = np.array([point for each in series for point in each.points], float)
        self._xs = ticks_for(points[:, 0].min(), points[:, 0].max())
        self._ys = ticks_for(*(y_range or (points[:, 1].min(), points[:, 1].max())))
        bottom = 24 + 9 * ((len(self._named) + 1) // 2)
        self._box = (30, bottom, width - 8, bottom + min(width * 0.66, 150))
        self.width, self.height = width, self._box[3] + 18

    def draw(self) -> None:
        canvas, (left, bottom, right, top) = self.canv, self._box
        self._frame()
        canvas.saveState()
        inside = canvas.beginPath()
        inside.rect(left - 2, bottom - 1, right - left + 4, top - bottom + 3)
        canvas.clipPath(inside, stroke=0)
        for each in reversed(self._series):  # the first lies on top
            xs, ys = np.array(each.points, float).reshape(-1, 2).T
            xs = left + (xs - self._xs[0]) / np.ptp(self._xs) * (right - left)
            ys = bottom + (ys - self._ys[0]) / np.ptp(self._ys) * (top - bottom)
            self._plot(each, list(zip(xs.tolist(), ys.tolist(), strict=True)))
        canvas.restoreState()
        for number, each in enumerate(self._named):
            x, y = 4 + number % 2 * self.width / 2, bottom - 28 - number // 2 * 9
            self._plot(
                each, [(x + 6, y + 2)] if isinstance(each.style, int) else [(x, y + 2), (x + 12, y + 2)]
            )
            canvas.setFillColor(INK)
            draw_text(canvas, x + 15, y, each.name, _LABEL_SIZE, limit=self.width / 2 - 18)

    def _frame(self) -> None:
        canvas, (left, bottom, right, top) = self.canv, self._box
        canvas.setFillColor(INK)
        draw_text(canvas, (left + right) / 2, top + 6, self._title, 8, anchor=0.5, limit=right - left + 14)
        canvas.setFillColor(MUTED)
        canvas.setStrokeColor(TINT)
        canvas.setLineWidth(0.5)
        for tick, x in zip(self._xs, np.linspace(left, right, len(self._xs)).tolist(), strict=True):
            canvas.line(x, bottom, x, top)
            draw_text(canvas, x, bottom - 8, f"{tick:g}", _LABEL_SIZE, anchor=0.5)
        for tick, y in zip(self._ys, np.linspace(bottom, top, len(self._ys)).tolist(), strict=True):
            canvas.line(left, y, right, y)
            draw_text(canvas, left - 3, y - 2, f"{tick:g}", _LABEL_SIZE, anchor=1)
        canvas.setStrokeColor(RULE)
        canvas.rect(left, bottom, right - left, top - bottom)
        draw_text(canvas, (left + right) / 2, bottom - 17, self._axes[0], _LABEL_SIZE, anchor=0.5)
        canvas.saveState()
        canvas.rotate(90)
        draw_text(canvas, (bottom + top) / 2, -7, self._axes[1], _LABEL_SIZE, anchor=0.5, limit=top - bottom)
        canvas.restoreState()

    def _plot(self, series: Series, points: list[tuple[float, float]]) -> None:
        canvas = self.canv
        if isinstance(series.style, int):
            canvas.setFillColor(INK if series.style % 2 else ACCENT)
            for x, y in points:
                draw_text(canvas, x, y - 1.6, _MARKS[series.style % len(_MARKS)], 4.5, anchor=0.5)
            return
        colour, width, dash = _LINES[series.style]
        canvas.setStrokeColor(colour)
        canvas.setLineWidth(width)
        canvas.setDash(list(dash))
        path = canvas.beginPath()
        path.moveTo(*points[0])
        for point in points[1:]:
            path.lineTo(*point)
        canvas.drawPath(path)


class Bars(Flowable):
    """Named amounts of zero or more, from the top down."""

    _ROW = 11.5

    def __init__(self, title: str, bars: Sequence[tuple[str, float]], width: float) -> None:
        super().__init__()
        self._title, self._bars = title, bars
        self.width, self.height = width, 18 + len(bars) * self._ROW

    def draw(self) -> None:
        canvas, left = self.canv, self.width * 0.48
        longest = max(amount for _, amount in self._bars) or 1.0
        canvas.setFillColor(INK)
        draw_text(canvas, self.width / 2, self.height - 12, self._title, 8, anchor=0.5, limit=self.width)
        for number, (name, amount) in enumerate(self._bars, 1):
            y, length = self.height - 17 - number * self._ROW, amount / longest * (self.width - left - 30)
            canvas.setFillColor(INK)
            draw_text(canvas, left - 4, y + 1, name, 7, anchor=1, limit=left - 4)
            draw_text(canvas, left + length + 3, y + 1, f"{amount:.3f}", _LABEL_SIZE)
            canvas.setFillColor(ACCENT)
            canvas.rect(left, y, length, 7, stroke=0, fill=1)
