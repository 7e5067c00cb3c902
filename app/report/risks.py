"""The second half of the report: each risk, with what it rests on."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from app.report import Report
from app.report.figures import DecisionFigure, PhotoFigure
from app.report.page import MUTED, WIDTH, Pen
from app.screening.presentation import headline, heated, risk_lines
from models.risk.result import Risk
from resources.language import text

_WORDS_SHARE = 0.46
_MOST_BARS = 5


def risks(report: Report, pen: Pen) -> Iterator[Flowable]:
    every = report.screening.risks.values()
    plotted = any(risk.explanation for risk in every)
    key = text("Read each plot upwards: every input moves the risk by the percentage points at its right.")
    yield pen.heading(text("Screening"), key if plotted else None)
    for risk in sorted(every, key=lambda risk: (risk.explanation is None, risk.status == "no_model")):
        title = [
            pen.words(risk.name, 9, MUTED),
            pen.words(headline(risk), 13 if risk.explanation else 10, after=2),
        ]
        lines = [pen.words(line, 8, MUTED, after=1.5) for line in risk_lines(risk)]
        if risk.explanation:
            plot = DecisionFigure(risk.explanation, WIDTH * (1 - _WORDS_SHARE), pen)
            cells = [[*title, *lines], [plot, *_own_view(risk, report, pen)]]
            yield pen.table([cells], (_WORDS_SHARE, 1 - _WORDS_SHARE), ruled=True, padding=5)
        else:
            yield pen.table([[title, lines]], (0.27, 0.73), ruled=True, padding=3, valign="MIDDLE")


def _own_view(risk: Risk, report: Report, pen: Pen) -> list[Flowable]:
    """What the method itself attended to, where it used the photos."""
    words = []
    for weights in risk.weights:
        largest = sorted(weights.bars, key=lambda bar: -bar[1])[:_MOST_BARS]
        bars = [text("{name} {chance}", name=name, chance=f"{weight:.2f}") for name, weight in largest]
        words.append(pen.words(text("{name}: {value}", name=weights.title, value=bars), 7, MUTED))
    side, pictures = 44 * pen.scale**2, []
    for heat in risk.heat_maps:
        if (examined := report.examinations.get(heat.view)) and examined.subject:
            pictures.append(PhotoFigure(heated(examined.subject.rgb, heat.grid), side))
            words.append(
                pen.words(text("{title}: the bright part of the picture.", title=heat.title), 7, MUTED)
            )
    if not pictures:
        return words
    width = WIDTH * (1 - _WORDS_SHARE)
    shares = [(side + 6) / width] * len(pictures)
    return [pen.table([[*pictures, words]], [*shares, 1 - sum(shares)], width=width, valign="MIDDLE")]
