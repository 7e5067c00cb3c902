"""Finding regular grids of flat, four-sided areas in a picture, whatever their colours."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from resources.colour import Floats

# An area is flat where neighbouring pixels differ by less than a level; each level is tried in turn.
_EDGE_LEVELS = (10, 5, 20)  # of 255: an ordinary picture, a dim or soft one, a noisy one
_MIN_AREA_PX = 12
_MAX_SQUARES = 600  # the largest are kept; it bounds the time spent on a patterned cloth
_MIN_MEMBERS = 7  # enough to name a chart that is mostly hidden
_REACH = 8  # cells from the seed; the chart is 6 long
_SNAP = 0.2  # of a cell: how far a centre may lie from its place in the grid
_AREA_RATIO = 2.2  # between the patches of one chart, seen at a slant or with ragged edges
_FIRST_STEP = (1.02, 2.6)  # to the next patch, in widths of the flat area


def lattices(rgb: NDArray[np.uint8]) -> Iterator[tuple[Floats, Floats]]:
    """Each grid's cells, n x 2 whole numbers, and their centres in pixels."""
    edges = _edge_strength(rgb)
    for level in _EDGE_LEVELS:
        corners = _squares(cv2.compare(edges, level, cv2.CMP_LT))
        free = np.ones(len(corners), bool)
        centres = corners.mean(1)
        sides = (corners[:, [1, 3]] - corners[:, [0, 0]] + corners[:, [2, 2]] - corners[:, [3, 1]]) / 2
        for seed in range(len(corners)):
            if free[seed] and (grown := _grow(seed, centres, sides)):
                members, cells = grown
                free[members] = False
                yield cells, centres[members]


def project(homography: Floats, points: Floats) -> Floats:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def fit_grid(cells: Floats, centres: Floats) -> Floats:
    """The homography from cells to pixels. A few cells cannot tell perspective, so get none."""
    if len(cells) >= 9 and np.ptp(cells, axis=0).min() >= 2:
        homography, _ = cv2.findHomography(cells, centres)
        if homography is not None:
            return homography
    affine = np.linalg.lstsq(np.column_stack([cells, np.ones(len(cells))]), centres, rcond=None)[0]
    return np.vstack([affine.T, [0, 0, 1]])


def _edge_strength(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    lifted = cv2.LUT(rgb, np.rint(255 * np.linspace(0, 1, 256) ** 0.7).astype(np.uint8))  # dark patches too
    spread = cv2.morphologyEx(cv2.GaussianBlur(lifted, (3, 3), 0.6), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    red, green, blue = cv2.split(spread)
    return cv2.max(cv2.max(red, green), blue)


def _squares(flat: NDArray[np.uint8]) -> Floats:
    """The corners, n x 4 x 2, of the flat areas that are roughly parallelograms, largest first."""
    flat = cv2.morphologyEx(flat, cv2.MORPH_OPEN, np.ones((3, 3)))
    outlines, tree = cv2.findContours(flat, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    found = []
    for index, outline in enumerate(outlines):
        area = cv2.contourArea(outline)
        if tree[0, index, 3] >= 0 or not _MIN_AREA_PX <= area <= flat.size / 24:
            continue
        hull = cv2.convexHull(outline)
        if len(hull) < 4 or area < 0.85 * cv2.contourArea(hull):
            continue
        corners = cv2.approxPolyN(hull, 4).reshape(-1, 2).astype(np.float32)
        lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
        if len(corners) == 4 and area > 0.8 * cv2.contourArea(corners) and lengths.max() < 3 * lengths.min():
            found.append((area, corners))
    found.sort(key=lambda square: -square[0])
    return np.array([corners for _, corners in found[:_MAX_SQUARES]], float).reshape(-1, 4, 2)


def _grow(seed: int, centres: Floats, sides: Floats) -> tuple[NDArray[np.intp], Floats] | None:
    """Spread outward from one square, a ring at a time, so that perspective is learned on the way."""
    areas = np.abs(np.linalg.det(sides))
    alike = np.flatnonzero((areas < areas[seed] * _AREA_RATIO) & (areas * _AREA_RATIO > areas[seed]))
    if len(alike) < _MIN_MEMBERS or (steps := _steps(centres[alike] - centres[seed], sides[seed])) is None:
        return None
    grid = np.vstack([np.column_stack([*steps, centres[seed]]), [0, 0, 1]])
    for reach in range(1, _REACH):
        if abs(np.linalg.det(grid)) < 1:
            return None
        places = project(np.linalg.inv(grid), centres[alike])
        cells = np.rint(places)
        inside = (np.abs(places - cells).max(1) < _SNAP) & (np.abs(cells).max(1) <= reach)
        if inside.sum() < 3:
            return None
        grid = fit_grid(cells[inside], centres[alike[inside]])
    return (alike[inside], cells[inside]) if inside.sum() >= _MIN_MEMBERS else None


def _steps(offsets: Floats, sides: Floats) -> list[Floats] | None:
    """The offset of the nearest neighbour along each of a square's two sides."""
    local = offsets @ np.linalg.inv(sides)
    steps = []
    for along, across in (np.abs(local).T, np.abs(local).T[::-1]):
        beside = np.flatnonzero((along > _FIRST_STEP[0]) & (along < _FIRST_STEP[1]) & (across < along / 4))
        if not len(beside):
            return None
        steps.append(offsets[beside[along[beside].argmin()]])
    return steps
