"""A stored visit brought to its results and its signed report. The window calls this off its own thread."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import get_args

from app.records.entities import PhotoKind, SignedReport, Visit, VisitState
from app.records.records import Records
from app.records.visits.stored_photo import shots as stored_shots
from app.report import Report, Signature
from app.screening.presentation import VIEW_NAMES
from app.screening.result import Examination, Shot
from app.screening.screener import Screener
from devices.photo import Photo, read_photo
from models.findings.contradictions import Contradiction, contradictions
from models.findings.review import Review
from models.subject import VIEWS, View
from resources.language import Language, Text, UserError, text


@dataclass(frozen=True, eq=False)
class ExaminedVisit:
    """A visit with the pixels behind its results."""

    visit: Visit
    photos: Mapping[PhotoKind, Photo] = field(default_factory=dict)
    examinations: Mapping[View, Examination] = field(default_factory=dict)
    outdated: bool = False  # it was signed with other results than the station gives today


class VisitAnalysis:
    def __init__(self, records: Records, screener: Screener, say: Language) -> None:
        self.records, self._screener, self._say = records, screener, say

    def examine(self, visit_id: str, before: ExaminedVisit | None = None) -> ExaminedVisit:
        """Bring the results up to date, unless they are signed. What `before` holds is not done again."""
        visit = self.records.visits.get(visit_id, audited=False)
        photos = _photos_kept(visit, before)

        def shot(view: View) -> Shot:
            made = visit.photos[view].shot(visit.pre_shot.discoloured(view), photos.get(view))
            photos[view] = made.photo
            return made

        if before and _shots_basis(visit) == _shots_basis(before.visit):
            examinations = before.examinations
            screening = self._screener.conclude(visit.intake, examinations)
        else:
            shots = {view: partial(shot, view) for view in VIEWS if view in visit.photos}
            screening, examinations = self._screener.screen(visit.intake, shots)
        if (veins := visit.photos.get("veins")) and "veins" not in photos:
            photos["veins"] = veins.read()
        if not visit.signed and screening != visit.screening:
            saved = self.records.visits.save_results(visit, screening, examinations)
            if saved.inputs_revision != visit.inputs_revision:  # a new shot came in meanwhile
                return self.examine(visit_id, ExaminedVisit(visit, photos, examinations))
            visit = saved
        outdated = bool(visit.signed) and screening != visit.screening
        return ExaminedVisit(visit, photos, examinations, outdated)

    def history(self, visit: Visit) -> list[Visit]:
        """Every visit of this one's patient, oldest first, each with its results."""
        visits = self.records.visits
        return [
            visits.recompute(each.id, self._screener)[0] if each.photos and not each.screening else each
            for each in visits.history(visit.patient.id)
        ]

    def look_back(self, visit: Visit) -> ExaminedVisit:
        """Another visit's photos. Its results stay as they were."""
        shots = {view: shot() for view, shot in stored_shots(visit.photos, visit.pre_shot).items()}
        examinations = {view: self._screener.examine(view, shot) for view, shot in shots.items()}
        return ExaminedVisit(visit, {view: shot.photo for view, shot in shots.items()}, examinations)

    def import_photos(self, visit_id: str, paths: Sequence[Path], view: PhotoKind | None = None) -> Visit:
        """Files from elsewhere, which never inherit today's calibration. With no `view`, each is sorted."""
        if not 0 < len(paths) <= (1 if view else len(VIEWS)):
            raise UserError(text("Give one photo of the tongue and one of the face."))
        photos = {self._view_of(photo, view): photo for photo in map(read_photo, paths)}
        if len(photos) < len(paths):
            raise UserError(text("Give one photo of the tongue and one of the face."))
        add = partial(self.records.visits.add_photo, visit_id, brought=True)
        return [add(found, photo) for found, photo in photos.items()][-1]

    def _view_of(self, photo: Photo, given: PhotoKind | None) -> PhotoKind:
        if given == "veins":
            return given
        for view in (given,) if given else VIEWS:
            problems = self._screener.inspector.inspect(view, photo.rgb).problems
            codes = {problem.code for problem in problems}
            if "wrong_view" not in codes and (given or "nothing_there" not in codes):
                return view
        if given:
            shown = VIEW_NAMES[given]
            raise UserError(text("{name} is not a photo for “{view}”.", name=photo.name, view=shown))
        raise UserError(text("{name} shows neither a tongue nor a face.", name=photo.name))

    def report(self, examined: ExaminedVisit, signed: SignedReport | None = None) -> Report:
        visit, veins = examined.visit, examined.photos.get("veins")
        if visit.screening is None:
            raise UserError(text("The results are not ready. Wait for them, then sign."))
        settings = self.records.settings()
        return Report(
            visit.screening,
            examined.examinations,
            visit.opened_at,
            clinic=settings.clinic_name,
            clinic_details=settings.clinic_details,
            name=visit.patient.identity.name,
            record_number=visit.patient.identity.record_number,
            review=visit.review,
            veins=veins.rgb if veins else None,
            notes={view: shooting_notes(visit, view) for view in get_args(PhotoKind)},
            signature=Signature(signed.signed_by, signed.signed_at, signed.version) if signed else None,
            practice=self.records.practice,
        )

    def pdf(self, examined: ExaminedVisit, signed: SignedReport | None = None) -> bytes:
        from app.report.visit import render_pdf

        return render_pdf(self.report(examined, signed), self._say)

    def sign(
        self,
        seen: ExaminedVisit,
        review: Review,
        signer: tuple[str, str] | None = None,
        judged: Collection[Contradiction] = (),
    ) -> Visit:
        """Only what was on the screen is signed: these results, for this person, with this review.

        `judged` are the contradictions that the physician has seen, and lets stand.
        """
        visit, shown = self.records.visits.get(seen.visit.id, audited=False), seen.visit
        on_screen = (shown.patient.identity, shown.inputs_revision, shown.screening, review)
        stored = (visit.patient.identity, visit.inputs_revision, visit.screening, visit.review)
        if stored != on_screen or (seen.outdated and not visit.signed):
            raise UserError(text("The visit has changed meanwhile. Look at it again, then sign."))
        for found in contradictions(shown.screening.findings(review), review) if shown.screening else ():
            if found.certain or found not in judged:
                raise UserError(found.words)
        return self.records.reports.sign(visit, partial(self.pdf, replace(seen, visit=visit)), signer)


def shooting_notes(visit: Visit, view: PhotoKind) -> list[Text]:
    """What the nurse learned that bears on reading this photo."""
    shooting = visit.pre_shot
    notes = [text("Skipped: {reason}", reason=shooting.skipped[view])] if view in shooting.skipped else []
    if view in visit.photos and (visit.photos[view].brought or visit.state == VisitState.IMPORTED):
        notes.append(text("Brought from elsewhere, not taken at this station."))
    if view == "tongue" and shooting.hours_since_meal is not None and shooting.hours_since_meal < 2:
        notes.append(text("Ate within {hours:.0f} h.", hours=shooting.hours_since_meal // 1 + 1))
    if view == "tongue" and shooting.scraped:
        notes.append(text("The tongue was scraped today."))
    return notes


def _photos_kept(visit: Visit, before: ExaminedVisit | None) -> dict[PhotoKind, Photo]:
    if before is None:
        return {}
    return {
        view: photo
        for view, photo in before.photos.items()
        if view in visit.photos and visit.photos[view].file == before.visit.photos[view].file
    }


def _shots_basis(visit: Visit) -> list[object]:
    """All that a photo's examination rests on."""
    return [
        (view, photo.file, photo.mask, photo.accepted_by, visit.pre_shot.discoloured(view))
        for view in VIEWS
        if (photo := visit.photos.get(view))
    ]
