"""The one screening function: check, segment, correct, measure, assess."""

import math
from collections.abc import Callable, Container, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2

from app.screening.result import Examination, Screening, Shot, ViewResult, observations
from devices.calibration import Calibration
from devices.photo import Photo, read_photo
from models.findings.assessor import Assessment, Assessor
from models.findings.light import cast_removed
from models.intake import Intake
from models.measurements import measure
from models.measurements.image import MeasuredImage
from models.measurements.tongue_map import TongueMap, TongueMapper
from models.network import Network
from models.quality import Inspection, Inspector, Problem
from models.risk.assessor import RiskAssessor
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from models.subject import SIDE, VIEWS, Pixels, Square, Subject, View
from resources import FOLDER
from resources.language import Text

_ENOUGH_PX = 0.85 * SIDE  # a subject with fewer across is cut again from a larger decode
_SURROUND_STEP = 8  # a colour cast shows in every eighth pixel
_PLAIN_CAST = 8  # chroma of the chart's greys; with less, the photo's whites would still pass for white


class Screener:
    """Holds the networks and packs. Safe to share between threads."""

    def __init__(self, risks: RiskAssessor | None = None, assessor: Assessor | None = None) -> None:
        self.inspector = Inspector(TongueSegmenter(), FaceSegmenter())
        self._mapper = TongueMapper()
        self.assessor = assessor or Assessor()
        self.risks = risks or RiskAssessor()

    def screen(
        self, intake: Intake, shots: Mapping[View, Callable[[], Shot]]
    ) -> tuple[Screening, dict[View, Examination]]:
        examinations = self.side_by_side(lambda view: self.examine(view, shots[view]()), shots)
        return self.conclude(intake, examinations), examinations

    @staticmethod
    def side_by_side(
        examine: Callable[[View], Examination], views: Container[View]
    ) -> dict[View, Examination]:
        """Each on a thread of its own, so that the two photos decode together."""
        ordered = [view for view in VIEWS if view in views]
        with ThreadPoolExecutor(len(VIEWS)) as pool:
            return dict(zip(ordered, pool.map(examine, ordered), strict=True))

    def networks(self, view: View) -> list[Network]:
        """Those that a photo of this view needs."""
        return [*self.inspector.networks[view], *([self._mapper.network] if view == "tongue" else [])]

    def examine(self, view: View, shot: Shot) -> Examination:
        found, inspect = self._find(view, shot)
        subject, surround = _subject(view, shot, found), _surround(shot.photo)
        obstacle = _obstacle_to_correcting(shot, subject, surround)
        calibration = None if obstacle else shot.calibration

        def checked() -> ViewResult:
            flaws = (Problem("unreadable", shot.photo.flaw),) if shot.photo.flaw else ()
            return ViewResult(
                flaws + inspect().problems,
                calibrated=calibration is not None,
                calibration_delta_e00=calibration.leave_one_out_00 if calibration else None,
                discoloured=shot.discoloured,
                mask_corrected=shot.mask is not None,
                not_corrected_because=obstacle,
            )

        if subject is None:
            return Examination(checked(), None)
        if calibration:
            subject = replace(subject, rgb=calibration.correct(subject.rgb))
        tongue_map, overlays = self._mapper.map_of(subject), {}
        # Measuring keeps only one core busy, so it goes ahead of the check. A refused photo's is dropped.
        with ThreadPoolExecutor(1) as helper:
            analysis = helper.submit(
                self._analyse, subject, tongue_map, shot, None if calibration else surround
            )
            result = checked()
        if tongue_map and (place := self.assessor.unusual_place(subject, tongue_map)) is not None:
            result, overlays = replace(result, unusual=True), {"unusual": place.view("uint8")}
        if not all(shot.despite_quality and problem.overridable for problem in result.problems):
            return Examination(result, subject, overlays)
        measurements, assessed = analysis.result()
        result = replace(result, measurements=measurements, findings=dict(assessed.findings))
        overlays |= {name: mask.view("uint8") for name, mask in assessed.overlays.items()}
        return Examination(result, subject, overlays, assessed.bundled_values)

    def _find(self, view: View, shot: Shot) -> tuple[Subject | None, Callable[[], Inspection]]:
        """The subject holds the pixels as they were taken."""
        rgb = shot.photo.rgb
        shown = shot.calibration.viewable(rgb) if shot.calibration and not shot.calibration_doubt else rgb
        subject, inspect = self.inspector.find(view, shown)
        if shown is not rgb and subject is not None:
            subject = replace(subject, rgb=subject.square.cut(rgb))
        return subject, inspect

    def _analyse(
        self, subject: Subject, tongue_map: TongueMap | None, shot: Shot, surround: Pixels | None
    ) -> tuple[dict[str, float], Assessment]:
        """Only an uncalibrated photo has a `surround`, to vouch for its light."""
        image, calibrated = MeasuredImage.of(subject), surround is None
        values = measure(subject, tongue_map, image)
        return values, self.assessor.assess(
            subject, tongue_map, values, calibrated, shot.discoloured, surround, shot.population, image
        )

    def conclude(self, intake: Intake, examinations: Mapping[View, Examination]) -> Screening:
        """The risks alone, which is all that an edited input changes."""
        photos = observations(examinations)
        results = {view: examined.result for view, examined in examinations.items()}
        return Screening(intake, results, self.risks.assess(intake, photos))

    def warm(self) -> None:
        """Load everything now, so that the first patient does not wait. Takes seconds."""
        self.analyses_practice_pictures()
        self.risks.warm()

    def analyses_practice_pictures(self) -> bool:
        """Whether the networks work at all."""
        photos = {view: read_photo(FOLDER / "practice" / f"{view}.jpg") for view in VIEWS}
        return all(
            self.examine(view, Shot(photos[view], despite_quality=True)).result.analysed for view in VIEWS
        )


def _surround(photo: Photo) -> Pixels:
    shrink = min(_SURROUND_STEP, max(min(photo.rgb.shape[:2]) // 100, 1))
    return cv2.resize(photo.rgb, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_NEAREST)


def _corrected(calibration: Calibration, subject: Subject, surround: Pixels) -> tuple[Subject, Pixels]:
    return replace(subject, rgb=calibration.correct(subject.rgb)), calibration.correct(surround)


def _obstacle_to_correcting(shot: Shot, subject: Subject | None, surround: Pixels) -> Text | None:
    """A calibration in doubt counts only if the photo bears it out: it has the chart's cast, and loses it."""
    calibration = shot.calibration
    if calibration is None:
        return None
    if not calibration.grades_colour:
        return calibration.fitness
    if shot.calibration_doubt and not (
        subject
        and math.hypot(*calibration.cast) > _PLAIN_CAST
        and cast_removed((subject, surround), _corrected(calibration, subject, surround))
    ):
        return shot.calibration_doubt
    return None


def _subject(view: View, shot: Shot, found: Subject | None) -> Subject | None:
    """The subject under the physician's mask if there is one, with all the detail that its square holds."""
    photo = shot.photo
    if shot.mask is not None:
        square, labels = shot.mask
        landmarks = found.landmarks if found and _nearly_same(found.square, square) else None
        found = Subject(view, square, square.cut(photo.rgb), labels, landmarks) if labels.any() else None
    if found is None:
        return None
    rows, columns = photo.rgb.shape[:2]
    across_px = found.square.width * columns
    if across_px >= _ENOUGH_PX or (columns, rows) == photo.size:
        return found
    longest_px = int(max(rows, columns) * _ENOUGH_PX / across_px) + 1
    return replace(found, rgb=found.square.cut(photo.pixels(longest_px)))


def _nearly_same(one: Square, other: Square) -> bool:
    return abs(one.left - other.left) + abs(one.top - other.top) + abs(one.width - other.width) < 0.005
