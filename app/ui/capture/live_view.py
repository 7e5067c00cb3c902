"""The camera's picture on neutral grey, with a guide outline and a bar that fills until the shutter fires."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.records.entities import PhotoKind
from app.ui import theme
from app.ui.widgets import to_image
from models.subject import Pixels

_GOOD = "#5fe08a"


class LiveView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture: Pixels | None = None
        self.caption = ""  # shown while there is no picture
        self._image = QImage()
        self._guide: PhotoKind | None = None
        self._steadiness: float | None = None
        self.setMinimumSize(320, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_picture(self, rgb: Pixels | None, caption: str = "") -> None:
        if rgb is not self.picture or caption != self.caption:
            self.picture, self.caption = rgb, caption
            self._image = QImage() if rgb is None else to_image(rgb)
            self.update()

    def show_guide(self, view: PhotoKind | None, steadiness: float | None = None) -> None:
        """Dashed until the view is good, which a `steadiness` from 0 to 1 says."""
        if (view, steadiness) != (self._guide, self._steadiness):
            self._guide, self._steadiness = view, steadiness
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor(theme.PHOTO_GREY))
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if self._image.isNull():
            self._paint_caption(painter)
        else:
            place = QRectF(0, 0, 0, 0)
            place.setSize(QSizeF(self._image.size()).scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
            place.moveCenter(QRectF(self.rect()).center())
            painter.drawImage(place, self._image)
            if self._guide:
                self._paint_guide(painter, place, self._guide)
        painter.end()

    def _paint_caption(self, painter: QPainter) -> None:
        font = self.font()
        font.setPixelSize(26)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor("white"))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(self.rect().adjusted(24, 24, -24, -24), flags, self.caption)

    def _paint_guide(self, painter: QPainter, place: QRectF, view: PhotoKind) -> None:
        side = min(place.width(), place.height())
        to_place = QTransform().translate(place.center().x(), place.center().y()).scale(side, side)
        path = to_place.map(_outline(view))
        good = self._steadiness is not None
        painter.strokePath(path, QPen(QColor(0, 0, 0, 70), 5))
        style = Qt.PenStyle.SolidLine if good else Qt.PenStyle.DashLine
        painter.strokePath(path, QPen(QColor(_GOOD if good else "white"), 3 if good else 2, style))
        if self._steadiness:
            bar = QRectF(place.left(), place.bottom() - 8, place.width() * self._steadiness, 8)
            painter.fillRect(bar, QColor(_GOOD))


def _outline(view: PhotoKind) -> QPainterPath:
    """From the middle of the picture, in units of its shorter side."""
    path = QPainterPath()
    if view == "face":
        path.addEllipse(QRectF(-0.3, -0.41, 0.6, 0.84))
        return path
    if view == "veins":  # the open mouth, and the raised tongue in it
        path.addEllipse(QRectF(-0.26, -0.23, 0.52, 0.42))
        path.moveTo(-0.16, 0.09)
        path.cubicTo(-0.2, -0.26, 0.2, -0.26, 0.16, 0.09)
        return path
    path.moveTo(-0.23, -0.06)
    path.cubicTo(-0.22, -0.22, 0.22, -0.22, 0.23, -0.06)
    path.cubicTo(0.25, 0.2, 0.17, 0.37, 0, 0.37)
    path.cubicTo(-0.17, 0.37, -0.25, 0.2, -0.23, -0.06)
    return path
