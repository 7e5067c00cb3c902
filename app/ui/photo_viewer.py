"""A photo on neutral grey, with zoom, pan and outlines. Places are fractions of the photo's sides."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.ui import theme
from models.subject import Square

WHOLE = Square(0, 0, 1, 1)
MAX_ZOOM = 16  # an 18 MP photo's tongue then shows its single pixels on a 600 px view
_STEP = 1.3


@dataclass(frozen=True)
class Outline:
    path: QPainterPath
    colour: str
    name: str = ""  # written beside it, so that colour is not all that tells two apart
    faint: bool = False
    bold: bool = False  # thick, edged in black, and named on its own colour

    @classmethod
    def around(
        cls, mask: NDArray[np.bool_], square: Square, colour: str, name: str = "", faint: bool = False
    ) -> "Outline":
        """The edge of a mask that covers this square of the photo."""
        path = QPainterPath()
        for contour in cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            points = cv2.approxPolyDP(contour, 0.8, closed=True)[:, 0] + 0.5
            places = points / mask.shape[::-1] * (square.width, square.height) + (square.left, square.top)
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in places]))
            path.closeSubpath()
        return cls(path, colour, name, faint)


class PhotoViewer(QWidget):
    """The wheel or + and - zoom, dragging or the arrows pan, and a double click or 0 fits again."""

    detail_wanted = Signal()  # zoomed past the image's own pixels; answer with `sharpen`

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.placeholder = placeholder
        self.outlines: Sequence[Outline] = ()
        self._image = self._sharp = QImage()
        self._frame = WHOLE
        self._zoom, self._centre = 1.0, QPointF(0.5, 0.5)
        self._asked = False
        self._grip: QPointF | None = None
        self.setMinimumSize(120, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def image(self) -> QImage:
        """What is painted at the present zoom."""
        enlarged = self._place().width() * self.devicePixelRatioF() > self._image.width()
        return self._sharp if enlarged and not self._sharp.isNull() else self._image

    def show_image(self, image: QImage | None, frame: Square = WHOLE) -> None:
        """Fit this part of the image. The zoom is kept while the frame stays the same."""
        self._image, self._sharp, self._asked = image or QImage(), QImage(), False
        if frame != self._frame or image is None:
            self._frame = frame
            self.fit()
        self._moved()

    def sharpen(self, image: QImage) -> None:
        self._sharp = image
        self.update()

    def show_outlines(self, outlines: Sequence[Outline]) -> None:
        self.outlines = outlines
        self.update()

    def fit(self) -> None:
        frame = self._frame
        self._zoom, self._centre = 1.0, QPointF(frame.left + frame.width / 2, frame.top + frame.height / 2)
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if self._image.isNull():
            return
        least = min(self._frame.width, self._frame.height, 1.0)  # out to the whole photo
        zoom = min(max(self._zoom * factor, least), MAX_ZOOM)
        offset = QPointF() if about is None else about - QRectF(self.rect()).center()
        self._pan(offset * (1 - self._zoom / zoom))
        self._zoom = zoom
        self._moved()

    def _pan(self, by_px: QPointF) -> None:
        place = self._place()
        if not place.isEmpty():
            x, y = self._centre.x() + by_px.x() / place.width(), self._centre.y() + by_px.y() / place.height()
            self._centre = QPointF(min(max(x, 0), 1), min(max(y, 0), 1))
            self.update()

    def _moved(self) -> None:
        if self._zoom > 1 and not self._asked and not self._image.isNull():
            self._asked = True
            self.detail_wanted.emit()
        self.update()

    def _place(self) -> QRectF:
        """Where the whole photo lies, in the widget's pixels."""
        width, height = self._image.width(), self._image.height()
        if not width:
            return QRectF()
        fit = min(self.width() / (self._frame.width * width), self.height() / (self._frame.height * height))
        across, down = width * fit * self._zoom, height * fit * self._zoom
        left, top = self.width() / 2 - self._centre.x() * across, self.height() / 2 - self._centre.y() * down
        return QRectF(left, top, across, down)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.PHOTO_GREY))
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform)
            if self._image.isNull():
                painter.setPen(Qt.GlobalColor.white)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(12, 12, -12, -12), flags, self.placeholder)
            else:
                painter.drawImage(self._place(), self.image)
                self._paint_outlines(painter)
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme.INK), 2))
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))

    def _paint_outlines(self, painter: QPainter) -> None:
        place = self._place()
        to_widget = QTransform(place.width(), 0, 0, place.height(), place.left(), place.top())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        drawn = [(outline, to_widget.map(outline.path)) for outline in self.outlines]
        for outline, path in drawn:
            painter.setOpacity(0.55 if outline.faint else 1)
            if outline.bold:
                painter.strokePath(path, QPen(QColor("black"), 5.5))
            width = 3 if outline.bold else 1 if outline.faint else 1.6
            painter.strokePath(path, QPen(QColor(outline.colour), width))
        painter.setOpacity(1)
        taken: list[QRectF] = []
        for outline, path in drawn:
            if outline.name and not path.isEmpty():
                taken.append(self._paint_name(painter, outline, path, taken))

    def _paint_name(
        self, painter: QPainter, outline: Outline, path: QPainterPath, taken: list[QRectF]
    ) -> QRectF:
        """A faint outline is an area, named in its middle; any other is a sign, named above it."""
        largest = max(path.toSubpathPolygons(), key=QPolygonF.size, default=QPolygonF()).boundingRect()
        box = QRectF(painter.fontMetrics().boundingRect(outline.name)).adjusted(-5, -1, 5, 1)
        above = QPointF(largest.center().x(), largest.top() - box.height() / 2 - 2)
        box.moveCenter(largest.center() if outline.faint else above)
        while any(box.intersects(other) for other in taken):
            box.translate(0, -4)
        painter.fillRect(box, QColor(outline.colour) if outline.bold else QColor(0, 0, 0, 150))
        painter.setPen(QColor("black" if outline.bold else outline.colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, outline.name)
        return box

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._pan(self._grip - event.position())
            self._grip = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._zoom == 1:
            self.zoom_by(3, event.position())
        else:
            self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, key = Qt.Key, Qt.Key(event.key())
        pans = {keys.Key_Left: (-1, 0), keys.Key_Right: (1, 0), keys.Key_Up: (0, -1), keys.Key_Down: (0, 1)}
        if key in pans:
            self._pan(QPointF(*pans[key]) * 60)
        elif key in (keys.Key_Plus, keys.Key_Equal, keys.Key_Minus):
            self.zoom_by(1 / _STEP if key == keys.Key_Minus else _STEP)
        elif key == keys.Key_0:
            self.fit()
        else:
            super().keyPressEvent(event)
