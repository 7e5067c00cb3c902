"""The quality check, from the pixels to what the nurse should do."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from models.quality import metrics, verdict
from models.quality.bearing import BearingReader
from models.quality.verdict import Problem
from models.segmentation.face import FaceSegmenter
from models.segmentation.surface import INPUT_SIDE, TONGUE_ROOM, SurfaceReader
from models.segmentation.tongue import TongueSegmenter
from models.subject import Pixels, Subject, View
from resources.language import text

# Cut at twice the size and halved: cut directly, it would be softened by where the pixels happen to fall.
_TONGUE_CUT_SIDE = 2 * INPUT_SIDE["tongue"]
_TONGUE_SUSPECTED = {"cut_off", "covered", "mouth_open"}  # how a face with its tongue out can read


@dataclass(frozen=True, eq=False)
class Inspection:
    subject: Subject | None
    problems: tuple[Problem, ...]  # most urgent first; never empty without a subject
    tongue_instead: Subject | None = None  # where a face was wanted

    @property
    def followed(self) -> Subject | None:
        """What to look for first in the live view's next frame."""
        return self.subject or self.tongue_instead

    @property
    def ok(self) -> bool:
        return not self.problems


class Inspector:
    """Keeps nothing between calls, so the live view and the photos can share one."""

    def __init__(self, tongue_segmenter: TongueSegmenter, face_segmenter: FaceSegmenter) -> None:
        self._tongues = tongue_segmenter
        self._faces = face_segmenter
        self._tongue_surface = SurfaceReader("tongue")
        self._bearing = BearingReader()
        self.networks = {
            "tongue": [*tongue_segmenter.networks, self._tongue_surface.network, self._bearing.network],
            "face": face_segmenter.networks,
        }

    def inspect(self, view: View, rgb: Pixels) -> Inspection:
        """A photo: as a live frame, but also whether it is upright and in colour."""
        return self.find(view, rgb)[1]()

    def find(self, view: View, rgb: Pixels) -> tuple[Subject | None, Callable[[], Inspection]]:
        """The subject as soon as it is known, and the rest of `inspect`."""
        if view == "tongue":
            tongue = self._tongues.find(rgb)
            return tongue, lambda: self._as_photo(view, rgb, self._tongue(rgb, tongue))
        inspection = self._face(rgb, None)
        return inspection.subject, lambda: self._as_photo(view, rgb, inspection)

    def _as_photo(self, view: View, rgb: Pixels, inspection: Inspection) -> Inspection:
        codes = {problem.code for problem in inspection.problems}
        if view == "face":
            turns = self._face_turns(rgb, inspection.subject)
        else:
            turns = 0 if "wrong_view" in codes else self._tongue_turns(rgb, inspection.subject)
        # Whatever else was read from a turned picture is misread, and in the dark every colour fades.
        problems = tuple(verdict.turned(turns)) or inspection.problems
        if "too_dark" not in codes:
            subject = inspection.subject
            spread = metrics.colour_spread(metrics.within_picture(subject) if subject else rgb)
            problems = (*verdict.monochrome(spread, subject is not None), *problems)
        return replace(inspection, problems=problems)

    def inspect_live(self, view: View, rgb: Pixels, before: Subject | None = None) -> Inspection:
        """`before` is what the last frame `followed`: looking there first saves the search."""
        near = {before.view: before} if before else {}
        if view == "tongue":
            followed = self._tongues.outline(rgb, near["tongue"].square) if "tongue" in near else None
            return self._tongue(rgb, followed or self._tongues.find(rgb, mirrored=False))
        if "tongue" in near and (tongue := self._tongues.outline(rgb, near["tongue"].square)):
            return _tongue_for_face(rgb, tongue)
        return self._face(rgb, near.get("face"))

    def _tongue_turns(self, rgb: Pixels, tongue: Subject | None) -> int:
        if tongue:
            return self._bearing.quarter_turns(rgb, tongue.square)
        for turns in (1, 2, 3):  # a close crop is not always found on its side
            upright = np.rot90(rgb, -turns).copy()
            if found := self._tongues.find(upright, mirrored=False):
                return (turns + self._bearing.quarter_turns(upright, found.square)) % 4
        return 0

    def _face_turns(self, rgb: Pixels, face: Subject | None) -> int:
        if face is None or face.landmarks is None:
            return self._faces.mesh.quarter_turns(rgb, (1, 2, 3))
        return round(-metrics.roll_deg(face.landmarks) / 90) % 4 or self._faces.mesh.quarter_turns(rgb, (2,))

    def _tongue(self, rgb: Pixels, tongue: Subject | None) -> Inspection:
        if tongue is not None:
            room = tongue.square.widened(TONGUE_ROOM)
            surface = self._tongue_surface.read(room.cut(rgb, _TONGUE_CUT_SIDE), room)
            measured = metrics.quality_metrics(tongue, surface, rgb.shape)
            return Inspection(tongue, verdict.tongue_problems(measured))
        if self._faces.mesh.find(rgb) is not None:
            advice = text("This shows a face with no tongue out: ask the patient to put out the tongue.")
            return _missing(rgb, Problem("wrong_view", advice))
        advice = text("No tongue is in view: ask the patient to put out the tongue.")
        return _missing(rgb, Problem("nothing_there", advice))

    def _face(self, rgb: Pixels, near: Subject | None) -> Inspection:
        if found := self._faces.examine(rgb, near):
            face, surface = found
            assert face.landmarks is not None
            measured = metrics.quality_metrics(face, surface, rgb.shape)
            problems = verdict.face_problems(measured, metrics.face_metrics(face.landmarks, surface))
            inspection = Inspection(face, problems)
            if _TONGUE_SUSPECTED.isdisjoint(problem.code for problem in problems):
                return inspection
        else:
            advice = text("No face is in view: ask the patient to face the camera, chin on the rest.")
            inspection = _missing(rgb, Problem("nothing_there", advice))
        tongue = self._tongues.find(rgb, mirrored=False)
        return _tongue_for_face(rgb, tongue) if tongue else inspection


def _tongue_for_face(rgb: Pixels, tongue: Subject) -> Inspection:
    advice = text("This shows a tongue, not a face: frame the whole face, with the mouth closed.")
    return replace(_missing(rgb, Problem("wrong_view", advice)), tongue_instead=tongue)


def _missing(rgb: Pixels, problem: Problem) -> Inspection:
    """In the dark nothing is found, and then the lamp is what to see to."""
    return Inspection(None, (*verdict.darkness(metrics.brightest(rgb)), problem))
