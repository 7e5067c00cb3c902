"""A region's mean colour in four spaces. Input is sRGB in R, G, B order; Lab is CIELAB under D65."""

import math
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from models.subject import Pixels
from resources.colour import D65, encode, from_lab

Lab: TypeAlias = tuple[float, float, float]
Plane: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]

STANDARD_L = 60.0  # the lightness at which colours from different exposures are compared
_TO_YCRCB = np.array([[0.299, 0.587, 0.114], [0.5, -0.4187, -0.0813], [-0.1687, -0.3313, 0.5]])  # JPEG's


def to_rgb(lab: Lab) -> list[float]:
    """One colour as sRGB from 0 to 1, for a swatch."""
    return encode(from_lab(np.array(lab, float), D65).clip(0, 1)).tolist()


def at_standard_lightness(lab: Lab, lightness: float | None = None) -> Lab:
    """The colour as it would be, had the exposure brought `lightness` (by default its own) to STANDARD_L.

    More light multiplies L* + 16, a* and b* by one and the same factor.
    """
    gain = (STANDARD_L + 16) / ((lab[0] if lightness is None else lightness) + 16)
    return (lab[0] + 16) * gain - 16, lab[1] * gain, lab[2] * gain


def mean_lab(lab: Plane, where: Mask) -> Lab:
    return cv2.mean(lab, where.view(np.uint8))[:3]


def colour_values(rgb: Pixels, lab: Plane, where: Mask) -> dict[str, float]:
    red, green, blue = mean = cv2.mean(rgb, where.view(np.uint8))[:3]
    intensity = sum(mean) / 3
    # Signed, so that two reds on either side of 0° are neighbours.
    hue = math.degrees(math.atan2(math.sqrt(3) * (green - blue), 2 * red - green - blue))
    spaces = {
        ("rgb_r", "rgb_g", "rgb_b"): mean,
        ("hsi_h", "hsi_s", "hsi_i"): (hue, 1 - min(mean) / intensity if intensity else 0, intensity),
        ("ycrcb_y", "ycrcb_cr", "ycrcb_cb"): _TO_YCRCB @ mean + (0, 128, 128),
        ("lab_l", "lab_a", "lab_b"): mean_lab(lab, where),
    }
    return {key: float(value) for keys in spaces for key, value in zip(keys, spaces[keys], strict=True)}
