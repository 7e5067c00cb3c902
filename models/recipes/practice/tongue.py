"""The practice tongue: the average of the chin-rest tongues, put out of the average face's mouth."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.recipes import london
from models.recipes.practice import face
from models.recipes.practice.canvas import HEIGHT, WIDTH, Layer, grain, over, ramp, shape, soften

_TONGUES = 200
_MIDDLE = WIDTH / 2
_ROOT_Y, _TIP_Y = 375, 880
# The right half of each outline, from the top down, as (px from the middle, row).
_TONGUE = ((0, _ROOT_Y), (110, 385), (186, 440), (211, 540), (207, 660), (166, 785), (88, 859), (0, _TIP_Y))
_MOUTH = ((0, 333), (90, 342), (176, 392), (228, 490), (196, 585), (0, 650))
_JAW_DROP = 205
_RAYS = 180


def open_mouth(volunteers: list[london.Volunteer], rng: Generator) -> tuple[Layer, Layer]:
    """The lower face with an empty mouth, and that mouth's shape."""
    points = _mouth_opened(face.mean_points(volunteers, hairline_y=-850, chin_y=775))
    picture = face.in_chamber(face.with_skin(face.average(volunteers, points), points, rng), points)
    mouth = shape(mirrored(_MOUTH), 1.5)
    picture = over(picture, (105, 50, 52), soften(mouth, 9) * 1.1)
    return _with_teeth(over(picture, (38, 14, 16), mouth), mouth), mouth


def tongue_picture(volunteers: list[london.Volunteer], tongues: Path, rng: Generator) -> Layer:
    (picture, _), tongue = open_mouth(volunteers, rng), shape(mirrored(_TONGUE), 1.0)
    shadow = soften(np.roll(tongue, 14, axis=0), 13)
    picture = over(picture, (50, 22, 20), shadow * 0.62)
    dorsum = _with_detail(_average(tongues, tongue), tongue, rng)
    return over(picture, over(dorsum, (52, 22, 24), 0.8 - 0.8 * ramp(_ROOT_Y - 45, _ROOT_Y + 95)), tongue)


def mirrored(half: tuple[tuple[int, int], ...]) -> NDArray[np.float64]:
    right = np.array(half, float)
    return np.vstack([right, right[-2:0:-1] * (-1, 1)]) + np.array([_MIDDLE, 0])


def _mouth_opened(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Drop the jaw, and lay the lips round the open mouth."""
    points = points.copy()
    points[:, 1] += _JAW_DROP * ((points[:, 1] - 250) / 400).clip(0, 1)
    lips = {
        (87, 93): (246, 495),
        (88, 92): (160, 328),
        (89, 91): (52, 272),
        (90, 90): (0, 281),
        (94, 98): (172, 395),
        (95, 97): (70, 345),
        (96, 96): (0, 342),
        (99, 103): (185, 580),
        (100, 102): (80, 630),
        (101, 101): (0, 640),
        (104, 108): (226, 620),
        (105, 107): (120, 705),
        (106, 106): (0, 725),
        (171, 173): (46, 228),
        (160, 163): (300, 440),
    }
    for (left, right), (across, row) in lips.items():
        points[[left, right]] = (_MIDDLE - across, row), (_MIDDLE + across, row)
    return points


def _with_teeth(picture: Layer, mouth: Layer) -> Layer:
    for across, half, row, light in ((31, 30, 362, 190), (86, 24, 359, 165), (128, 17, 366, 120)):
        for x in (_MIDDLE - across, _MIDDLE + across):
            corners = [(-1, -40), (1, -40), (1, -14), (0.8, -3), (0, -2), (-0.8, -3), (-1, -14)]
            tooth = shape(np.multiply(corners, (half * 0.95, 1)) + np.array([x, row]), 1.3)
            colour = np.multiply.outer(0.6 + 0.4 * ramp(330, row), (light, light * 0.93, light * 0.82))
            picture = over(picture, colour, tooth * (mouth * 2 - 1).clip(0))
    return picture


def _average(folder: Path, tongue: Layer) -> Layer:
    """Real tongues, each stretched along rays from its centre until it has this outline."""
    centre, reach = _rays((tongue > 0.5).astype(np.uint8))
    offset = np.mgrid[:HEIGHT, :WIDTH][::-1].transpose(1, 2, 0) - centre
    ray = np.rint(np.arctan2(offset[..., 1], offset[..., 0]) / (2 * np.pi) * _RAYS).astype(int) % _RAYS
    unit = (offset / reach[ray][..., None] * 0.97).astype(np.float32)[::4, ::4]
    total = np.zeros((*unit.shape[:2], 3), np.float32)
    for photo in sorted((folder / "photos").iterdir())[:_TONGUES]:
        their_centre, their_reach = _rays(cv2.imread(str(folder / "masks" / f"{photo.stem}.png"), 0))
        source = (their_centre + unit * their_reach[ray[::4, ::4], None]).astype(np.float32)
        total += cv2.remap(cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB), source, None, cv2.INTER_LINEAR)
    return soften(cv2.resize(total / _TONGUES, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC), 2)


def _rays(mask: NDArray[np.uint8]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A shape's centre, and how far it reaches in each direction."""
    centre, longest = np.argwhere(mask).mean(0)[::-1], max(mask.shape)
    polar = cv2.warpPolar(mask, (longest, _RAYS), centre, longest, cv2.WARP_FILL_OUTLIERS)
    return centre, (polar > 0).sum(1).astype(float)


def _with_detail(dorsum: Layer, tongue: Layer, rng: Generator) -> Layer:
    """A thin white coating, papillae, a shallow central groove and a moist gleam."""
    depth = cv2.distanceTransform((tongue > 0.5).astype(np.uint8), cv2.DIST_L2, 5)
    coated = (depth / 110).clip(0, 1) ** 1.5 * (1 - 0.85 * ramp(560, _TIP_Y - 40))
    dorsum = dorsum * 1.12 * (1 - 0.2 * np.exp(-depth / 9))[..., None]
    tufts = 0.3 + 0.11 * grain(rng, 1.1) + 0.03 * grain(rng, 4) + 0.03 * grain(rng, 14)
    dorsum = over(dorsum, (222, 205, 200), coated * tufts)
    dots = soften((grain(rng, 2.2) > 2.25).astype(np.float32), 1.0)
    dorsum = over(dorsum, (192, 92, 102), dots * (0.25 + 0.4 * ramp(520, _TIP_Y)))
    across = np.arange(WIDTH, dtype=np.float32) - _MIDDLE + 5 * grain(rng, 25)
    groove = np.exp(-((across / 13) ** 2)) * (1 - ramp(600, 800))
    dorsum = over(dorsum, (150, 92, 98), groove * 0.2)
    wet = np.exp(-(((np.abs(across) - 95) / 45) ** 2)) * ramp(600, 700) * (1 - ramp(700, 800))
    dorsum = over(dorsum, (245, 232, 232), wet * (0.06 + (grain(rng, 1.1) - 1.7).clip(0) * 0.7))
    return dorsum * (1 + 0.018 * grain(rng, 1.0) + 0.02 * grain(rng, 2.2))[..., None]
