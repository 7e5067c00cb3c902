"""One page of the manual, set in type."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QTextBrowser

from app.ui import theme

PICTURE_WIDTH = 720  # px, which the window has room for as it opens
_STYLE = f"""
p, li, td, th {{ font-size: 15px; }}
p, li {{ line-height: 135%; }}
p {{ margin: 6px 0 10px 0; }}
p.picture {{ line-height: 100%; }}
li {{ margin-bottom: 6px; }}
h1, h2, h3 {{ font-weight: bold; }}
h1 {{ margin: 0 0 12px 0; }}
h2 {{ margin: 26px 0 8px 0; color: {theme.ACCENT}; }}
h3 {{ margin: 18px 0 6px 0; }}
a {{ color: {theme.ACCENT}; }}
img {{ max-width: 100%; }}
table {{ border-collapse: collapse; margin: 6px 0 14px 0; }}
th, td {{ border: 1px solid {theme.LINE}; font-size: 14px; }}
th {{ background: {theme.ACCENT_WASH}; text-align: left; }}
td.code {{ background: {theme.PAGE}; }}
code, pre {{ font-family: Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace; font-size: 13px; }}
pre {{ white-space: pre-wrap; margin: 0; }}
"""


class Reader(QTextBrowser):
    """It opens nothing by itself: a click is only announced, and the pictures are handed to it."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._pictures: dict[str, QImage] = {}
        self.document().setDefaultStyleSheet(_STYLE)
        self.document().setDocumentMargin(24)
        self.document().setIndentWidth(28)

    def show_page(self, html: str, pictures: dict[str, QImage]) -> None:
        self._pictures = pictures
        self.document().clear()  # or it would remember the last page's pictures by their names
        self.setHtml(html)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        return self._pictures.get(QUrl(name).toString(), QImage())

    def scroll_to_heading(self, anchor: str) -> None:
        self.scrollToAnchor(anchor)
        if (bar := self.verticalScrollBar()).value() < bar.maximum():
            bar.setValue(bar.value() - theme.GAP)

    def scroll_to(self, px: int) -> None:
        self.document().size()  # completes the layout, which is otherwise done bit by bit
        self.verticalScrollBar().setValue(px)


def read_picture(file: Path, pixel_ratio: float) -> QImage:
    """Safe on any thread. It is scaled here, as the text engine would do so without smoothing."""
    picture = QImage(file)
    if not picture.isNull():
        width = round(min(picture.width(), PICTURE_WIDTH) * pixel_ratio)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(pixel_ratio)
    return picture
