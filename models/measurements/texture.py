"""Texture, from the grey-level co-occurrence matrix of neighbouring pixels."""

import cv2
import numpy as np
from numpy.typing import NDArray

from models.measurements.colour import Mask

LEVELS = 64  # with all 256, a zone has too few pairs to fill the matrix
_ALL, _HEAD, _TAIL = slice(None), slice(None, -1), slice(1, None)
_NEIGHBOURS = (  # at 0°, 90° and the two diagonals
    ((_ALL, _HEAD), (_ALL, _TAIL)),
    ((_HEAD, _ALL), (_TAIL, _ALL)),
    ((_HEAD, _HEAD), (_TAIL, _TAIL)),
    ((_HEAD, _TAIL), (_TAIL, _HEAD)),
)
_DIFFERENCES = np.abs(np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS))).ravel()


def texture_values(grey: NDArray[np.uint8], where: Mask) -> dict[str, float]:
    """Only pairs wholly inside the region count. Empty if there is no such pair."""
    left, top, width, height = cv2.boundingRect(where.view(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    grey, where = grey[box], where[box]
    if min(width, height) < 2:
        return {}
    counts = np.zeros((LEVELS, LEVELS), np.float32)
    for one, other in _NEIGHBOURS:
        both = (where[one] & where[other]).view(np.uint8)
        counts += cv2.calcHist([grey[one], grey[other]], [0, 1], both, [LEVELS] * 2, [0, 256] * 2)
    if not counts.any():
        return {}
    matrix = (counts + counts.T).ravel() / (2 * float(counts.sum()))
    by_difference, difference = np.bincount(_DIFFERENCES, matrix), np.arange(LEVELS)
    occurring = by_difference[by_difference > 0]
    return {
        "contrast": float(by_difference @ difference**2),
        "dissimilarity": float(by_difference @ difference),
        "homogeneity": float(by_difference @ (1 / (1 + difference**2))),
        "energy": float(np.linalg.norm(matrix)),
        "asm": float(occurring @ occurring),
        "entropy": float(-occurring @ np.log2(occurring)),
    }
