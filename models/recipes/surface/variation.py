"""People whom the sources lack. None of this is a fault, and the network must learn so."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.recipes import effects
from models.recipes.effects import Alpha, tinted
from models.segmentation.surface import Part
from models.subject import Labels, Pixels

_GREY = np.array([[0.3, 0.59, 0.11]] * 3)


def mask_of(chosen: NDArray[np.bool_], feather: float = 0.7) -> Alpha:
    return cv2.blur(chosen.view(np.uint8) * np.uint8(255), (2 * int(feather + 0.5) + 1,) * 2)


def other_tongue(rng: Generator, rgb: Pixels, labels: Labels, size: float) -> Pixels:
    """Of any colour, thickly coated, peeled in patches, spotted, or smooth as a mirror."""
    tongue = mask_of(labels == Part.BARE)
    inner = mask_of(cv2.erode(labels, np.ones((7, 7))) == Part.BARE, 2)
    if rng.random() < 0.2:
        smooth = cv2.medianBlur(rgb, int(rng.choice([3, 5])))
        rgb = effects.blended(cv2.GaussianBlur(smooth, (0, 0), rng.uniform(0.5, 3)), rgb, inner)
    if rng.random() < 0.2:
        rgb = tinted(rgb, np.exp(rng.normal(0, 0.18, 3)), tongue)
    rgb = effects.recoloured(rng, rgb, tongue, size)
    return _blotched(rng, rgb, inner) if rng.random() < 0.25 else rgb


def other_face(rng: Generator, rgb: Pixels, labels: Labels, size: float) -> Pixels:
    """In another room, with another complexion, and often older: grey, lined and spotted."""
    skin, ground = mask_of(labels == Part.BARE, 2), labels == Part.GROUND
    wall = mask_of(ground & (rgb[..., 2] > 180), 1)
    if rng.random() < 0.3:
        red = rgb[..., 0]
        dark = (1.7 - 2 * red / np.float32(cv2.mean(red, skin)[0])).clip(0, 1)
        hair = (dark * mask_of(ground, 3)).astype(np.uint8)
        curve = (np.linspace(0, 1, 256) ** rng.uniform(0.2, 0.5) * 255).astype(np.uint8)
        rgb = effects.blended(cv2.LUT(cv2.transform(rgb, _GREY), curve), rgb, hair)
    if rng.random() < 0.6:
        tint = rng.normal(0, 0.04, 3)
        gains = np.exp(tint + rng.uniform(-0.75, 0.15) * np.array([1, 1.15, 1.35]) * rng.random())
        rgb = tinted(rgb, gains, 255 - mask_of(labels == Part.FEATURE) // 2)
    if rng.random() < 0.25:
        rgb = tinted(rgb, np.exp(rng.normal(-0.05, 0.14, 3)), mask_of(labels == Part.LIPS))
    if rng.random() < 0.35:
        rgb = _lined(rng, rgb, skin, size)
    elif rng.random() < 0.15:
        rgb = effects.blended(cv2.bilateralFilter(rgb, 5, 25, 3), rgb, skin)
    for _ in range(rng.choice([0, 0, 1, 2])):
        rgb = _blotched(rng, rgb, skin)
    if rng.random() < 0.75:
        room = effects.plain(rng, len(rgb)) // int(rng.choice([1, 1, 3, 6]))
        rgb = effects.blended(room, rgb, wall)
    return rgb


def _blotched(rng: Generator, rgb: Pixels, within: Alpha) -> Pixels:
    """A flush, spots, a birthmark, peeling or shine. The surface's own texture shows through."""
    noise = effects.noise_map(rng, len(rgb), rng.integers(5, 50))
    patches = (noise - rng.uniform(0.6, 0.95)) * rng.uniform(2, 9)
    gains = rng.choice([(1.0, 0.75, 0.78), (0.7, 0.6, 0.52), (0.72, 0.62, 0.75), (1.2, 1.35, 1.45)])
    return tinted(rgb, gains ** rng.uniform(0.4, 1.2), (patches.clip(0, 1) * within).astype(np.uint8))


def _lined(rng: Generator, rgb: Pixels, skin: Alpha, size: float) -> Pixels:
    lines = np.zeros_like(skin)
    for x, y in rng.uniform(0.15, 0.85, (rng.integers(8, 70), 2)):
        degrees = rng.normal(0 if y < 0.5 else 90, 14)
        axes = (int(size * rng.uniform(0.04, 0.25)), int(size * rng.uniform(0, 0.05)))
        centre = (int(x * len(rgb)), int(y * len(rgb)))
        cv2.ellipse(lines, centre, axes, degrees, 200, 340, int(rng.integers(60, 255)), 1, cv2.LINE_AA)
    lines = cv2.multiply(cv2.GaussianBlur(lines, (0, 0), rng.uniform(0.4, 1.2)), skin, scale=1 / 255)
    return tinted(rgb, np.array([0.7, 0.62, 0.58]) ** rng.uniform(0.5, 1.8), lines)
