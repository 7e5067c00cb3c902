"""The practice face: the average of the London faces, in a dark chamber with a chin rest."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.interpolate import LinearNDInterpolator

from models.recipes import london
from models.recipes.practice.canvas import HEIGHT, WIDTH, Layer, grain, over, ramp, shape, soften

_EAST_ASIAN_WEIGHT = 6.0  # closer to the clinic's patients; still no one makes up 6% of the picture
_STEP = 4  # px between the points at which a warp is worked out
_CHAMBER = (44, 44, 45)
_HAIR = (34, 27, 24)


def face_picture(volunteers: list[london.Volunteer], rng: Generator) -> Layer:
    points = mean_points(volunteers, hairline_y=205, chin_y=895)
    picture = with_skin(average(volunteers, points), points, rng)
    return in_chamber(_with_hair(picture, points, rng), points)


def mean_points(volunteers: list[london.Volunteer], hairline_y: float, chin_y: float) -> NDArray[np.float64]:
    points = np.average([volunteer.points for volunteer in volunteers], axis=0, weights=_weights(volunteers))
    top, chin = points[london.HAIRLINE, 1], points[london.CHIN, 1]
    origin = (points[london.PUPILS, 0].mean(), top)
    return (points - origin) * (chin_y - hairline_y) / (chin - top) + (WIDTH / 2, hairline_y)


def average(volunteers: list[london.Volunteer], points: NDArray[np.float64]) -> Layer:
    """Everybody's photo, warped so that their points lie on these."""
    far = points.mean(0) + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * 2 * WIDTH
    grid = (np.mgrid[: HEIGHT // _STEP, : WIDTH // _STEP][::-1] + 0.5) * _STEP
    total, weights = np.zeros((HEIGHT, WIDTH, 3), np.float32), _weights(volunteers)
    for volunteer, weight in zip(volunteers, weights, strict=True):
        scale = np.ptp(volunteer.points[:, 0]) / np.ptp(points[:, 0])
        theirs = np.vstack([volunteer.points, volunteer.points.mean(0) + (far - points.mean(0)) * scale])
        source = LinearNDInterpolator(np.vstack([points, far]), theirs)(*grid).astype(np.float32)
        photo = cv2.imread(str(volunteer.neutral), cv2.IMREAD_COLOR_RGB)
        total += weight * cv2.remap(photo, cv2.resize(source, (WIDTH, HEIGHT)), None, cv2.INTER_CUBIC)
    return total / sum(weights)


def _weights(volunteers: list[london.Volunteer]) -> list[float]:
    return [_EAST_ASIAN_WEIGHT if volunteer.ethnic_group == "east_asian" else 1.0 for volunteer in volunteers]


def with_skin(picture: Layer, points: NDArray[np.float64], rng: Generator) -> Layer:
    """Give back the crispness, pores and mottling that averaging takes away."""
    size = np.ptp(points[london.OUTLINE, 0]) / 500
    picture = picture + 0.9 * (picture - soften(picture, 2.2 * size))
    pores = 0.014 * grain(rng, 0.7 * size**0.5) + 0.009 * grain(rng, 2.2)
    flush = grain(rng, 9 * size)[..., None] * np.array([0.002, -0.005, -0.005], np.float32)
    return picture * (1 + pores[..., None] + flush) * np.array([1.03, 1.02, 1.0], np.float32)


def _with_hair(picture: Layer, points: NDArray[np.float64], rng: Generator) -> Layer:
    """Short dark hair, combed back from the hairline."""
    hairline, crown = points[[109, *range(134, 145), 112]], points[[115, *range(148, 155), 120]]
    crown[1:-1] += (points[london.PUPILS].mean(0) - crown[1:-1]) * 0.04
    cap = shape(np.vstack([hairline, crown[::-1]]), 3)
    picture = over(picture, _HAIR, soften(cap, 9) * 1.3)
    strands = np.zeros((HEIGHT, WIDTH), np.uint8)
    rows, columns = np.nonzero(cap > 0.05)
    for index in rng.integers(len(rows), size=9000):
        root = np.array([columns[index], rows[index]])
        angle = np.arctan2(*(root - points[london.CHIN])[::-1]) + rng.normal(0, 0.12)
        tip = root + rng.uniform(8, 26) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(strands, root, tip.astype(int), int(rng.integers(40, 255)), 1, cv2.LINE_AA)
    shine = strands.astype(np.float32) / 255
    return over(picture, np.multiply.outer(0.7 + 1.0 * shine**2, _HAIR), np.minimum(shine * 1.5, 0.8))


def in_chamber(picture: Layer, points: NDArray[np.float64]) -> Layer:
    """The head against a dark ground, the neck in shadow and the chin on a white rest."""
    chin, width = points[london.CHIN], np.ptp(points[london.OUTLINE, 0])
    middle = points[london.PUPILS].mean(0)
    points = points + (middle - points) * (0.025, 0)  # inside the halo of the photos' pale ground
    face = shape(points[london.OUTLINE], width / 300)
    head = points[[*range(119, 115, -1), 115, *range(148, 155), *range(120, 125), 114, 129, 111]]
    head = shape(head + (middle - head) * 0.02, width / 250)
    neck = chin + width * np.array(
        [[-0.33, -0.4], [0.33, -0.4], [0.33, 0.1], [0.4, 0.6], [-0.4, 0.6], [-0.33, 0.1]]
    )
    lit = shape(neck, width / 100) * 0.55 * (1 - ramp(chin[1] - 0.2 * width, chin[1] + 0.25 * width))
    ground = np.multiply.outer(1.1 - 0.35 * ramp(0, HEIGHT), _CHAMBER).astype(np.float32)
    ground = over(ground, picture, lit)
    cup = [[-0.36, -0.07], [0, -0.1], [0.36, -0.07], [0.3, 0.07], [0, 0.13], [-0.3, 0.07]]
    corners = (chin - (0.06 * width, 0)).astype(int), (int(chin[0] + 0.06 * width), HEIGHT)
    post = soften(cv2.rectangle(np.zeros_like(face), *corners, 1, -1), 1.5)
    post *= 0.4 + 0.6 * ramp(chin[1] + 0.1 * width, chin[1] + 0.3 * width)
    ground = over(ground, (150, 150, 150), post)
    shade = (1 - 0.55 * soften(face, width / 35)) * (
        1 - 0.25 * ramp(chin[1] + 0.04 * width, chin[1] + 0.14 * width)
    )
    ground = over(ground, np.multiply.outer(shade, (218, 218, 218)), shape(chin + width * np.array(cup), 1.2))
    return over(ground, picture, np.maximum(face, head))
