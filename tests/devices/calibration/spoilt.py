"""Ways to move a real photo of the chart, which must not matter, and to spoil it, which must be refused."""

import cv2
import numpy as np

from devices.calibration.chart import CELLS
from devices.photo import Photo
from resources.colour import decode, to_bytes


def as_photo(rgb, exif=None):
    return Photo(b"", "chart", np.ascontiguousarray(rgb), rgb.shape[1::-1], exif or {})


def moved(rgb, random):
    """Turned, slanted, rescaled, perhaps mirrored, and compressed."""
    rows, columns = rgb.shape[:2]
    scale = random.uniform(0.9, 1.5)
    side = int(np.hypot(rows, columns) * scale * 1.1)
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (columns, rows) / 2
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 360), scale)[:, :2]
    slanted = corners * (1 + random.uniform(-0.12, 0.12, (4, 2))) * (random.choice([-1, 1]), 1)
    warp = cv2.getPerspectiveTransform(
        np.float32(corners - corners[0]), np.float32(slanted @ turn.T + side / 2)
    )
    picture = cv2.warpPerspective(rgb, warp, (side, side), borderValue=(60, 60, 60))
    return cv2.imdecode(cv2.imencode(".jpg", picture[..., ::-1])[1], cv2.IMREAD_COLOR_RGB)


def close_up(photo, inspection):
    """The chart with some surround, and the place on it of each pixel."""
    centres = inspection.outlines.mean(1) * photo.rgb.shape[1::-1] - 0.5
    left, top = np.maximum(centres.min(0) - np.ptp(centres, axis=0) / 2, 0).astype(int)
    right, bottom = (centres.max(0) + np.ptp(centres, axis=0) / 2).astype(int)
    rgb = photo.rgb[top:bottom, left:right]
    return rgb, places(rgb, centres - (left, top))


def places(rgb, centres):
    """Each pixel's (column, row) on the chart, from the centres of its patches."""
    pixels = np.float32(np.mgrid[: rgb.shape[0], : rgb.shape[1]][::-1].transpose(1, 2, 0))
    return cv2.perspectiveTransform(pixels, cv2.findHomography(centres, CELLS)[0])


def covered(rgb, place, random):
    """From one patch to six, under a finger, a card or a label of any colour."""
    reach = random.uniform(0.5, (1.5, 1.0))
    inside = (np.abs(place - CELLS[random.integers(24)]) < reach).all(-1)
    return np.where(inside[..., None], random.integers(0, 240, 3), rgb).astype(np.uint8)


def glared(rgb, place, random):
    linear = decode(rgb / 255)
    white = np.median(linear[(np.abs(place - CELLS[18]) < 0.2).all(-1)], axis=0)
    distance = np.linalg.norm(place - random.uniform(0, (5, 3)), axis=-1) / random.uniform(0.7, 1.3)
    return to_bytes(linear + np.exp(-(distance**2))[..., None] * white * random.uniform(0.4, 1.2))


def unevenly_lit(rgb, place, random):
    """Half of the light, or less, at the far end."""
    axis = random.integers(2)
    along = np.clip(place[..., axis] / CELLS[-1, axis], -0.2, 1.2)
    along = along if random.integers(2) else 1 - along
    return to_bytes(decode(rgb / 255) * (random.uniform(0.3, 0.5) ** along)[..., None])


def overexposed(rgb, place, random):
    linear = decode(rgb / 255)
    second_grey = np.median(linear[(np.abs(place - CELLS[19]) < 0.2).all(-1)])
    return to_bytes(linear / second_grey * random.uniform(1.1, 2))


def shuffled(rgb, place, random):
    """Another maker's chart: the same look, with the colours in other places."""
    picture = rgb.copy()
    squares = [(np.abs(place - cell) < 0.42).all(-1) for cell in CELLS]
    for square, other in zip(squares, random.permutation(24), strict=True):
        picture[square] = np.median(rgb[squares[other]], axis=0)
    return picture


def cut_off(rgb, place, random):
    xs = np.nonzero((np.abs(place - CELLS.mean(0)) < (2.6, 1.6)).all(-1))[1]
    return rgb[:, : int(xs.max() - np.ptp(xs) * random.uniform(0.05, 0.3))]


SPOILERS = {
    covered: "hidden",
    glared: "glare",
    unevenly_lit: "uneven",
    overexposed: "clipped",
    shuffled: "wrong_chart",
    cut_off: "cut_off",
}
