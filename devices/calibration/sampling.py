"""The chart, straightened, and the colours read from it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from devices.calibration.chart import CELLS, COLUMNS, ROWS
from devices.calibration.finder import ChartLocation
from resources.colour import Floats

_CELL_PX = 40
_SAMPLE_PX = 20  # the middle of a patch, clear of the blur and the sharpening at its edge
_GAP_SEARCH_PX = 5  # either side of where the gap between two patches should lie

NEIGHBOURS = np.array(
    [(patch, patch + 1) for patch in range(ROWS * COLUMNS) if patch % COLUMNS < COLUMNS - 1]
    + [(patch, patch + COLUMNS) for patch in range((ROWS - 1) * COLUMNS)]
)


@dataclass(frozen=True, eq=False)
class Samples:
    """All in encoded sRGB, 0-1."""

    patches: Floats  # 24 x 3
    blotches: Floats  # 24: how far the oddest fifth of a patch's middle lies from its colour
    gaps: Floats  # for each pair of NEIGHBOURS, the colour of the black line between them
    softness: float  # the width of a patch's edge, in the worse direction, as a share of the pitch


def sample_outlines(location: ChartLocation, shape: tuple[int, ...]) -> Floats:
    """The four corners of what is read from each patch, in pixels of a picture of this shape."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * _SAMPLE_PX / _CELL_PX / 2
    return location.place(CELLS[:, None] + corners, shape)


def pitch_px(location: ChartLocation, shape: tuple[int, ...]) -> float:
    """The least distance between the centres of two patches."""
    centres = location.place(CELLS, shape)
    return float(np.linalg.norm(centres[NEIGHBOURS[:, 0]] - centres[NEIGHBOURS[:, 1]], axis=-1).min())


def sample(location: ChartLocation, rgb: NDArray[np.uint8]) -> Samples:
    chart = _straighten(location, rgb)
    edge = (_CELL_PX - _SAMPLE_PX) // 2
    cells = chart.reshape(ROWS, _CELL_PX, COLUMNS, _CELL_PX, 3)[:, edge:-edge, :, edge:-edge]
    pixels = cells.transpose(0, 2, 1, 3, 4).reshape(ROWS * COLUMNS, -1, 3)
    quarter = pixels.shape[1] // 4
    patches = np.sort(pixels, axis=1)[:, quarter:-quarter].mean(1)  # blind to dust and to a scratch
    blotches = np.quantile(np.abs(pixels - patches[:, None]).max(-1), 0.8, axis=1)
    gaps = np.array([_gap(chart, *pair) for pair in NEIGHBOURS])
    return Samples(patches, blotches, gaps, max(_edge_width(chart), _edge_width(chart.swapaxes(0, 1))))


def _straighten(location: ChartLocation, rgb: NDArray[np.uint8]) -> Floats:
    """Read at three times the size and averaged down, which takes out a sensor's noise."""
    cell = _CELL_PX * 3
    corners = CELLS[[0, COLUMNS - 1, -1, -COLUMNS]]
    warp = cv2.getPerspectiveTransform(
        location.place(corners, rgb.shape).astype(np.float32),
        ((corners + 0.5) * cell - 0.5).astype(np.float32),
    )
    chart = cv2.warpPerspective(rgb, warp, (COLUMNS * cell, ROWS * cell), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(chart / 255, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)


def _gap(chart: Floats, first: int, second: int) -> Floats:
    x, y = ((CELLS[first] + CELLS[second] + 1) * _CELL_PX / 2).astype(int)
    if second - first > 1:
        chart, x, y = chart.swapaxes(0, 1), y, x
    across = chart[y - _SAMPLE_PX // 2 : y + _SAMPLE_PX // 2, x - _GAP_SEARCH_PX : x + _GAP_SEARCH_PX].mean(0)
    return across[across.sum(-1).argmin()]


def _edge_width(chart: Floats) -> float:
    """From the middle of each patch to the next along a row: the whole change, over the steepest."""
    edge = (_CELL_PX - _SAMPLE_PX) // 2
    rows = chart.reshape(-1, _CELL_PX, *chart.shape[1:])[:, edge:-edge].mean(1)
    steps = np.abs(np.diff(rows, axis=1)).sum(-1)[:, _CELL_PX // 2 : 1 - _CELL_PX // 2].reshape(-1, _CELL_PX)
    return float(np.median(steps.sum(1) / (steps.max(1) + 1e-6)) / 2 / _CELL_PX)  # down into the line, and up
