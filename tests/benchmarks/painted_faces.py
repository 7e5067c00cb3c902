"""Beards, fringes, masks, hands and changes of colour, painted on a face. No training scene uses this code.

Each painter takes a photo, Face Mesh's points in its pixels, and a random generator.
"""

from dataclasses import replace

import cv2
import numpy as np

from models.segmentation.face_mesh import CHIN, LEFT_SIDE, OUTER_LIPS, RIGHT_SIDE, TOP
from models.segmentation.face_regions import fill, outline
from models.subject import Region

HAIR = {"black": (24, 21, 20), "brown": (75, 52, 38), "grey": (125, 122, 118), "white": (195, 192, 185)}
MASKS = {"blue": (140, 185, 215), "white": (225, 225, 222), "black": (25, 25, 28)}
_JAW_LINE = (323, 361, 288, 397, 365, 379, 378, 400, 377, 152, 148, 176, 149, 150, 136, 172, 58, 132, 93)
_BEARD_LINE = (137, 147, 207, 203, 98, 2, 327, 423, 427, 376, 366)
_MASK_LINE = (234, 116, 119, 114, 197, 343, 348, 345, 454)


def bearded(rgb, points, rng, colour):
    """A full beard and moustache, which hangs below the chin and over part of the upper lip."""
    down = points[CHIN, :2] - points[TOP, :2]
    hang = np.sin(np.linspace(0, np.pi, len(_JAW_LINE))) * rng.uniform(0.03, 0.25)
    edge = np.vstack([points[list(_BEARD_LINE), :2], points[list(_JAW_LINE), :2] + np.outer(hang, down)])
    where = fill(np.zeros(rgb.shape[:2], np.uint8), edge)
    lips = fill(np.zeros_like(where), points[list(OUTER_LIPS)])
    lips[: int(points[0, 1] + rng.uniform(0, 1) * (points[13, 1] - points[0, 1]))] = 0
    return np.where(lips[..., None], rgb, _hair(rgb, where, down, rng, colour, length=0.04, curl=0.5))


def fringed(rgb, points, rng, colour):
    """Straight hair, down to the brows or nearly."""
    down, head = points[CHIN, :2] - points[TOP, :2], outline(points)
    where = fill(np.zeros(rgb.shape[:2], np.uint8), head.mean(0) + (head - head.mean(0)) * 1.17)
    where[int(points[105, 1] - down[1] * rng.uniform(0.02, 0.08)) :] = 0
    return _hair(rgb, where, down, rng, colour, length=0.14, curl=0.08)


def _hair(rgb, where, down, rng, colour, length, curl):
    size, rows = np.hypot(*down), np.argwhere(where)[:, ::-1]
    under = cv2.GaussianBlur(where * np.float32(rng.uniform(0.75, 1)), (0, 0), size / 70)
    painted = cv2.blendLinear(np.full_like(rgb, np.multiply(colour, 0.8)), rgb, under, 1 - under)
    for middle in rng.choice(rows, int(len(rows) / size / length)):
        angle = rng.normal(np.pi / 2, curl)
        half = np.array([np.cos(angle), np.sin(angle)]) * size * length * rng.uniform(0.2, 0.5)
        shade = np.multiply(colour, rng.lognormal(0, 0.35 if max(colour) < 150 else 0.15))
        ends = [np.rint(middle + side * half).astype(int) for side in (-1, 1)]
        cv2.line(painted, *ends, shade.tolist(), 1, cv2.LINE_AA)
    return painted


def masked(rgb, points, rng, colour):
    """A pleated mask, worn over the nose or just under it."""
    top = _MASK_LINE if rng.random() < 0.5 else _BEARD_LINE
    where = fill(np.zeros(rgb.shape[:2], np.uint8), points[[*top, *_JAW_LINE]])
    pleats = np.arange(len(rgb)) / (points[CHIN, 1] - points[TOP, 1]) * 9 % 1
    return _laid(rgb, where, np.multiply.outer(0.85 + 0.15 * pleats[:, None], colour), rng)


def hand_over(rgb, points, rng):
    """A palm and four fingers in the face's own colour, over the mouth, the chin, a cheek or the brow."""
    width = np.linalg.norm(points[RIGHT_SIDE] - points[LEFT_SIDE])
    place = points[rng.choice([13, 199, 205, 425, 151]), :2]
    angle = rng.uniform(-0.5, 0.5) + (np.pi if place[0] < points[1, 0] else 0)
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    where = np.zeros(rgb.shape[:2], np.uint8)
    for finger, reach in enumerate((0.15, 0.25, 0.22, 0.1)):
        root = place + across * (finger - 1.5) * 0.125 * width
        ends = [np.rint(root + along * width * step).astype(int) for step in (-reach, 0.9)]
        cv2.line(where, *ends, 1, int(0.115 * width))
    rounded = 0.7 + 0.3 * np.sqrt(np.minimum(cv2.distanceTransform(where, cv2.DIST_L2, 3) / width * 18, 1))
    skin = np.median(cv2.getRectSubPix(rgb, (15, 15), points[50, :2].tolist()), axis=(0, 1))
    return _laid(rgb, cv2.dilate(where, np.ones((7, 7))), rounded[..., None] * skin, rng)


def _laid(rgb, where, cover, rng):
    alpha = cv2.GaussianBlur(where.astype(np.float32), (0, 0), 1)
    cover = (cover + rng.normal(0, 2, (*where.shape, 1))).clip(0, 255).astype(np.uint8)
    return cv2.blendLinear(cover, rgb, alpha, 1 - alpha)


def recoloured(face, by_lab, regions=()):
    """A `Subject` with these regions, or all of its skin and lips, moved by so much L*, a* and b*."""
    lab = cv2.cvtColor(face.rgb / np.float32(255), cv2.COLOR_RGB2Lab)
    lab[np.isin(face.labels, regions or list(Region)[1:])] += by_lab
    return replace(face, rgb=np.rint(cv2.cvtColor(lab, cv2.COLOR_Lab2RGB) * 255).astype(np.uint8))
