"""Stasis marks, and the ulcers, growths and plaques that a physician should see."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.measurements.colour import Plane
from models.recipes.painting.easel import Easel, between, ramp
from models.subject import Labels, Pixels

# What blood or pigment under the surface leaves of red, green and blue.
_STAINS = ((0.58, 0.5, 0.68), (0.5, 0.42, 0.52), (0.56, 0.5, 0.47), (0.38, 0.38, 0.42), (0.62, 0.6, 0.78))
_SLOUGH = ((222, 200, 155), (225, 210, 190), (205, 170, 120), (198, 185, 170), (228, 200, 165))
_RAW = ((175, 45, 50), (150, 30, 40), (195, 65, 65), (165, 55, 70))
_FLESH = ((200, 115, 115), (185, 80, 85), (210, 150, 140), (215, 180, 165), (165, 85, 100), (205, 130, 100))
_WHITE = ((228, 222, 218), (222, 215, 195), (205, 200, 205), (230, 210, 205))
_VEIN = ((70, 45, 85), (95, 35, 55), (50, 30, 45), (105, 80, 125), (120, 30, 45))
_DEAD = ((45, 35, 30), (85, 65, 40), (110, 105, 90), (90, 30, 28), (135, 125, 115))


def stasis(rgb: Pixels, mask: Labels, rng: Generator) -> tuple[Pixels, Plane]:
    """Purple, brown or black dots at the tip and edges, or flat patches there."""
    easel, kind = Easel(rgb, mask, rng), rng.random()
    rim = (easel.depth > 0.02) & (easel.depth < rng.uniform(0.08, 0.2)) & (easel.along > 0.35)
    marks = np.zeros(mask.shape, np.float32)
    if kind < 0.7:
        marks = _dots(easel, rim & (easel.along > rng.choice([0.35, 0.6, 0.75])))
    for _ in range(rng.integers(1, 4) * (kind > 0.5)):
        field = easel.blob(easel.place(rim), between(rng, 0.035, 0.12), rng.uniform(0.12, 0.28))
        soft = rng.uniform(0.2, 0.5)
        marks = np.maximum(marks, ramp(field + easel.noise(0.012) * 0.1, 1 + soft, 1 - soft))
    easel.tint(easel.colour(*_STAINS), marks * rng.uniform(0.5, 1))
    return easel.finished(marks * 1.5)


def _dots(easel: Easel, where: NDArray[np.bool_]) -> Plane:
    rng, dots = easel.rng, np.zeros_like(easel.mask)
    rows, columns = np.nonzero(where if where.any() else easel.mask)
    weights = np.exp(easel.noise(0.15)[rows, columns].astype(float) * 1.3)  # they come in clusters
    radius = between(rng, 0.006, 0.013) * easel.size
    for n in rng.choice(len(rows), int(between(rng, 6, 70)), p=weights / weights.sum()):
        oval = (float(columns[n]), float(rows[n])), radius * rng.uniform(1, 2.6, 2), rng.uniform(0, 180)
        cv2.ellipse(dots, oval, int(rng.integers(150, 256)), -1, cv2.LINE_AA)
    return cv2.GaussianBlur(dots.astype(np.float32) / 255, (0, 0), radius * rng.uniform(0.3, 0.55))


def lesion(rgb: Pixels, mask: Labels, rng: Generator) -> tuple[Pixels, Plane]:
    """One of seven kinds, anywhere, on about 2% to 50% of the tongue."""
    easel = Easel(rgb, mask, rng)
    kinds = (_ulcer, _growth, _nodule, _plaque, _red_patch, _blebs, _necrosis)
    chosen = rng.choice(len(kinds), p=(0.22, 0.2, 0.1, 0.2, 0.06, 0.1, 0.12))
    kind, largest = kinds[chosen], (0.3, 0.5, 0.16, 0.5, 0.2, 0.35, 0.5)[chosen]
    radius = rng.uniform(0.09, (largest / np.pi) ** 0.5)
    on_edge = easel.depth < radius * 0.7 if rng.random() < 0.35 else True
    centre = easel.place((easel.depth > radius * 0.35) & on_edge & (easel.along > 0.15))
    roughness = rng.uniform(0.02, 0.07) if kind is _nodule else rng.uniform(0.06, 0.2)
    field = easel.blob(centre, radius, roughness)
    sign = kind(easel, field, radius)
    # A real lesion is seldom as crisp as paint, and in places it fades into the tongue round it.
    soft = cv2.GaussianBlur(easel.rgb, (0, 0), easel.size * between(rng, 0.002, 0.006))
    easel.lay(soft, sign * 0.8)
    fading = ramp(field + easel.noise(radius * 1.2) * 0.3, 0.5, 1.3) * rng.uniform(0.1, 0.85)
    easel.lay(rgb, np.maximum(fading, rng.uniform(0, 0.25)))
    return easel.finished(sign)


def _ulcer(easel: Easel, field: Plane, radius: float) -> Plane:
    rng = easel.rng
    halo, floor = ramp(field, rng.uniform(1.15, 1.5), 0.85), ramp(field, 0.86, rng.uniform(0.68, 0.8))
    rolled = np.exp(-(((field - 0.95) / 0.22) ** 2)) * rng.uniform(0.02, 0.2) - floor * rng.uniform(0, 0.1)
    shade = _lit(easel, rolled * radius + easel.ragged(0.04) * floor * rng.uniform(0.001, 0.004), halo)
    easel.paint(easel.colour(*_RAW, *_FLESH[:3]), halo * rng.uniform(0.5, 0.95), shade)
    easel.paint(easel.colour(*_SLOUGH), floor * rng.uniform(0.8, 1), shade)
    _mottle(easel, (*_RAW, *_SLOUGH, *_DEAD[1:3]), floor, shade)
    easel.glint(halo)
    return ramp(field, 1.15, 1)


def _growth(easel: Easel, field: Plane, radius: float) -> Plane:
    body, shade = _mass(easel, field, radius, lobe=between(easel.rng, 0.025, 0.09))
    easel.paint(easel.colour(*_FLESH, _WHITE[1]), body * easel.rng.uniform(0.75, 1), shade)
    _mottle(easel, (*_WHITE, *_SLOUGH), body, shade)
    _mottle(easel, _RAW, body, shade)
    easel.glint(body)
    return body


def _nodule(easel: Easel, field: Plane, radius: float) -> Plane:
    body = ramp(field, 1.05, 0.93)
    shade = _lit(easel, _dome(easel, field, radius), body)
    easel.paint(easel.colour(*_FLESH, *_RAW[2:], _SLOUGH[4]), body * easel.rng.uniform(0.8, 1), shade)
    _mottle(easel, (*_FLESH, *_WHITE), body * 0.6, shade)
    easel.glint(ramp(field, 0.7, 0.3))
    return body


def _plaque(easel: Easel, field: Plane, radius: float) -> Plane:
    """One white plaque, or the scattered curds of thrush."""
    rng = easel.rng
    body = sign = ramp(field + easel.noise(0.015) * 0.04, 1.04, rng.uniform(0.8, 0.96))
    if rng.random() < 0.4:
        sign = ramp(field, 1.2, 1)
        curds = easel.ragged(between(rng, 0.025, 0.07)) + (0.9 - field) * 1.2
        body = ramp(curds, 0, rng.uniform(0.4, 1.2)) * sign
    if rng.random() < 0.6:
        easel.paint(easel.colour(*_RAW), ramp(field, 1.5, 0.9) * rng.uniform(0.2, 0.6))
    warts = np.fabs(easel.noise(between(rng, 0.02, 0.06))) * rng.uniform(0.001, 0.005)
    shade = _lit(easel, cv2.multiply(body, warts + rng.uniform(0.003, 0.012)), body)
    easel.paint(easel.colour(*_WHITE), body * rng.uniform(0.75, 0.98), shade)
    _mottle(easel, (*_SLOUGH, *_FLESH[2:4]), body * 0.7, shade)
    easel.glint(body)
    return sign


def _red_patch(easel: Easel, field: Plane, radius: float) -> Plane:
    """Velvety, fiery and flecked with white, which a peeled patch is not."""
    body = ramp(field + easel.noise(0.02) * 0.05, 1.08, 0.85)
    shade = _lit(easel, body * (easel.noise(0.015) * 0.0015 + radius * 0.04), body)
    easel.paint(easel.colour(*_RAW), body * easel.rng.uniform(0.85, 1), shade)
    easel.paint(easel.colour(*_WHITE), body * ramp(easel.ragged(0.03), 0.9, 1.6) * 0.8, shade)
    easel.glint(body)
    return body


def _blebs(easel: Easel, field: Plane, radius: float) -> Plane:
    body, shade = _mass(easel, field, radius, lobe=between(easel.rng, 0.06, 0.2))
    veiled = 1 - ramp(easel.ragged(0.06), -0.3, 1.5) * easel.rng.uniform(0.1, 0.7)
    easel.paint(easel.colour(*_VEIN), body * veiled * easel.rng.uniform(0.7, 0.97), shade)
    _mottle(easel, (*_VEIN, (165, 150, 180)), body * 0.7, shade)
    easel.glint(body)
    return body


def _necrosis(easel: Easel, field: Plane, radius: float) -> Plane:
    easel.paint(easel.colour(*_RAW), ramp(field, 1.35, 0.9) * easel.rng.uniform(0.1, 0.7))
    body, shade = _mass(easel, field, radius, lobe=between(easel.rng, 0.04, 0.12))
    easel.paint(easel.colour(*_SLOUGH, *_DEAD[1:], _WHITE[2]), body * 0.95, shade)
    for colours in (_DEAD, (*_WHITE, *_SLOUGH, *_RAW)):
        _mottle(easel, colours, body, shade)
    easel.glint(body)
    return body


def _mass(easel: Easel, field: Plane, radius: float, lobe: float) -> tuple[Plane, Plane]:
    """Where a lobed lump is, and the light on it."""
    lobes = np.abs(easel.noise(lobe)).clip(0, 1.3) * 0.8 + np.abs(easel.noise(lobe / 2.5)) * 0.25
    field = field + (0.6 - lobes) * min(lobe / radius * 0.3, 0.2)
    body = ramp(field, 1.04, easel.rng.uniform(0.85, 0.96))
    height = _dome(easel, field, radius) * 0.6 + lobes * body * (lobe * easel.rng.uniform(0.04, 0.14))
    clefts = 1 - ramp(lobes, 0.45, 0) * easel.rng.uniform(0.05, 0.3)
    return body, _lit(easel, height, body) * clefts


def _dome(easel: Easel, field: Plane, radius: float) -> Plane:
    """The height of a rounded lump, whose shadow is laid round its foot."""
    rng = easel.rng
    shift = np.rint(rng.normal((0.08, 0), 0.06) * radius * easel.size).astype(int)
    easel.tint((0.6, 0.45, 0.47), np.roll(ramp(field, 1.25, 0.9), shift, (0, 1)) * rng.uniform(0.3, 0.9))
    return cv2.sqrt(ramp(field**2, 1.1, 0)) * (radius * rng.uniform(0.25, 0.6))


def _lit(easel: Easel, height: Plane, body: Plane) -> Plane:
    """The photo's light on this relief, from a lamp above or beside it. The old grain fades in `body`."""
    height = cv2.blur(height, (3, 3)) * easel.size / 8
    right, down = (cv2.Sobel(height, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    facing = 1 + right * easel.rng.normal(0, 0.3) + down * easel.rng.uniform(0.15, 0.6)
    relief = (facing / np.sqrt(1 + (right**2 + down**2) * 0.5)).clip(0.35, 1.25)
    light = easel.light + (easel.blurred(easel.light, 0.06) - easel.light) * body * 0.55
    return light * relief


def _mottle(easel: Easel, colours: tuple[tuple[int, int, int], ...], body: Plane, shade: Plane) -> None:
    rng = easel.rng
    start = rng.uniform(-0.3, 0.9)
    flecks = ramp(easel.ragged(between(rng, 0.03, 0.12)), start, start + rng.uniform(0.5, 1.6))
    easel.paint(easel.colour(*colours), flecks * body * rng.uniform(0.4, 0.95), shade)
