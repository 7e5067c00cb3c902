"""A drawn chart, for the practice camera."""

import cv2
import numpy as np
from numpy.typing import NDArray

from devices.calibration.chart import CELLS, COLUMNS, ROWS, reference_lab
from resources.colour import D50, from_lab, to_bytes

_CARD, _CHAMBER = (44, 44, 45), (22, 21, 21)


def draw_chart(
    size: tuple[int, int] = (1056, 704), colours: NDArray[np.uint8] | None = None
) -> NDArray[np.uint8]:
    """The chart held a little askew in a dark chamber; in its true colours, unless 24 others are given."""
    colours = to_bytes(from_lab(reference_lab("after-2014"), D50)) if colours is None else colours
    width, height = size
    pitch = min(width / COLUMNS, height / ROWS) * 0.62
    picture = np.full((height, width, 3), _CHAMBER, np.uint8)
    tilt = cv2.getRotationMatrix2D((0, 0), 2, pitch)[:, :2]
    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
    card = corners * (COLUMNS + 0.6, ROWS + 0.6)
    patches = CELLS[:, None] - CELLS.mean(0) + corners * 0.86
    for outline, colour in zip([card, *patches], [_CARD, *colours.tolist()], strict=True):
        sixteenths = np.rint((outline @ tilt.T + (width / 2, height / 2)) * 16).astype(np.int32)
        cv2.fillConvexPoly(picture, sixteenths, colour, cv2.LINE_AA, shift=4)
    return picture
