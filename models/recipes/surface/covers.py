"""Things in front of a tongue or a face.

Print, checked cloth, wood, gauze and photographs of scenes are left out on purpose: the benchmark uses them.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.recipes import effects
from models.recipes.effects import Alpha, Cutout, Point
from models.segmentation.face_regions import fill
from models.subject import Pixels

_MASK_COLOURS = ((150, 195, 225), (235, 235, 235), (30, 30, 32), (160, 205, 190), (235, 185, 195))
_HAIR_COLOURS = ((20, 18, 18), (32, 26, 24), (70, 48, 34), (165, 130, 90), (150, 148, 145), (215, 212, 205))


@dataclass(frozen=True, eq=False)
class Cover:
    rgb: Pixels
    alpha: Alpha

    def laid_over(self, rng: Generator, rgb: Pixels) -> Pixels:
        if rng.random() < 0.4:
            shadow = np.roll(cv2.blur(self.alpha, (7, 7)), rng.integers(-2, 5, 2), (0, 1))
            rgb = effects.blended(rgb // 2, rgb, shadow)
        return effects.blended(self.rgb, rgb, self.alpha)


def anything(rng: Generator, scene: Pixels, size: float, skin: Pixels, things: list[Cutout]) -> Cover:
    """A hand, an everyday thing, or any shape with any filling, on a subject of this size in the middle."""
    side, kind = len(scene), rng.random()
    centre = side / 2 + rng.uniform(-0.45, 0.45, 2) * size
    if kind < 0.35:
        rgba = effects.drawn_shape(rng, skin) if kind < 0.2 else things[rng.integers(len(things))]
        return Cover(*effects.with_cutout(rng, scene, rgba, centre, size * rng.uniform(0.45, 1.3)))
    alpha = _shape(rng, side, centre, size)
    if rng.random() < 0.3:
        alpha = cv2.GaussianBlur(alpha, (0, 0), rng.uniform(0.5, 2.5))
    return Cover(_filling(rng, scene, size, skin, things), alpha)


def _shape(rng: Generator, side: int, centre: Point, size: float) -> Alpha:
    alpha, kind = np.zeros((side, side), np.uint8), rng.random()
    degrees = 90.0 * rng.integers(4) if rng.random() < 0.5 else rng.uniform(0, 360)
    extent = size * rng.uniform(0.2, 0.75, 2)
    if kind < 0.25:
        return cv2.ellipse(alpha, (centre, extent * 1.2, degrees), 255, -1, cv2.LINE_AA)
    if kind < 0.35:
        corners = centre + rng.uniform(-0.5, 0.5, (7, 2)) * size
        return fill(alpha, cv2.convexHull(corners.astype(np.float32))[:, 0], 255)
    if kind < 0.5:  # a bar right across
        extent = size * np.array([rng.uniform(0.1, 0.35), rng.uniform(0.7, 2.5)])
    elif kind < 0.8:  # in from one side
        extent = size * np.array([rng.uniform(0.3, 1.2), rng.uniform(0.7, 2.5)])
        towards = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        centre = side / 2 + towards * (size * rng.uniform(0.05, 0.38) + extent[0] / 2)
    return fill(alpha, cv2.boxPoints((centre, extent, degrees)), 255)


def _filling(rng: Generator, scene: Pixels, size: float, skin: Pixels, things: list[Cutout]) -> Pixels:
    side, kind = len(scene), rng.random()
    if kind < 0.2:
        return effects.plain(rng, side)
    if kind < 0.4:  # real skin, a hand's or a lip's colour
        tiled = _tiled(rng, skin, side)
        return cv2.transform(tiled, np.diag(np.exp(rng.normal(0, 0.1, 3) + rng.normal(0, 0.1))))
    if kind < 0.58:
        thing = things[rng.integers(len(things))]
        third = len(thing) // 3
        return _tiled(rng, np.ascontiguousarray(thing[third:-third, third:-third, :3]), side)
    x, y = np.clip(side / 2 + rng.uniform(-0.6, 0.6, 2) * size, 0, side - 1).astype(int)
    colour = scene[y, x] * np.exp(rng.normal(0, 0.1)) + rng.normal(0, 8, 3)  # a colour from the scene itself
    if kind > 0.8:
        colour = rng.choice([np.zeros(3), np.full(3, 255.0), np.full(3, 128.0), rng.uniform(0, 255, 3)])
    grain = cv2.GaussianBlur(rng.standard_normal((side, side), np.float32), (0, 0), rng.uniform(0.3, 1.5))
    return np.clip(colour + grain[..., None] * rng.choice([0, 0, 6, 15, 60]), 0, 255).astype(np.uint8)


def _tiled(rng: Generator, patch: Pixels, side: int) -> Pixels:
    matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), rng.uniform(0.7, 3))
    return cv2.warpAffine(patch, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)


def teeth(rng: Generator, side: int, tongue_box: tuple[int, ...]) -> Cover:
    """The upper teeth, and the lip above them, biting well down on the tongue."""
    left, top, width, height = tongue_box
    rgb, alpha = np.full((side, side, 3), (70, 35, 35), np.uint8), np.zeros((side, side), np.uint8)
    edge, tooth = top + height * rng.uniform(0.2, 0.45), width * rng.uniform(0.13, 0.2)
    enamel = np.array([230, 215, 185]) * rng.uniform(0.7, 1.1)
    for place in sorted(np.arange(-3.5, 4), key=abs, reverse=True):
        centre = (left + width / 2 + place * tooth * 0.9, edge - tooth * (0.8 + place**2 / 30))
        box = (centre, (tooth, tooth * 1.6), 0)
        cv2.ellipse(rgb, box, enamel * (1 - abs(place) * 0.08), -1, cv2.LINE_AA)
        cv2.ellipse(rgb, box, enamel * 0.55, 1, cv2.LINE_AA)
        cv2.ellipse(alpha, box, 255, -1, cv2.LINE_AA)
    gum = edge - tooth * rng.uniform(0.7, 1.2)
    lip = ((left + width / 2, gum - height * 0.18), (width * 1.4, height * 0.4), 0)
    cv2.ellipse(rgb, lip, np.array([170, 95, 95]) * rng.uniform(0.7, 1.2), -1, cv2.LINE_AA)
    return Cover(rgb, cv2.ellipse(alpha, lip, 255, -1, cv2.LINE_AA))


def surgical_mask(rng: Generator, side: int, size: float) -> Cover:
    top = rng.uniform(0.02, 0.33)  # from the bridge of the nose to under the mouth
    half = [(0, top), (0.16, top + 0.04), (0.37, top + 0.06), (0.33, max(top + 0.1, 0.36)), (0.15, 0.54)]
    corners = np.array([*half, *((-x, y) for x, y in half[:0:-1])]) + rng.normal(0, 0.012, (9, 2))
    alpha = fill(np.zeros((side, side), np.uint8), side / 2 + corners * size, 255)
    pleats = 1 - rng.uniform(0, 0.25) * (np.arange(side) / (size * rng.uniform(0.06, 0.12)) % 1)[:, None]
    shade = pleats * (0.8 + 0.25 * effects.noise_map(rng, side, 6))
    return Cover(np.clip(shade[..., None] * rng.choice(_MASK_COLOURS), 0, 255).astype(np.uint8), alpha)


def hair(rng: Generator, side: int, size: float) -> Cover:
    """A fringe, or a lock that hangs over one side."""
    light, alpha = np.full((side, side), 110, np.uint8), np.zeros((side, side), np.uint8)
    fringe, along = rng.random() < 0.6, np.linspace(0, 1, 6)[:, None]
    middle, spread = (
        (0.0, 0.33) if fringe else (rng.choice([-1, 1]) * rng.uniform(0.1, 0.35), rng.uniform(0.04, 0.18))
    )
    length, sweep = rng.uniform(0.2, 0.5) if fringe else rng.uniform(0.5, 1.1), rng.normal(0, 0.1)
    for _ in range(rng.integers(80, 420)):
        x, reach = middle + rng.uniform(-spread, spread), length * rng.uniform(0.75, 1.05)
        path = np.hstack(
            [x * (0.6 + 0.5 * along**0.5) + (sweep + rng.normal(0, 0.025)) * along**2, reach * along - 0.56]
        )
        strand = [np.rint((side / 2 + path * size) * 8).astype(np.int32)]
        cv2.polylines(light, strand, False, int(rng.integers(50, 200)), 1, cv2.LINE_AA, 3)
        cv2.polylines(alpha, strand, False, 255, 1, cv2.LINE_AA, 3)
    shade = light * (0.6 + 0.7 * effects.noise_map(rng, side, 5)) / 128
    return Cover(np.clip(shade[..., None] * rng.choice(_HAIR_COLOURS), 0, 255).astype(np.uint8), alpha)


def glasses(rng: Generator, scene: Pixels, pupils: NDArray[np.float64]) -> Cover:
    """Thick, wire or half frames round clear, reflecting or tinted lenses. The alpha takes in the lenses."""
    side, apart = len(scene), pupils[1] - pupils[0]
    to_scene = np.array([apart, [-apart[1], apart[0]]])  # from units of the distance between the pupils
    angles, roundness = np.linspace(0, 2 * np.pi, 32, endpoint=False), rng.uniform(0.45, 1)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    ring = np.sign(ring) * np.abs(ring) ** roundness * (rng.uniform(0.38, 0.46), rng.uniform(0.22, 0.4))
    ring[:, 1] += rng.uniform(0, 0.14) - ring[:, 0] * (ring[:, 1] > 0) * rng.uniform(0, 0.15)
    lenses, frame = np.zeros((side, side), np.uint8), np.zeros((side, side), np.uint8)
    thickness = rng.choice([1, 1, 1, 2, 2, 3, 4])
    rim = ring if rng.random() < 0.25 else np.vstack([ring[16:], ring[:17]])
    for pupil, outwards in zip(pupils, ((-1, 1), (1, 1)), strict=True):
        centre = pupil + apart * outwards[0] * 0.03
        fill(lenses, centre + ring * outwards @ to_scene, 255)
        temple, bridge = np.array([ring[30], (0.65, -0.08)]), np.array([ring[18], (-0.53, -0.1)])
        wires = (rim[16:] if rim is ring else rim, temple, bridge)
        paths = [np.rint((centre + wire * outwards @ to_scene) * 8).astype(np.int32) for wire in wires]
        cv2.polylines(frame, paths, False, 255, int(thickness), cv2.LINE_AA, 3)
    tint = rng.uniform(0.1, 0.7) if rng.random() < 0.2 else rng.uniform(0.88, 1)
    spots = (effects.noise_map(rng, side, 20) - 0.75).clip(0)[..., None]
    gleam = spots * rng.uniform(100, 500, 3) * (rng.random() < 0.5)
    rgb = effects.blended(np.clip(scene * tint + gleam, 0, 255).astype(np.uint8), scene, lenses)
    plastics = [rng.uniform(low, high, 3) for low, high in ((0, 50), (0, 50), (20, 140))]
    colour = rng.choice([*plastics, np.array([200, 180, 140]) * rng.uniform(0.5, 1.2)])
    shade = 0.7 + 0.6 * effects.noise_map(rng, side, 30)
    metal = np.clip(shade[..., None] * colour, 0, 255).astype(np.uint8)
    return Cover(effects.blended(metal, rgb, frame), cv2.max(lenses, cv2.dilate(frame, np.ones((3, 3)))))
