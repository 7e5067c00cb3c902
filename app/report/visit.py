"""The report that the patient takes home."""

from collections.abc import Iterator, Sequence

from reportlab.lib.enums import TA_RIGHT
from reportlab.platypus import Flowable, KeepTogether, Spacer

from app.report import Report
from app.report.fonts import missing_characters
from app.report.inspection import inspection
from app.report.page import ACCENT, INK, MUTED, STATION, Pen, build_pdf
from app.report.risks import risks
from app.screening.presentation import DISCLAIMER, patient_facts, patient_history
from models.intake import weight_query
from models.triage import Alert, Urgency, triage
from resources.language import Language, text

_TITLE = text("Tongue and face inspection report")
_MOST_PAGES = 2
_SCALES = (1.0, 0.9, 0.82)  # of the type; rather a third page than anything smaller


def render_pdf(report: Report, say: Language, creator: str = STATION) -> bytes:
    stamps = [say("PRACTICE")] * report.practice + [say("DRAFT, not signed")] * (report.signature is None)
    running = "   ".join(filter(None, (report.name, report.record_number, f"{report.visited_at:%Y-%m-%d}")))
    for scale in _SCALES:
        story = list(_story(report, Pen(say, scale)))
        pdf, pages = build_pdf(story, say, say(_TITLE), say(DISCLAIMER), running, " · ".join(stamps), creator)
        if pages <= _MOST_PAGES:
            break
    return pdf


def unprintable(report: Report) -> str:
    """The characters that no installed font has. The report spells them out by number, and says so."""
    review, physician = report.review, report.signature.physician if report.signature else ""
    clinic = report.clinic + report.clinic_details
    typed = (clinic, report.name, report.record_number, physician, review.note, review.description)
    return missing_characters("".join(filter(None, (*typed, *review.findings.values()))))


def _story(report: Report, pen: Pen) -> Iterator[Flowable]:
    yield from _heading(report, pen)
    yield from inspection(report, pen)
    yield from risks(report, pen)
    if lines := [line for line in report.review.note.splitlines() if line.strip()]:
        yield pen.heading(text("Physician's note"))
        yield from (pen.words(line, after=1) for line in lines)
    yield KeepTogether(list(_signing(report, pen)))


def _heading(report: Report, pen: Pen) -> Iterator[Flowable]:
    titles = [pen.words(report.clinic, 12, ACCENT), pen.words(_TITLE, 17)]
    date = f"{report.visited_at:%Y-%m-%d %H:%M}"
    aside = [pen.words(report.clinic_details, 8, MUTED, TA_RIGHT), pen.words(date, 9, MUTED, TA_RIGHT)]
    rule = ("LINEBELOW", (0, 0), (-1, -1), 1.4, ACCENT)
    yield pen.table([[titles, aside]], (0.62, 0.38), rule, padding=4, valign="BOTTOM")
    yield Spacer(0, 5)
    intake = report.screening.intake
    who = [(text("Name"), report.name), (text("Record number"), report.record_number)]
    named = [
        pen.words(text("{name}: {value}", name=label, value=value), 11.5) for label, value in who if value
    ]
    if named:
        yield pen.table([named], [1 / len(named)] * len(named))
    yield from _alerts(triage(intake).alerts, pen)
    facts = [pen.words(text("{name}: {value}", name=n, value=v), 8.5) for n, v in patient_facts(intake)]
    if facts:
        rows = [[*facts[start : start + 4], "", "", ""][:4] for start in range(0, len(facts), 4)]
        yield pen.table(rows, [0.25] * 4, padding=0.5)
    yield from (pen.words(line, 8.5) for line in patient_history(intake))
    if query := weight_query(intake):
        yield pen.words(query, 8.5)


def _alerts(alerts: Sequence[Alert], pen: Pen) -> Iterator[Flowable]:
    if alerts:
        weight = 2 if alerts[0].urgency == Urgency.NOW else 1
        every = ((0, 0), (-1, -1))
        box = (("BOX", *every, weight, INK), ("LEFTPADDING", *every, 8), ("RIGHTPADDING", *every, 8))
        lines = [
            pen.words(alert.line, 13 if alert.urgency == Urgency.NOW else 10.5, after=1) for alert in alerts
        ]
        yield pen.table([[lines]], (1,), *box, padding=6)
        yield Spacer(0, 5)


def _signing(report: Report, pen: Pen) -> Iterator[Flowable]:
    yield Spacer(0, 10 * pen.scale)
    if signature := report.signature:
        who = text("Physician: {name}", name=signature.physician)
        when = text(
            "Signed {time}, version {version}",
            time=f"{signature.signed_at:%Y-%m-%d %H:%M}",
            version=signature.version,
        )
    else:
        who, when = text("Physician: {name}", name="_" * 18), text("A draft until a physician signs it.")
    yield pen.table(
        [[pen.words(who, 11), pen.words(when, 9, MUTED, TA_RIGHT)]], (0.55, 0.45), valign="BOTTOM"
    )
    if unprintable(report):
        yield pen.words(text("A character that no installed font has is printed as its Unicode number."), 7.5)
