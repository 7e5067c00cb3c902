"""A visit's report, and what must hold before a physician's signature goes under it."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import get_args

from app.records.entities import PhotoKind, SignedReport, Visit, VisitState
from app.records.records import Records
from app.report import Report, Signature
from app.visit.analysis import ExaminedVisit
from models.findings.contradictions import Contradiction, contradictions
from models.findings.review import Review
from resources.language import Language, Text, UserError, text


def report_of(records: Records, examined: ExaminedVisit, signed: SignedReport | None = None) -> Report:
    visit, veins, settings = examined.visit, examined.photos.get("veins"), records.settings()
    return Report(
        visit.screening or examined.latest,
        examined.examinations,
        visit.opened_at,
        clinic=settings.clinic_name,
        clinic_details=settings.clinic_details,
        name=visit.patient.identity.name,
        record_number=visit.patient.identity.record_number,
        review=visit.review,
        veins=veins.rgb if veins else None,
        notes={view: photo_notes(visit, view) for view in get_args(PhotoKind)},
        signature=Signature(signed.signed_by, signed.signed_at, signed.version) if signed else None,
        practice=records.practice,
    )


def pdf_of(
    records: Records, say: Language, examined: ExaminedVisit, signed: SignedReport | None = None
) -> bytes:
    from app.report.visit import render_pdf

    return render_pdf(report_of(records, examined, signed), say)


def sign(
    records: Records,
    say: Language,
    seen: ExaminedVisit,
    review: Review,
    signer: tuple[str, str] | None = None,
    judged: Collection[Contradiction] = (),
) -> Visit:
    """Only what was on the screen is signed: these results, for this patient, with this review.

    `judged` are the contradictions that the physician has seen, and lets stand.
    """
    visit, shown = records.visits.get(seen.visit.id, audited=False), seen.visit
    on_screen = (shown.patient.identity, shown.inputs_revision, review)
    if (visit.patient.identity, visit.inputs_revision, visit.review) != on_screen:
        raise UserError(text("The visit has changed meanwhile. Look at it again, then sign."))
    results = shown.screening or seen.latest
    for found in contradictions(results.findings(review), review):
        if found.certain or found not in judged:
            raise UserError(found.words)
    seen = replace(seen, visit=replace(visit, screening=results))
    return records.reports.sign(seen.visit, partial(pdf_of, records, say, seen), signer, seen.examinations)


def photo_notes(visit: Visit, view: PhotoKind) -> list[Text]:
    """What the nurse learned that bears on reading this photo."""
    answers = visit.pre_shot
    notes = [text("Skipped: {reason}", reason=answers.skipped[view])] if view in answers.skipped else []
    if view in visit.photos and (visit.photos[view].brought or visit.state == VisitState.IMPORTED):
        notes.append(text("Brought from elsewhere, not taken at this station."))
    if view == "tongue" and answers.hours_since_meal is not None and answers.hours_since_meal < 2:
        notes.append(text("Ate within {hours:.0f} h.", hours=answers.hours_since_meal // 1 + 1))
    if view == "tongue" and answers.scraped:
        notes.append(text("The tongue was scraped today."))
    return notes
