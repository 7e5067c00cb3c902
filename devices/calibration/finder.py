"""Finding the 24-patch chart in a photo: at any rotation, mirrored, at a slant, or partly hidden."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from devices.calibration.chart import CELLS, COLUMNS, ROWS, reference_lab
from devices.calibration.lattice import fit_grid, lattices, project
from resources.colour import D50, Floats, encode, from_lab

_SEARCH_SIDES = (480, 960, 1920)  # px; a chart held at the chin rest is found at the first
_SURE_MATCH, _SURE_SQUARES = 0.9, 18  # good enough to stop looking
_MIN_SQUARES = 7

_TURNS = [
    np.diag([across, down])[order] for across in (1, -1) for down in (1, -1) for order in ([0, 1], [1, 0])
]


@dataclass(frozen=True, eq=False)
class ChartLocation:
    """The likeliest place of the chart. Whether it can be used is another matter."""

    grid: Floats  # homography from (column, row) to fractions of the picture's width and height
    match: float  # correlation of the colours seen with the chart's, up to 1
    squares: int  # how many of the patches were seen as squares
    beyond: int  # how many more squares carry the grid on, where the chart has its border

    def place(self, cells: Floats, shape: tuple[int, ...]) -> Floats:
        """In pixels of a picture of this shape."""
        return project(self.grid, cells) * shape[1::-1] - 0.5

    @property
    def sure(self) -> bool:
        return self.match >= _SURE_MATCH and self.squares >= _SURE_SQUARES

    @property
    def merit(self) -> float:
        return max(self.match, 0) ** 4 * self.squares


def find_chart(rgb: NDArray[np.uint8], sides: tuple[int, ...] = _SEARCH_SIDES) -> ChartLocation | None:
    best: ChartLocation | None = None
    for side in sides:
        small = shrunk(rgb, side)
        for cells, centres in lattices(small):
            location = _lay_chart(cells, centres, small)
            if location and (best is None or location.merit > best.merit):
                best = location
                if best.sure:
                    return best
        if small is rgb:
            break
    return best


def shrunk(rgb: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    scale = side / max(rgb.shape[:2])
    if scale > 0.9:
        return rgb
    size = (max(round(rgb.shape[1] * scale), 1), max(round(rgb.shape[0] * scale), 1))
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def _lay_chart(lattice: Floats, centres: Floats, rgb: NDArray[np.uint8]) -> ChartLocation | None:
    """Try the chart on the lattice in every position, turn and mirror image, and keep the best match."""
    columns, rows = np.rint(centres).astype(int).T
    observed = _signature(rgb[rows, columns] / 255)
    best = None
    for turn in _TURNS:
        turned = lattice @ turn
        low, high = turned.min(0), turned.max(0)
        shifts = np.mgrid[low[0] - COLUMNS + 2 : high[0], low[1] - ROWS + 2 : high[1]].reshape(2, -1).T
        cells = turned - shifts[:, None]
        inside = ((cells >= 0) & (cells < (COLUMNS, ROWS))).all(-1)
        enough = np.flatnonzero(inside.sum(1) >= _MIN_SQUARES)
        if not enough.size:
            continue
        cells, inside = cells[enough], np.asarray(inside)[enough]
        patches = np.where(inside, cells @ (1, COLUMNS), 0).astype(int)
        matches = _correlation(observed, _reference_signature()[patches], inside)
        merits = np.maximum(matches, 0) ** 4 * inside.sum(1)
        if best is None or merits.max() > best[0]:
            pick = merits.argmax()
            best = merits[pick], matches[pick], cells[pick], inside[pick]
    if best is None:
        return None
    _, match, cells, inside = best
    grid = fit_grid(cells[inside], centres[inside] + 0.5)
    if (np.column_stack([CELLS, np.ones(len(CELLS))]) @ grid[2] * grid[2, 2] <= 0).any():
        return None  # it would reach past the horizon
    beyond = ((cells >= -1) & (cells <= (COLUMNS, ROWS))).all(-1) & ~inside
    in_fractions = grid / [[rgb.shape[1]], [rgb.shape[0]], [1]]
    return ChartLocation(in_fractions, float(match), int(inside.sum()), int(beyond.sum()))


def _signature(encoded: Floats) -> Floats:
    """Lightness, red against green and yellow against blue. A cast or an exposure mostly shifts them."""
    red, green, blue = np.sqrt(np.clip(encoded, 0, 1) + 0.03).T
    return np.stack([(red + 2 * green + blue) / 4, red - green, (red + green) / 2 - blue], axis=-1)


@cache
def _reference_signature() -> Floats:
    return _signature(encode(from_lab(reference_lab("after-2014"), D50)))


def _correlation(observed: Floats, expected: Floats, inside: NDArray[np.bool_]) -> Floats:
    """For each way of laying the chart, the mean correlation of the three signatures."""
    weights = (inside / inside.sum(1, keepdims=True))[..., None]
    observed = observed - (weights * observed).sum(1, keepdims=True)
    expected = expected - (weights * expected).sum(1, keepdims=True)
    spread = np.sqrt((weights * observed**2).sum(1) * (weights * expected**2).sum(1))
    return ((weights * observed * expected).sum(1) / (spread + 1e-6)).mean(1)
