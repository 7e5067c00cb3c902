"""The first half of the report: the photos and what was found in them."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np
from reportlab.platypus import Flowable

from app.report import Report
from app.report.figures import PhotoFigure
from app.report.page import INK, MUTED, TINT, WIDTH, Pen
from app.screening.presentation import VIEW_NAMES, finding_words, photo_status
from models.findings.description import draft_description
from models.findings.face_items import REGION_ITEMS
from models.findings.finding import Finding
from models.findings.vocabulary import ZONES
from models.subject import VIEWS, Labels, View
from resources.language import text

_BASIS_MARKS = {"learned": " †", "clinic": " †", "rule": " ‡", "physician": "", None: ""}


def inspection(report: Report, pen: Pen) -> Iterator[Flowable]:
    findings = report.screening.findings(report.review)
    signs = _drawn_signs(report, findings)
    yield _photos(report, findings, signs, pen)
    yield pen.heading(
        text("Findings"),
        text("No mark: by the physician. Not confirmed by the physician: † learned from photos, ‡ by a rule"),
    )
    description = report.review.description
    drafted = description is None
    description = pen.say(draft_description(findings)) if description is None else description
    for line in filter(str.strip, description.splitlines()):
        yield pen.words(line, 10.5, after=2)
    confirmed = {name: finding for name, finding in findings.items() if finding.basis == "physician"}
    if drafted and draft_description(confirmed) != draft_description(findings):
        unconfirmed = text(
            "The station drafted this description, with findings that the physician has not confirmed."
        )
        yield pen.words(unconfirmed, 7.5, MUTED, after=2)
    yield _table(findings, list(signs), pen)
    if any(finding.zones for finding in findings.values()):
        zones = [text("{name}: {value}", name=zone.name, value=zone.organs) for zone in ZONES.values()]
        yield pen.words(text("The zones in TCM theory. {zones}.", zones=zones), 7.5, MUTED)


def _drawn_signs(report: Report, findings: Mapping[str, Finding]) -> dict[str, Labels]:
    """A sign that the physician ruled out is not drawn."""
    overlays = report.examinations["tongue"].overlays if "tongue" in report.examinations else {}
    return {
        name: overlays[name] for name in findings if findings[name].remarkable and np.any(overlays.get(name))
    }


def _photos(
    report: Report, findings: Mapping[str, Finding], signs: Mapping[str, Labels], pen: Pen
) -> Flowable:
    count = len(VIEWS) + 1 + (report.veins is not None)
    side = min(WIDTH / count - 8, 150) * pen.scale**2
    cells = []
    for view in VIEWS:
        examined = report.examinations.get(view)
        subject = examined.subject if examined and examined.result.analysed else None
        cells.append((PhotoFigure(subject.rgb, side) if subject else "", _caption(report, view, pen)))
        if view == "tongue" and subject:
            numbered = [(str(number), mask) for number, mask in enumerate(signs.values(), 1)]
            key = [f"{n} {pen.say(findings[name].item.title)}" for n, name in enumerate(signs, 1)]
            caption = [pen.words(text("Outline and signs")), pen.words(" · ".join(key), 7.5, MUTED)]
            cells.append((PhotoFigure(subject.rgb, side, [("", subject.labels), *numbered]), caption))
    if report.veins is not None:
        notes = pen.words(" ".join(map(pen.say, report.notes.get("veins", ()))), 7.5, MUTED)
        cells.append(
            (PhotoFigure(report.veins, side), [pen.words(findings["sublingual_veins"].item.title), notes])
        )
    rows = [row for row in zip(*cells, strict=True) if any(row)]
    table = pen.table(rows, [1 / count] * len(cells))
    table.spaceBefore = 7 * pen.scale
    return table


def _caption(report: Report, view: View, pen: Pen) -> list[Flowable]:
    status = map(pen.say, (*photo_status(report.screening.views.get(view)), *report.notes.get(view, ())))
    return [pen.words(VIEW_NAMES[view]), pen.words(" ".join(status), 7.5, MUTED)]


def _table(findings: Mapping[str, Finding], drawn: list[str], pen: Pen) -> Flowable:
    """Assessed items a line each, with what they mean; the rest together, so that none reads as absent."""
    rows: list[list[object]] = []
    shading: list[tuple[object, ...]] = []
    assessed = (finding for finding in findings.values() if finding.value is not None)
    # Neighbours that would read the same, as the regions of an even complexion do, share a line.
    for (value, meaning), alike in groupby(
        assessed, lambda finding: (_marked(finding, pen), finding.meaning)
    ):
        first, *others = alike
        title = pen.say(text("{words}", words=[finding.item.title for finding in (first, *others)]))
        if (first.item, *(finding.item for finding in others)) == REGION_ITEMS:
            title = pen.say("Face regions")
        if first.name in drawn:
            title += f" ({drawn.index(first.name) + 1})"
        if first.remarkable and not first.item.free:
            shading.append(("BACKGROUND", (0, len(rows)), (-1, len(rows)), TINT))
        rows.append([pen.words(title, 8.5, MUTED), pen.words(value, 8.5), pen.words(meaning or "", 8, MUTED)])
    if unassessed := [finding.item.title for finding in findings.values() if finding.value is None]:
        shading.append(("SPAN", (1, len(rows)), (2, len(rows))))
        items = pen.words(text("{words}", words=unassessed), 8.5, MUTED)
        rows.append([pen.words(text("Not assessed"), 8.5, INK), items, ""])
    indent = ("LEFTPADDING", (0, 0), (0, -1), 4)
    return pen.table(rows, (0.22, 0.28, 0.5), indent, *shading, ruled=True, padding=1.8)


def _marked(finding: Finding, pen: Pen) -> str:
    return pen.say(finding_words(finding)) + _BASIS_MARKS[finding.basis]
