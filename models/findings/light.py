"""What a photo shows of its own light: the skin's colour, and whether there is a cast."""

import math

import cv2
import numpy as np

from models.measurements.colour import STANDARD_L, Lab, Plane, at_standard_lightness, mean_lab
from models.measurements.image import MeasuredImage, shrunk
from models.subject import Pixels, Subject, View
from resources.colour import picture_lab

# Skin at standard lightness. The first pair holds 98% of the training tongues' surroundings; skin outside
# the second is no human's under a white lamp. In between, something white in the photo decides.
_USUAL_HUES, _USUAL_CHROMAS = (31, 58), (21, 43)
_POSSIBLE_HUES, _POSSIBLE_CHROMAS = (24, 75), (7, 50)
_NEUTRAL_CHROMA = 8  # at standard lightness; teeth, the whites of the eyes and a chin rest lie within it
_NEUTRAL_SHARE = 0.002  # of a picture: about the whites of two eyes
_MIN_SKIN_PX = 60
_USUAL_SKIN = (23, 22)  # a* and b* at standard lightness: the middle of the training tongues' surroundings


def skin_colour(view: View, image: MeasuredImage) -> Lab | None:
    """At standard lightness: a face's own, or that of the skin round a tongue."""
    if view == "face":
        return at_standard_lightness(mean_lab(image.lab, image.matte))
    lab, inside = np.ascontiguousarray(image.lab[::2, ::2]), np.ascontiguousarray(image.inside[::2, ::2])
    chroma, hue = _chroma_and_hue(lab)
    lit = lab[..., 0] + 16 > 0.55 * (mean_lab(lab, inside)[0] + 16)  # not the dark of the mouth
    flesh = shrunk(~inside, 2) & lit & (chroma > _NEUTRAL_CHROMA) & (hue > -60) & (hue < 120)
    if np.count_nonzero(flesh) < 2 * _MIN_SKIN_PX:
        return None
    skin = flesh & (hue >= np.median(hue[flesh]))  # the redder half is lip
    size, angle = float(np.median(chroma[skin])), math.radians(np.median(hue[skin]))
    return STANDARD_L, size * math.cos(angle), size * math.sin(angle)


def has_cast(view: View, skin: Lab | None, image: MeasuredImage, surround: Pixels | None) -> bool:
    """A face's skin is what is being graded, so it cannot vouch for the light: only something white can."""
    if skin and not _within(skin, _POSSIBLE_HUES, _POSSIBLE_CHROMAS):
        return True
    if skin and view == "tongue" and _within(skin, _USUAL_HUES, _USUAL_CHROMAS):
        return False
    lightness = mean_lab(image.lab, image.inside)[0]
    if _shows_white(image.rgb, image.lab, lightness):
        return False
    return surround is None or not _shows_white(surround, picture_lab(surround), lightness)


def _within(skin: Lab, hues: tuple[int, int], chromas: tuple[int, int]) -> bool:
    _, a, b = skin
    hue, chroma = math.degrees(math.atan2(b, a)), math.hypot(a, b)
    return hues[0] <= hue <= hues[1] and chromas[0] <= chroma <= chromas[1]


def _shows_white(rgb: Pixels, lab: Plane, subject_lightness: float) -> bool:
    # What has burnt out is white under any lamp, and proves nothing.
    unburnt = cv2.inRange(rgb, (0, 0, 0), (250, 250, 250)) > 0
    bright = lab[..., 0] + 16 > 0.85 * (subject_lightness + 16)
    return bool((unburnt & bright & (_chroma_and_hue(lab)[0] < _NEUTRAL_CHROMA)).mean() > _NEUTRAL_SHARE)


def _chroma_and_hue(lab: Plane) -> tuple[Plane, Plane]:
    lightness, a, b = cv2.split(lab)
    return cv2.magnitude(a, b) * (STANDARD_L + 16) / (lightness + 16), np.degrees(np.arctan2(b, a))


def cast_removed(taken: tuple[Subject, Pixels], corrected: tuple[Subject, Pixels]) -> bool:
    """Each is the subject and the whole photo, small. A mild cast shows only in the skin round a tongue."""
    (had_cast, was_off), (still_has, is_off) = _light(*taken), _light(*corrected)
    return not still_has and (had_cast or (was_off is not None and is_off is not None and is_off < was_off))


def _light(subject: Subject, surround: Pixels) -> tuple[bool, float | None]:
    image = MeasuredImage.of(subject)
    skin = skin_colour(subject.view, image)
    off = math.dist(skin[1:], _USUAL_SKIN) if skin and subject.view == "tongue" else None
    return has_cast(subject.view, skin, image, surround), off
