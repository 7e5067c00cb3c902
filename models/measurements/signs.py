"""Where each sign lies on a tongue. The map says roughly where, and fine marks are then traced."""

from typing import TypeAlias

import cv2
import numpy as np

from models.measurements.colour import Mask, Plane
from models.measurements.image import MeasuredImage, disc, grown, shrunk
from models.measurements.parts import TongueParts
from models.measurements.tongue_map import TongueMap

Signs: TypeAlias = dict[str, Mask]
"""By the map's name for each, at the measured image's scale."""

_GROOVE_PX, _DOT_PX = 1.3, 1.7  # the blurs that suit marks of about 1 mm, on a tongue of 45 mm
_INSET_PX = 5  # the outline itself curves more than any mark
_DENT_PX = 8  # how far in from the outline a tooth mark is drawn
_SHORTEST_GROOVE_PX = 8
# How far each must stand out where the map has found the sign, chosen on contact sheets of the training sets:
_GROOVE = 0.012  # in log lightness
_RED_DOT = 0.015  # as a share of the tongue's redness
_FAINTEST = -2  # log odds: the score of the faintest sign
_PEAK_DEPTH = 2  # log odds: how far below its peak a faint sign is drawn


def find_signs(image: MeasuredImage, parts: TongueParts, tongue_map: TongueMap) -> Signs:
    inside = image.inside
    searched = shrunk(inside, _INSET_PX) & ~grown(image.glare, 2)
    rim = inside & ~shrunk(inside, _DENT_PX) & ~parts.zones["root"]
    signs = {name: place_of(name, tongue_map, inside) for name in ("cracks", "spots", "stasis", "peeling")}
    if signs["cracks"].any():
        traced = _grooves(image, searched & grown(signs["cracks"], 6))
        signs["cracks"] = traced if traced.any() else signs["cracks"]
    if signs["spots"].any():
        signs["spots"] = grown(_red_dots(image, searched & parts.lit & grown(signs["spots"], 6)), 1)
    return signs | {"tooth_marks": place_of("tooth_marks", tongue_map, rim)}


def place_of(sign: str, tongue_map: TongueMap, within: Mask, known: bool = False) -> Mask:
    """Where it is likelier than not. A faint sign that is known or scored to be there is put at its peak."""
    layer = tongue_map.layers[sign]
    if known or tongue_map.scores[sign] > _FAINTEST:
        return within & (layer > min(0, layer.max(where=within, initial=-np.inf) - _PEAK_DEPTH))
    return within & (layer > 0)


def count(sign: Mask) -> int:
    return cv2.connectedComponents(sign.view(np.uint8))[0] - 1


def _grooves(image: MeasuredImage, within: Mask) -> Mask:
    """The gaps between papillae are grooves too, but short ones."""
    across, along = _curvatures(cv2.log(image.lab[..., 0] + 16), _GROOVE_PX)
    grooves = within & (across - np.abs(along) > _GROOVE)
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(grooves.view(np.uint8))
    long = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]) >= _SHORTEST_GROOVE_PX
    long[0] = False
    return long.take(parts)


def _red_dots(image: MeasuredImage, within: Mask) -> Mask:
    """The peak of each."""
    redness = image.lab[..., 1] / (image.lab[..., 0] + 16)
    redness /= max(cv2.mean(redness, image.inside.view(np.uint8))[0], 0.05)
    pale, red = _curvatures(-redness, _DOT_PX)
    dots = red - 0.3 * (pale - red)
    return within & (dots > _RED_DOT) & (dots == cv2.dilate(dots, disc(2)))


def _curvatures(plane: Plane, blur_px: float) -> tuple[Plane, Plane]:
    """The Hessian's larger and smaller eigenvalue: both are high in a pit, and only the first in a groove."""
    plane = cv2.GaussianBlur(plane, (0, 0), blur_px)
    xx, yy, xy = (cv2.Sobel(plane, -1, *order, scale=blur_px**2 / 4) for order in ((2, 0), (0, 2), (1, 1)))
    mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
    return mean + spread, mean - spread
