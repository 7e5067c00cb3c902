"""A PDF's pages as images, for the screen and for Qt's printers. It never touches the disk."""

import threading
from collections.abc import Iterator

from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPixmap
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QLabel

from app.ui.widgets import to_image
from resources.language import UserError, text

PREVIEW_DPI = 110  # an A4 page is then 910 px wide, which fits beside the buttons at 1366
PRINT_DPI = 300  # 9-point Chinese is then crisp on paper, at 35 MB a page
_POINTS_PER_INCH = 72
_BAND_PX = 256
_PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents


def pages(pdf: bytes, dpi: float) -> Iterator[QImage]:
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(pdf) as document:
        maker = pypdfium2.PdfBitmap.new_foreign  # cleared by PDFium, so that Python is free meanwhile
        for page in document:
            yield to_image(
                page.render(dpi / _POINTS_PER_INCH, rev_byteorder=True, bitmap_maker=maker).to_numpy()
            )


def sheet(page: QImage, pixel_ratio: float) -> QLabel:
    """A page that was rendered at PREVIEW_DPI times this ratio."""
    pixmap = QPixmap.fromImage(page)
    pixmap.setDevicePixelRatio(pixel_ratio)
    return QLabel(pixmap=pixmap)


def a4_printer() -> QPrinter:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    printer.setPageMargins(QMarginsF())
    printer.setFullPage(True)  # the report has margins of its own
    printer.setDocName("Wangzhen")  # print queues are public, so never the patient's name
    return printer


def _draw_in_bands(painter: QPainter, place: QRectF, page: QImage) -> None:
    """Qt keeps Python to itself while it compresses an image: a whole page would stall the window."""
    scale = place.height() / page.height()
    for top in range(0, page.height(), _BAND_PX):
        rows = min(_BAND_PX + 16, page.height() - top)  # they overlap, so that no seam shows
        band = QRectF(place.left(), place.top() + top * scale, place.width(), rows * scale)
        painter.drawImage(band, page.copy(0, top, page.width(), rows))


def print_pdf(pdf: bytes, printer: QPrinter) -> None:
    refusal = UserError(text("The printer did not take the report. Check it, or choose another."))
    painter = QPainter()
    if not painter.begin(printer):
        raise refusal
    try:
        paper = QRectF(painter.viewport())
        for number, page in enumerate(pages(pdf, PRINT_DPI)):
            if number:
                printer.newPage()
            place = QRectF(paper)
            place.setSize(QSizeF(page.size()).scaled(paper.size(), Qt.AspectRatioMode.KeepAspectRatio))
            place.moveCenter(paper.center())
            _draw_in_bands(painter, place, page)
    finally:
        painter.end()
    if printer.printerState() == QPrinter.PrinterState.Error:
        raise refusal
