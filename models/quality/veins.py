"""What can be checked in a photo of the sublingual veins.

No network here has seen a raised tongue, so the nurse judges whether the veins are in view.
"""

import cv2
import numpy as np

from models.quality import metrics, verdict
from models.quality.verdict import Problem
from models.subject import Pixels

_MIDDLE = 0.7  # of the picture's shorter side, which holds the live view's guide
_SIDE = 320
_FINE, _COARSE = 0.7, 3.0  # Gaussian sigmas, in px of that square
_STEEPEST = 99.7  # the percentile of slopes that stands for the edges of teeth, lips and glints
_MIN_SHARPNESS = 1.25  # 98% of ordinary photos of mouths have more, and those blurred by 1% less


def veins_problems(rgb: Pixels) -> tuple[Problem, ...]:
    middle = _middle(rgb)
    if dark := tuple(verdict.darkness(metrics.brightest(middle))):
        return dark
    blurred = (verdict.BLURRED,) if _sharpness(middle) < _MIN_SHARPNESS else ()
    return (*verdict.monochrome(metrics.colour_spread(middle), of_subject=False), *blurred)


def _sharpness(middle: Pixels) -> float:
    """How much steeper the edges are than after a blur, in the softest of four directions."""
    green = middle[..., 1].astype(np.float32)
    fine, coarse = (_slopes(cv2.GaussianBlur(green, (0, 0), sigma)) for sigma in (_FINE, _COARSE))
    return float((fine / np.maximum(coarse, 1)).min())


def _slopes(grey: np.ndarray) -> np.ndarray:
    across, down = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
    directions = np.abs([across, down, across + down, across - down]).reshape(4, -1)
    return np.percentile(directions, _STEEPEST, axis=1)


def _middle(rgb: Pixels) -> Pixels:
    side = max(round(min(rgb.shape[:2]) * _MIDDLE), 1)
    top, left = (rgb.shape[0] - side) // 2, (rgb.shape[1] - side) // 2
    return cv2.resize(rgb[top : top + side, left : left + side], (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
