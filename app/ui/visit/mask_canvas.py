"""The photo with a mask over it, which the mouse paints on or prompts SAM about."""

from dataclasses import replace
from typing import Literal, TypeAlias

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen

from app.ui.photo_viewer import WHOLE, Outline, PhotoViewer
from models.segmentation.draft import MaskDraft
from models.segmentation.sam_prompt import Place, Prompt

Tool: TypeAlias = Literal["brush", "eraser", "point", "box"]

# By label. None is a hue of the tongue or of skin, and the first is the tongue's.
COLOURS = ("#000000", "#28e6ff", "#ffe93c", "#63ff5a", "#6f8cff", "#ffffff", "#d65cff", "#00b39a")
_TINT_ALPHA = 40  # of 255: the edge beneath stays visible
_LEAST_BOX_PX = 8  # a smaller drag was a slip of the hand


class MaskCanvas(PhotoViewer):
    """The right button does the opposite of the left, and the middle one moves the photo."""

    painted = Signal()
    prompted = Signal(object)  # a Prompt

    def __init__(self, draft: MaskDraft) -> None:
        super().__init__()
        self._draft = draft
        self.tool: Tool = "brush"
        self.label, self.brush_px = 1, 24
        self.asked: Prompt | None = None  # sent to SAM, and not yet answered
        self._pointer: QPointF | None = None
        self._pressed: QPointF | None = None
        self._ink = 0
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.redraw()

    def redraw(self) -> None:
        labels = self._draft.labels
        rows, columns = labels.shape
        self._tint = QImage(
            labels.data, columns, rows, labels.strides[0], QImage.Format.Format_Indexed8
        ).copy()
        self._tint.setColorTable([0, *(_TINT_ALPHA << 24 | int(colour[1:], 16) for colour in COLOURS[1:])])
        self.show_outlines([Outline.around(labels > 0, WHOLE, COLOURS[1])])

    def on_widget(self, place: Place) -> QPointF:
        photo = self._place()
        return photo.topLeft() + QPointF(place[0] * photo.width(), place[1] * photo.height())

    def _on_photo(self, point: QPointF) -> Place:
        photo = self._place()
        return (point.x() - photo.left()) / photo.width(), (point.y() - photo.top()) / photo.height()

    def _within_photo(self, point: QPointF) -> Place:
        x, y = self._on_photo(point)
        return min(max(x, 0), 1), min(max(y, 0), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, opposite = event.position(), event.button() == Qt.MouseButton.RightButton
        if event.button() == Qt.MouseButton.MiddleButton:
            super().mousePressEvent(event)
        elif self.tool == "point":
            self._add_point(self._within_photo(point), opposite)
        else:
            self._pressed = self._pointer = point
            if self.tool != "box":
                self._ink = 0 if (self.tool == "eraser") != opposite else self.label
                self._draft.begin_stroke()
                self._stroke(point)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.MiddleButton:
            super().mouseMoveEvent(event)
        elif self._pressed is not None and self.tool != "box":
            self._stroke(event.position())
        self._pointer = event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        start, end, self._pressed = self._pressed, event.position(), None
        if self.tool == "box" and start is not None:
            if min(abs(end.x() - start.x()), abs(end.y() - start.y())) >= _LEAST_BOX_PX:
                self.prompted.emit(Prompt((self._within_photo(start), self._within_photo(end))))
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def _stroke(self, to: QPointF) -> None:
        start = self._on_photo(to if self._pointer is None else self._pointer)
        self._draft.paint(start, self._on_photo(to), self.brush_px / self._place().width(), self._ink)
        self.painted.emit()

    def _add_point(self, place: Place, outside: bool) -> None:
        prompt = self.asked or self._draft.prompt
        if outside:
            self.prompted.emit(replace(prompt, outside=(*prompt.outside, place)))
        else:
            self.prompted.emit(replace(prompt, inside=(*prompt.inside, place)))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.drawImage(self._place(), self._tint)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width in (("black", 3), ("white", 1.4)):  # seen on any ground
                painter.setPen(QPen(QColor(colour), width))
                self._paint_prompt(painter, self.asked or self._draft.prompt)
                self._paint_pointer(painter)

    def _paint_prompt(self, painter: QPainter, prompt: Prompt) -> None:
        if prompt.box:
            painter.drawRect(QRectF(*map(self.on_widget, prompt.box)))
        for place in (*prompt.inside, *prompt.outside):
            centre = self.on_widget(place)
            painter.drawEllipse(centre, 9, 9)
            for arm in (QPointF(5, 0), QPointF(0, 5))[: 1 + (place in prompt.inside)]:  # a plus or a minus
                painter.drawLine(centre - arm, centre + arm)

    def _paint_pointer(self, painter: QPainter) -> None:
        if self._pointer is not None and self.tool in ("brush", "eraser"):
            painter.drawEllipse(self._pointer, self.brush_px / 2, self.brush_px / 2)
        elif self._pointer is not None and self._pressed is not None:
            painter.drawRect(QRectF(self._pressed, self._pointer))
