"""A stored visit brought to its results. The records only store them; the screener is run from here."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from app.records.entities import PhotoKind, Visit
from app.records.stored_photo import StoredMask, StoredPhoto, shots
from app.records.visits.visits import Visits
from app.screening.presentation import VIEW_NAMES
from app.screening.result import Examination, Screening
from app.screening.screener import Screener
from devices.photo import Photo, read_photo
from models.subject import VIEWS, Pixels, View
from resources.language import UserError, text


@dataclass(frozen=True, eq=False)
class UnusualPhoto:
    stored: StoredPhoto
    place: StoredMask
    photo: Photo

    def close_up(self) -> Pixels:
        """The square that the place's mask covers, colour-corrected."""
        rgb, calibration = self.place.square.cut(self.photo.rgb), self.stored.calibration
        return calibration.correct(rgb) if calibration else rgb


@dataclass(frozen=True, eq=False)
class ExaminedVisit:
    """A visit with the pixels behind its results."""

    visit: Visit
    latest: Screening  # what the station gives today
    photos: Mapping[PhotoKind, Photo]
    examinations: Mapping[View, Examination]
    unusual: UnusualPhoto | None = None

    @property
    def results(self) -> Screening:
        return self.visit.screening or self.latest

    def at(self, visit: Visit) -> "ExaminedVisit":
        """As it is shown: a signed visit keeps its results, and any other has today's."""
        return replace(self, visit=visit if visit.signed else replace(visit, screening=self.latest))


class VisitAnalysis:
    def __init__(self, visits: Visits, screener: Screener) -> None:
        self._visits, self._screener = visits, screener

    def examine(self, visit: Visit, before: ExaminedVisit | None = None) -> ExaminedVisit:
        """What `before` holds is not done again. Results are stored only if the visit has none."""
        decoded = {before.visit.photos[view].id: it for view, it in before.photos.items()} if before else {}

        def read(stored: StoredPhoto) -> Photo:
            if stored.id not in decoded:
                decoded[stored.id] = self._visits.photo(stored)
            return decoded[stored.id]

        if before and _shots_basis(visit) == _shots_basis(before.visit):
            examinations = before.examinations
            screening = self._screener.conclude(visit.intake, examinations)
        else:
            taken = shots(visit.photos, visit.pre_shot.discoloured, read)
            if face := taken.get("face"):
                taken["face"] = lambda: replace(face(), population=self._visits.face_population(visit))
            screening, examinations = self._screener.screen(visit.intake, taken)
        if visit.screening is None:
            self._visits.save_results(visit, screening, examinations)
        photos = {view: read(stored) for view, stored in visit.photos.items()}
        marked, unusual = self._unusual_photo(visit, examinations), None
        if marked and marked.unusual:
            with suppress(UserError):  # a lost shot that is not in use must not hold up the visit
                unusual = UnusualPhoto(marked, marked.unusual, read(marked))
        return ExaminedVisit(visit, screening, photos, examinations, unusual)

    def _unusual_photo(self, visit: Visit, examinations: Mapping[View, Examination]) -> StoredPhoto | None:
        place = examinations["tongue"].unusual_place if "tongue" in examinations else None
        if place and not visit.photos["tongue"].unusual:
            return self._visits.mark_unusual(visit, place).unusual_photo
        return visit.unusual_photo

    def history(self, patient_id: str) -> list[Visit]:
        """Oldest first, each with its results. Those that a merge or a correction dropped are made again."""
        return [
            replace(it, screening=self.examine(it).latest) if it.photos and not it.screening else it
            for it in self._visits.history(patient_id)
        ]

    def import_photos(self, base: Visit, paths: Sequence[Path], view: PhotoKind | None = None) -> Visit:
        """Files from elsewhere, which never inherit today's calibration. With no `view`, each is sorted."""
        if not 0 < len(paths) <= (1 if view else len(VIEWS)):
            raise UserError(text("Give one photo of the tongue and one of the face."))
        photos = {self._view_of(photo, view): photo for photo in map(read_photo, paths)}
        if len(photos) < len(paths):
            raise UserError(text("Give one photo of the tongue and one of the face."))
        add = partial(self._visits.add_photo, base, brought=True)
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


def _shots_basis(visit: Visit) -> list[object]:
    """All that a photo's examination rests on."""
    return [
        (view, photo.id, photo.mask, photo.accepted_by, visit.pre_shot.discoloured(view))
        for view in VIEWS
        if (photo := visit.photos.get(view))
    ]
