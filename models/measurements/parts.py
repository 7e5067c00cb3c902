"""A tongue's body, coating and five zones."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.measurements.colour import Mask, Plane
from models.measurements.image import MeasuredImage, shrunk
from models.measurements.tongue_map import TongueMap

_ZONE = 0.2  # of the length for tip and root, and of each row's width for an edge: the common convention
_SHADOW = 0.72  # of the tongue's median L* + 16; darker than this, colour is mostly noise
_RIM_PX = 3  # the rim curves away into shadow, and a mask's error there is lip


@dataclass(frozen=True, eq=False)
class TongueParts:
    body: Mask
    coating: Mask
    zones: dict[str, Mask]  # tip, centre, root, and the patient's left and right
    lit: Mask  # the top side, out of the lip's shadow

    @classmethod
    def of(cls, image: MeasuredImage, tongue_map: TongueMap) -> "TongueParts":
        """At the image's scale. Body and coating share the whole tongue, and run on under the glare."""
        inside, lightness = image.inside, image.lab[..., 0] + 16
        lit = shrunk(inside, _RIM_PX)
        if lit.any():
            lit = lit & (cv2.blur(lightness, (5, 5)) > _SHADOW * np.median(lightness[lit][::3]))
        coating = inside & (tongue_map.layers["coating"] > 0) & (tongue_map.layers["peeling"] < 0)
        return cls(inside & ~coating, coating, zones_of(inside), lit)


def zones_of(inside: Mask) -> dict[str, Mask]:
    side, down = len(inside), _down(inside)
    first, last = inside.argmax(axis=1), side - inside[:, ::-1].argmax(axis=1)
    edge, column = _ZONE * (last - first), np.arange(side, dtype=np.int16)
    middle = inside & (down >= _ZONE) & (down <= 1 - _ZONE)
    # The patient faces the camera, so their right is the photo's left.
    right = middle & (column < np.rint(first + edge).astype(np.int16)[:, None])
    left = middle & (column >= np.rint(last - edge).astype(np.int16)[:, None])
    return {
        "tip": inside & (down > 1 - _ZONE),
        "centre": middle & ~left & ~right,
        "root": inside & (down < _ZONE),
        "left": left,
        "right": right,
    }


def _down(inside: Mask) -> Plane:
    """A column: how far each row is from the root (0) to the tip (1)."""
    _, top, _, height = cv2.boundingRect(inside.view(np.uint8))
    return ((np.arange(len(inside), dtype=np.float32) + 0.5 - top) / max(height, 1))[:, None]
