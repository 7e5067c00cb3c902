"""From a photo of the chart to a calibration, or to the reason why not."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from devices.calibration.calibration import VALID_HOURS, Calibration, Patch, shot_time, video_lock
from devices.calibration.chart import PATCH_LIMIT_AB, Edition, reference_lab
from devices.calibration.checks import ChartInspection, Refusal, inspect_chart, patch_names
from devices.calibration.finder import find_chart
from devices.calibration.fitting import FittedCorrection, best_fit, fit
from devices.calibration.flesh import for_flesh, shipped_mixtures
from devices.calibration.sampling import pitch_px
from devices.photo import Photo
from devices.setup import Setup
from resources.colour import D50, Floats, decode, delta_e00, delta_e_ab, from_lab, to_bytes, to_lab
from resources.language import text

_AMPLE_PITCH_PX = 24  # a chart with less is read from a larger decode
_SEARCH_AGAIN_PX = 2500
# The editions differ by less than a camera's own error, so the older is assumed only on clear evidence.
_CLEARLY_BETTER = 0.8


@dataclass(frozen=True, eq=False)
class CalibrationResult:
    inspection: ChartInspection
    fitted: Calibration | None = None  # kept even where it broke the limit, to show by how much

    @property
    def calibration(self) -> Calibration | None:
        return None if self.inspection.refusal else self.fitted


def calibrate(
    photo: Photo,
    edition: Edition | None = None,
    valid_hours: float = VALID_HOURS,
    mixtures: Floats | None = None,
) -> CalibrationResult:
    """`mixtures` take the place of the shipped ones, so that a validation can leave a person out."""
    inspection = _read(photo)
    if inspection.refusal or inspection.patches is None:
        return CalibrationResult(inspection)
    edition, chosen = _fit_edition(inspection.patches, edition)
    if chosen.within_limit:
        mixtures = shipped_mixtures() if mixtures is None else mixtures
        chosen = _steered(chosen, inspection.patches, reference_lab(edition), mixtures)
    calibration = Calibration(
        version=1,
        made_at=datetime.now().astimezone(),
        valid_hours=valid_hours,
        edition=edition,
        setup=Setup.of(photo.exif),
        shot_at=shot_time(photo.exif),
        correction=chosen.correction,
        patches=_patches(inspection.patches, chosen, edition),
        frame_px=(min(photo.size), max(photo.size)),
        steered=True,
        lock=video_lock(photo.exif),
    )
    if not chosen.within_limit:
        reason = text(
            "Even when corrected, the {patch} is off by {error:.1f}, above the limit of {limit:g}. "
            "Check the lamp, and whether the chart has faded.",
            patch=patch_names(np.argsort(-chosen.after_ab))[0],
            error=float(chosen.after_ab.max()),
            limit=PATCH_LIMIT_AB,
        )
        inspection = replace(inspection, refusal=Refusal("limit", reason))
    return CalibrationResult(inspection, calibration)


def _read(photo: Photo) -> ChartInspection:
    rgb = photo.rgb
    location = find_chart(rgb)
    if location is None or not location.sure:
        larger = photo.pixels(_SEARCH_AGAIN_PX)
        again = None if larger is rgb else find_chart(larger, (_SEARCH_AGAIN_PX,))
        if again and (location is None or again.merit > location.merit):
            location, rgb = again, larger
    if location and (pitch := pitch_px(location, rgb.shape)) < _AMPLE_PITCH_PX:
        rgb = photo.pixels(int(max(rgb.shape) * _AMPLE_PITCH_PX / max(pitch, 1)))
    return inspect_chart(location, rgb)


def _fit_edition(patches: Floats, edition: Edition | None) -> tuple[Edition, FittedCorrection]:
    if edition:
        return edition, best_fit(patches, reference_lab(edition))
    newer = best_fit(patches, reference_lab("after-2014"))
    older = fit(newer.correction.method, patches, reference_lab("before-2014"), gains=newer.correction.gains)
    if older.within_limit and older.left_out_00.mean() < _CLEARLY_BETTER * newer.left_out_00.mean():
        return "before-2014", older
    return "after-2014", newer


def _steered(
    fitted: FittedCorrection, encoded: Floats, reference: Floats, mixtures: Floats
) -> FittedCorrection:
    """The leave-one-out errors stay those of the chart's own fit, which say whether the photo is sound."""
    correction = for_flesh(fitted.correction, encoded, reference, mixtures)
    if correction is fitted.correction:
        return fitted
    after = correction.lab(encoded)
    return replace(fitted, correction=correction, after=after, after_ab=delta_e_ab(after, reference))


def _patches(encoded: Floats, chosen: FittedCorrection, edition: Edition) -> tuple[Patch, ...]:
    reference = reference_lab(edition)
    before_00, after_00 = (delta_e00(lab, reference) for lab in (to_lab(decode(encoded), D50), chosen.after))
    errors = np.column_stack([before_00, after_00, chosen.left_out_00, chosen.after_ab]).round(3)
    photographed, corrected = np.round(encoded * 255, 2), to_bytes(from_lab(chosen.after, D50)).astype(float)
    rows = zip(photographed.tolist(), corrected.tolist(), errors.tolist(), strict=True)
    return tuple(Patch(tuple(before), tuple(after), *figures) for before, after, figures in rows)
