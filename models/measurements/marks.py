"""Marks on a tongue: grooves, red dots, dark marks and bare patches. None depends on the exposure."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.measurements.colour import Mask, Plane
from models.measurements.image import SCALE, MeasuredImage, disc, grown, shrunk, surroundings
from models.measurements.parts import TongueParts

_GROOVE_PX, _DOT_PX = 1.3, 1.7  # the blurs that suit marks of about 1 mm, on a tongue of 45 mm
_INSET_PX = 5  # the outline itself curves more than any mark
_SHORTEST_GROOVE_PX = 10
_MIDLINE_PX = 20  # either side of the middle, where a tongue folds
_PATCH_PX = 45  # a bare patch is narrower than this; anything wider is the tongue's bare edge or tip
# How far each must stand out, chosen by eye on contact sheets of the training sets:
GROOVE = 0.02  # in log lightness
_RED_DOT = 0.028  # as a share of the tongue's redness


@dataclass(frozen=True, eq=False)
class Marks:
    """How strongly each place looks like each kind of mark, at the measured image's scale."""

    grooves: Plane
    red_dots: Plane

    @classmethod
    def of(cls, image: MeasuredImage, parts: TongueParts) -> "Marks":
        lightness = image.lab[..., 0] + 16
        searched = shrunk(image.inside, _INSET_PX) & ~grown(image.glare, 2)
        across, along = _curvatures(cv2.log(lightness), _GROOVE_PX)
        grooves = (across - np.abs(along)) * searched
        redness = image.lab[..., 1] / lightness
        redness /= max(cv2.mean(redness, image.inside.view(np.uint8))[0], 0.05)
        pale, red = _curvatures(-redness, _DOT_PX)
        # Rough coating and gloss make as many pale dots as red ones. Real spots make only red.
        roughness = cv2.blur(np.maximum(-pale, 0), (15, 15))
        dots = red - 0.3 * (pale - red) - 4 * roughness
        return cls(grooves, dots * (searched & parts.lit))

    @property
    def spots(self) -> Mask:
        """The peak of each red dot that stands out."""
        return (self.red_dots > _RED_DOT) & (self.red_dots == cv2.dilate(self.red_dots, disc(2)))


def strongest(plane: Plane, count_px: int) -> float:
    """The mean of the highest values. Unlike a count, it moves little when the photo does."""
    return float(np.sort(plane[plane > 0])[-count_px:].sum()) / count_px


def long_grooves(grooves: Plane, above: float = GROOVE) -> Mask:
    """The gaps between papillae are grooves too, but short ones."""
    _, parts, boxes, _ = cv2.connectedComponentsWithStats((grooves > above).view(np.uint8))
    long = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]) >= _SHORTEST_GROOVE_PX
    long[0] = False
    return long.take(parts)


def dark_marks(image: MeasuredImage, parts: TongueParts) -> Plane:
    """How much darker than its surroundings each place is, if it is too wide to be a groove.

    In the red channel, which a red spot leaves alone. The root and midline are left out, as shadowed.
    """
    red = cv2.GaussianBlur(image.rgb[..., 0], (0, 0), 0.8)
    enclosed = cv2.morphologyEx(red * shrunk(image.inside, 2), cv2.MORPH_CLOSE, disc(8))
    around = np.minimum(enclosed, surroundings(red, image.inside, 7))
    darkness = cv2.morphologyEx(1 - (red + np.float32(1)) / (around + np.float32(1)), cv2.MORPH_OPEN, disc(1))
    midline = parts.zones["centre"] & (np.abs(np.arange(SCALE) - SCALE / 2) < _MIDLINE_PX)
    return darkness * (shrunk(image.inside, _INSET_PX) & parts.front & ~midline)


def bare_patches(image: MeasuredImage, parts: TongueParts) -> Plane:
    """How much redder each place is than the coating that encloses it."""
    inner = shrunk(image.inside, _INSET_PX)
    redness = cv2.morphologyEx(np.where(inner, parts.redness, 2), cv2.MORPH_OPEN, disc(3))
    across = cv2.morphologyEx(redness, cv2.MORPH_OPEN, np.ones((1, _PATCH_PX), np.uint8))
    down = cv2.morphologyEx(redness, cv2.MORPH_OPEN, np.ones((_PATCH_PX, 1), np.uint8))
    return (redness - cv2.max(across, down)) * (inner & parts.lit & (redness > 0.8))


def _curvatures(plane: Plane, blur_px: float) -> tuple[Plane, Plane]:
    """The Hessian's larger and smaller eigenvalue: both are high in a pit, and only the first in a groove."""
    plane = cv2.GaussianBlur(plane, (0, 0), blur_px)
    xx, yy, xy = (cv2.Sobel(plane, -1, *order, scale=blur_px**2 / 4) for order in ((2, 0), (0, 2), (1, 1)))
    mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
    return mean + spread, mean - spread
