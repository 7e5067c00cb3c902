"""The second half of the report: each risk, with what it rests on."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from app.report import Report
from app.report.figures import DecisionFigure, PhotoFigure
from app.report.page import MUTED, WIDTH, PdfBuilder
from app.screening.presentation import headline, heated, risk_lines
from models.risk.result import Risk
from resources.language import text

_TEXT_SHARE = 0.46
_MOST_BARS = 5


def risks(report: Report, pdf: PdfBuilder) -> Iterator[Flowable]:
    results = report.screening.risks.values()
    plotted = any(risk.explanation for risk in results)
    key = text("Read each plot upwards: every input moves the risk by the percentage points at its right.")
    yield pdf.heading(text("Screening"), key if plotted else None)
    for risk in sorted(results, key=lambda risk: (risk.explanation is None, risk.status == "no_model")):
        title = [
            pdf.paragraph(risk.name, 9, MUTED),
            pdf.paragraph(headline(risk), 13 if risk.explanation else 10, after=2),
        ]
        lines = [pdf.paragraph(line, 8, MUTED, after=1.5) for line in risk_lines(risk)]
        if risk.explanation:
            plot = DecisionFigure(risk.explanation, WIDTH * (1 - _TEXT_SHARE), pdf)
            cells = [[*title, *lines], [plot, *_attributions(risk, report, pdf)]]
            yield pdf.table([cells], (_TEXT_SHARE, 1 - _TEXT_SHARE), ruled=True, padding=5)
        else:
            yield pdf.table([[title, lines]], (0.27, 0.73), ruled=True, padding=3, valign="MIDDLE")


def _attributions(risk: Risk, report: Report, pdf: PdfBuilder) -> list[Flowable]:
    """What the method itself attended to, where it used the photos."""
    captions = []
    for weights in risk.weights:
        largest = sorted(weights.bars, key=lambda bar: -bar[1])[:_MOST_BARS]
        bars = [text("{name} {chance}", name=name, chance=f"{weight:.2f}") for name, weight in largest]
        captions.append(pdf.paragraph(text("{name}: {value}", name=weights.title, value=bars), 7, MUTED))
    side, pictures = 44 * pdf.scale**2, []
    for heat in risk.heat_maps:
        if (examined := report.examinations.get(heat.view)) and examined.subject:
            pictures.append(PhotoFigure(heated(examined.subject.rgb, heat.grid), side))
            captions.append(
                pdf.paragraph(text("{title}: the bright part of the picture.", title=heat.title), 7, MUTED)
            )
    if not pictures:
        return captions
    width = WIDTH * (1 - _TEXT_SHARE)
    shares = [(side + 6) / width] * len(pictures)
    return [pdf.table([[*pictures, captions]], [*shares, 1 - sum(shares)], width=width, valign="MIDDLE")]
