"""The first half of the report: the photos and what was found in them."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np
from reportlab.platypus import Flowable, Spacer

from app.report import Report
from app.report.figures import PhotoFigure
from app.report.page import INK, MUTED, TINT, WIDTH, PdfBuilder
from app.screening.presentation import VIEW_NAMES, finding_words, photo_status
from models.findings.description import draft_description
from models.findings.face_items import REGION_ITEMS
from models.findings.finding import Finding
from models.findings.vocabulary import ZONES
from models.subject import VIEWS, Labels, View
from resources.language import text

_BASIS_MARKS = {"learned": " †", "clinic": " †", "rule": " ‡", "physician": "", None: ""}


def inspection(report: Report, pdf: PdfBuilder) -> Iterator[Flowable]:
    findings = report.screening.findings(report.review)
    signs = _drawn_signs(report, findings)
    yield from _photos(report, findings, signs, pdf)
    yield pdf.heading(
        text("Findings"),
        text("No mark: by the physician. Not confirmed by the physician: † learned from photos, ‡ by a rule"),
    )
    draft, typed = draft_description(findings), report.review.description
    for line in filter(str.strip, (pdf.say(draft) if typed is None else typed).splitlines()):
        yield pdf.paragraph(line, 10.5, after=2)
    confirmed = {name: finding for name, finding in findings.items() if finding.basis == "physician"}
    if typed is None and draft_description(confirmed) != draft:
        unconfirmed = text(
            "The station drafted this description, with findings that the physician has not confirmed."
        )
        yield pdf.paragraph(unconfirmed, 7.5, MUTED, after=2)
    yield _table(findings, list(signs), pdf)
    if any(finding.zones for finding in findings.values()):
        zones = [text("{name}: {value}", name=zone.name, value=zone.organs) for zone in ZONES.values()]
        yield pdf.paragraph(text("The zones in TCM theory. {zones}.", zones=zones), 7.5, MUTED)


def _drawn_signs(report: Report, findings: Mapping[str, Finding]) -> dict[str, Labels]:
    """A sign that the physician ruled out is not drawn."""
    overlays = report.examinations["tongue"].overlays if "tongue" in report.examinations else {}
    return {
        name: overlays[name] for name in findings if findings[name].remarkable and np.any(overlays.get(name))
    }


def _photos(
    report: Report, findings: Mapping[str, Finding], signs: Mapping[str, Labels], pdf: PdfBuilder
) -> Iterator[Flowable]:
    """A photo that is missing or was refused gets a line in place of an empty slot."""
    count = len(VIEWS) + 1 + (report.veins is not None)
    side = min(WIDTH / count - 8, 150) * pdf.scale**2
    cells, lacking = [], []
    for view in VIEWS:
        examined = report.examinations.get(view)
        subject = examined.subject if examined and examined.result.analysed else None
        name, status = VIEW_NAMES[view], _status(report, view, pdf)
        if subject is None:
            lacking.append(pdf.paragraph(text("{name}: {value}", name=name, value=status), 8.5, MUTED))
            continue
        cells.append(
            (PhotoFigure(subject.rgb, side), [pdf.paragraph(name), pdf.paragraph(status, 7.5, MUTED)])
        )
        if view == "tongue":
            numbered = [(str(number), mask) for number, mask in enumerate(signs.values(), 1)]
            key = [f"{n} {pdf.say(findings[name].item.title)}" for n, name in enumerate(signs, 1)]
            caption = [pdf.paragraph(text("Outline and signs")), pdf.paragraph(" · ".join(key), 7.5, MUTED)]
            cells.append((PhotoFigure(subject.rgb, side, [("", subject.labels), *numbered]), caption))
    if report.veins is not None:
        notes = pdf.paragraph(" ".join(map(pdf.say, report.notes.get("veins", ()))), 7.5, MUTED)
        title = pdf.paragraph(findings["sublingual_veins"].item.title)
        cells.append((PhotoFigure(report.veins, side), [title, notes]))
    yield Spacer(0, 7 * pdf.scale)
    if cells:
        yield pdf.table(list(zip(*cells, strict=True)), [1 / count] * len(cells))
    yield from lacking


def _status(report: Report, view: View, pdf: PdfBuilder) -> str:
    status = photo_status(report.screening.views.get(view), advise=False)
    return " ".join(map(pdf.say, (*status, *report.notes.get(view, ()))))


def _table(findings: Mapping[str, Finding], drawn: list[str], pdf: PdfBuilder) -> Flowable:
    """Assessed items a line each, with what they mean; the rest together, so that none reads as absent."""
    rows: list[list[object]] = []
    shading: list[tuple[object, ...]] = []
    assessed = (finding for finding in findings.values() if finding.value is not None)
    # Neighbours that would read the same, as the regions of an even complexion do, share a line.
    for (value, meaning), alike in groupby(
        assessed, lambda finding: (_marked(finding, pdf), finding.meaning)
    ):
        first, *others = alike
        title = pdf.say(text("{words}", words=[finding.item.title for finding in (first, *others)]))
        if (first.item, *(finding.item for finding in others)) == REGION_ITEMS:
            title = pdf.say("Face regions")
        if first.name in drawn:
            title += f" ({drawn.index(first.name) + 1})"
        if first.remarkable and not first.item.free:
            shading.append(("BACKGROUND", (0, len(rows)), (-1, len(rows)), TINT))
        cells = (title, 8.5, MUTED), (value, 8.5, INK), (meaning or "", 8, MUTED)
        rows.append([pdf.paragraph(*cell) for cell in cells])
    if unassessed := [it.item.title for it in findings.values() if it.value is None and it.listed]:
        shading.append(("SPAN", (1, len(rows)), (2, len(rows))))
        items = pdf.paragraph(text("{words}", words=unassessed), 8.5, MUTED)
        rows.append([pdf.paragraph(text("Not assessed"), 8.5, INK), items, ""])
    indent = ("LEFTPADDING", (0, 0), (0, -1), 4)
    return pdf.table(rows, (0.22, 0.28, 0.5), indent, *shading, ruled=True, padding=1.8)


def _marked(finding: Finding, pdf: PdfBuilder) -> str:
    return pdf.say(finding_words(finding)) + _BASIS_MARKS[finding.basis]
