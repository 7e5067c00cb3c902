"""Whether a chart that was found can be trusted, and if not, what the nurse should do.

Each limit lies beyond the worst of six real photos of usable charts, whose figure is given beside it.
"""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from devices.calibration.chart import BLACK, CELLS, GREYS, PATCH_NAMES, WHITE, reference_lab
from devices.calibration.correction import developed
from devices.calibration.finder import ChartLocation, shrunk
from devices.calibration.fitting import fit, ignore_worst, linear_gains
from devices.calibration.sampling import NEIGHBOURS, Samples, pitch_px, sample, sample_outlines
from resources.colour import D50, Floats, decode, from_lab, luminance, unexplained_colour
from resources.language import Text, text

Code: TypeAlias = Literal[
    "no_chart",
    "wrong_chart",
    "cut_off",
    "too_small",
    "blurred",
    "monochrome",
    "hidden",
    "glare",
    "clipped",
    "dark",
    "uneven",
    "limit",
    "protocol",
]

_MIN_MATCH = 0.7  # 0.96; the same colours shuffled reach about 0.5
_GRID_SQUARES = 12  # fewer, in the wrong colours, are more likely tiles or keys than another chart
_MAX_BEYOND = 3  # 0; larger charts hold the same 24 colours, in other pigments
_MIN_PITCH_PX = 12  # 21; below it JPEG's colour blocks reach the middle of a patch
_CLIPPED_LEVEL, _MAX_CLIPPED = 0.985, 4  # 4 patches, but never the second grey
_MIN_BRIGHTEST = 0.25  # 0.63; below it the dark patches have only a few levels
_STARVED_CHANNEL = 0.11  # 0.28, in the blue of a camera with no white balance
_LOST_LEVEL = 1 / 255  # under it a channel has recorded nothing
# These are in shares of the brightest patch's level.
_MAX_GAP_LIFT = 0.25  # 0.18, on a glossy card
_BLEED = 0.65  # of the patches beside it, a soft focus lightens a line by less than this
_MIN_GREY_STEP = 0.025  # 0.055
_MAX_GAP_LEVEL = 0.45  # 0.35
_MAX_BLOTCH = 0.3  # 0.21, under a finger's shadow
_SAME_COLOUR = 0.04  # twice the noise within a patch
_NEUTRAL_SPREAD = 0.35  # between the channels of a reflection of the lamp, as a share of the largest
_MAX_FALL_OFF = 0.22  # in log light from end to end: the protocol's ±10%; 0.23 ± 0.1
_ODD_00, _ODD_TIMES_USUAL, _ALWAYS_ODD_00 = 8.0, 6.0, 17.0  # 13.5, which was 4.6 times its chart's median
_MAX_USUAL_00 = 7.0  # 4.6
_MAX_NAMED = 4
_SOFT_EDGE = 0.12  # of the pitch: 0.06. A softer chart is still used if it passes every other check
_MIN_COLOUR = 0.015  # what lightness leaves unexplained, as a share of the brightest patch's level
# With no chart to measure, the picture is blurred once more: one out of focus hardly changes.
_SOFT_SIDE, _SOFT_SIGMA, _SOFT_KEPT, _FAINTEST_EDGE = 480, 2, 0.7, 3  # 0.34 of its steepest edges is kept

_REFERENCE = reference_lab("after-2014")  # the editions differ by far less than these checks can see


@dataclass(frozen=True)
class Refusal:
    code: Code
    reason: Text


_NO_CHART = Refusal(
    "no_chart", text("No colour chart was found. Hold it at the chin rest, facing the camera.")
)
_WRONG_CHART = Refusal(
    "wrong_chart", text("This is not the 24-patch ColorChecker. Use the station's own chart.")
)
_HIDDEN = Refusal("hidden", text("Part of the chart is hidden. Hold it by its edge, clear of the patches."))
_GLARE = Refusal("glare", text("The lamp is reflected in the chart. Tilt the chart a little."))
_DARK = Refusal("dark", text("The chart is too dark. Check that the lamp is on, and the camera's settings."))


@dataclass(frozen=True, eq=False)
class ChartInspection:
    """What a picture showed of the chart."""

    refusal: Refusal | None
    outlines: Floats | None = None  # 24 x 4 x 2, what was sampled, in fractions of the width and height
    patches: Floats | None = None  # 24 x 3, encoded sRGB
    sure: bool = False  # that it shows a chart at all. A face can pass for a blurred one


def inspect_chart(location: ChartLocation | None, rgb: NDArray[np.uint8]) -> ChartInspection:
    unlike = location is None or location.match < _MIN_MATCH
    if unlike and _out_of_focus(rgb):
        advice = text("The picture is out of focus, and no chart can be made out. Focus on the chart.")
        return ChartInspection(Refusal("blurred", advice))
    if location is None or (unlike and location.squares + location.beyond < _GRID_SQUARES):
        return ChartInspection(_NO_CHART)
    samples = sample(location, rgb)
    if unlike and _monochrome(samples.patches):
        advice = text("The picture is black and white, or all in one tint. Set the camera to natural colour.")
        return ChartInspection(Refusal("monochrome", advice))
    if unlike or location.beyond > _MAX_BEYOND:
        return ChartInspection(_WRONG_CHART)
    outlines = (sample_outlines(location, rgb.shape) + 0.5) / rgb.shape[1::-1]
    if outlines.min() < 0 or outlines.max() > 1:
        advice = text("Part of the chart is outside the picture. Move it to the middle.")
        return ChartInspection(Refusal("cut_off", advice), outlines, sure=location.sure)
    if pitch_px(location, rgb.shape) < _MIN_PITCH_PX:
        advice = text("The chart is too small in the picture. Bring it closer.")
        return ChartInspection(Refusal("too_small", advice), outlines, sure=location.sure)
    refusal = _exposure(samples) or _obstruction(samples) or _colours(samples.patches)
    if refusal and refusal.code not in ("clipped", "dark") and samples.softness > _SOFT_EDGE:
        advice = text("The chart is out of focus, or it moved. Focus on it, and hold it still.")
        refusal = Refusal("blurred", advice)  # which fills in the lines, as a reflection or a cover does
    return ChartInspection(refusal, outlines, samples.patches, location.sure)


def patch_names(patches: NDArray[np.intp]) -> list[Text]:
    return [PATCH_NAMES[patch] for patch in patches[:_MAX_NAMED]]


def _out_of_focus(rgb: NDArray[np.uint8]) -> bool:
    small = shrunk(rgb, _SOFT_SIDE).astype(np.float32)
    if min(small.shape[:2]) < _MIN_PITCH_PX:
        return False
    observed, blurred = (
        np.array([np.quantile(np.abs(np.diff(picture, axis=axis)), 0.9995) for axis in (0, 1)])
        for picture in (small, cv2.GaussianBlur(small, (0, 0), _SOFT_SIGMA))
    )
    return bool(((observed >= _FAINTEST_EDGE) & (blurred > _SOFT_KEPT * observed)).any())


def _monochrome(patches: Floats) -> bool:
    lightness = patches.mean(1)
    return bool(unexplained_colour(patches, lightness, 3).std() < _MIN_COLOUR * lightness.max())


def _exposure(samples: Samples) -> Refusal | None:
    patches = samples.patches
    clipped = patches.max(1) >= _CLIPPED_LEVEL
    if not clipped[WHITE + 1] and (patches[:WHITE].min(1) >= _CLIPPED_LEVEL).any():  # a colour burnt to white
        return _GLARE
    if clipped.sum() > _MAX_CLIPPED or clipped[[WHITE, WHITE + 1]].all():
        if np.ptp(samples.gaps.mean(1)) > 2 * _MAX_GAP_LIFT:  # burnt out in one place only
            return _GLARE
        advice = text("The chart is overexposed. Check the camera's settings and the lamp's brightness.")
        return Refusal("clipped", advice)
    if patches.mean(1).max() < _MIN_BRIGHTEST:
        return _DARK
    return None


def _obstruction(samples: Samples) -> Refusal | None:
    """Judged by the black lines between the patches, which a cover wipes out and a reflection lightens."""
    brightest = samples.patches.mean(1).max()
    samples = replace(samples, patches=samples.patches / brightest, gaps=samples.gaps / brightest)
    usual_gap = np.quantile(samples.gaps, 0.35, axis=0)  # still a bare line with half of the chart covered
    bled = _BLEED * samples.patches[NEIGHBOURS].mean(-1).min(1)
    lifted = ((samples.gaps - usual_gap).mean(1) > _MAX_GAP_LIFT) & (samples.gaps.mean(1) > bled)
    if not lifted.any():
        if samples.blotches.max() > _MAX_BLOTCH * brightest:
            return _HIDDEN
        return _GLARE if usual_gap.mean() > _MAX_GAP_LEVEL else None
    gaps = samples.gaps[lifted]
    beside = np.abs(samples.patches[NEIGHBOURS[lifted]] - gaps[:, None]).max(-1).min(-1)
    burnt = gaps.min(1) * brightest >= _CLIPPED_LEVEL
    added = ((decode(gaps) - decode(usual_gap)) / decode(samples.patches[GREYS]).mean(0)).sum(0)
    coloured = np.ptp(added) > _NEUTRAL_SPREAD * added.max()
    wiped_out = ((beside < _SAME_COLOUR) & ~burnt).mean() > 0.5
    return _HIDDEN if coloured or wiped_out else _GLARE


def _colours(patches: Floats) -> Refusal | None:
    fits = [
        fit("curve_roots", patches, _REFERENCE, ignore_worst, gains=gains)
        for gains in dict.fromkeys([None, linear_gains(patches, _REFERENCE)])
    ]
    best = min(fits, key=lambda each: each.demerit)
    errors = best.left_out_00
    usual = np.median(errors)
    limits = np.full(len(errors), np.clip(_ODD_TIMES_USUAL * usual, _ODD_00, _ALWAYS_ODD_00))
    limits[[WHITE, BLACK]] = _ALWAYS_ODD_00  # left out, these lie past the ends of the tone curve
    if patches[BLACK].min() < _LOST_LEVEL:  # its hue is then the rounding's, and no sign of a cover
        limits[BLACK] = np.inf
    odd = np.flatnonzero(errors > limits)
    starved = patches.max(0).min() < _STARVED_CHANNEL
    patches = developed(patches, best.correction.gains)
    fall_off, doubt = _fall_off(patches)
    if fall_off - doubt > _MAX_FALL_OFF:
        return Refusal(
            "uneven", text("The chart is unevenly lit. Face it to the camera, out of any shadow or daylight.")
        )
    if starved and (len(odd) or usual > _MAX_USUAL_00):
        return _DARK
    if usual > _MAX_USUAL_00:
        return _WRONG_CHART
    if len(odd):
        names = patch_names(odd[np.argsort(-errors[odd])])
        return Refusal("hidden", text("Covered, shaded or stained on the chart: {patches}.", patches=names))
    greys = patches[GREYS].mean(1)
    return _HIDDEN if -np.diff(greys).max() < _MIN_GREY_STEP * greys[0] else None


def _fall_off(patches: Floats) -> tuple[float, float]:
    """How much the light changes across the chart, in logs, and how far that estimate may be out.

    A patch's brightness is explained by its true colour and by its place; the second part is the light.
    """
    true = np.maximum(from_lab(_REFERENCE, D50), 0) + 0.02
    grey, observed = np.log(luminance(true)), np.log(luminance(decode(patches)) + 1e-4)
    outward = ((CELLS - CELLS.mean(0)) ** 2).sum(1)
    place = np.column_stack([CELLS / CELLS.max(0), outward / outward.max()])
    causes = np.column_stack([np.vander(grey, 4), np.log(true) - grey[:, None], place])
    weights = np.ones(len(observed))
    for _ in range(6):  # so that one odd patch does not pass for a slope
        effects = np.linalg.lstsq(causes * weights[:, None], observed * weights, rcond=None)[0]
        misses = observed - causes @ effects
        weights = (1 + (misses / 0.08) ** 2) ** -0.5
    contrast = max(np.polyfit(grey, observed, 1)[0], 0.1)  # of the camera's tone curve
    across, down, to_corners = effects[-3:] / contrast
    return max(np.hypot(across, down), abs(to_corners)), 3 * np.median(np.abs(misses)) / contrast
