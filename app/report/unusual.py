"""The unusual tongue on the report. The physician's answer decides how much is made of it."""

from collections.abc import Iterator

from reportlab.platypus import Flowable, Spacer

from app.report import Report
from app.report.figures import PhotoFigure
from app.report.page import ALL_CELLS, INK, MUTED, WIDTH, PdfBuilder
from app.screening.unusual import FOR_THE_PATIENT

_SIDE = 170  # points, or 6 cm: enough for whoever the patient is referred to


def unusual_tongue(report: Report, pdf: PdfBuilder) -> Iterator[Flowable]:
    if report.unusual is None:
        return
    words = FOR_THE_PATIENT[report.review.look]
    if report.review.look == "no_concern":
        yield pdf.paragraph(words, 8.5, MUTED)
        return
    rgb, place = report.unusual
    side = _SIDE * pdf.scale
    share = (side + 14) / WIDTH
    cells = [PhotoFigure(rgb, side, [("", place)]), pdf.paragraph(words, 10.5)]
    frame = ("BOX", *ALL_CELLS, 1, INK), ("LEFTPADDING", *ALL_CELLS, 6), ("RIGHTPADDING", *ALL_CELLS, 8)
    yield pdf.table([cells], (share, 1 - share), *frame, padding=6, valign="MIDDLE")
    yield Spacer(0, 5)
