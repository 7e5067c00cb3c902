"""Random effects, so that a network learns a tongue's form and not one instrument's colours."""

from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.subject import Pixels

Alpha: TypeAlias = NDArray[np.uint8]  # how much of each pixel is covered, from 0 to 255
Cutout: TypeAlias = NDArray[np.uint8]  # an RGBA square
Point: TypeAlias = NDArray[np.float64]  # x and y, in px

_SIGNS = {"symbols", "town"}  # Tux Paint's letters, coins and road signs would crowd out its photos
_COATINGS = ((235, 230, 225), (215, 190, 110), (150, 120, 60), (90, 85, 80), (40, 35, 30))


def blended(top: Pixels, bottom: Pixels, alpha: Alpha) -> Pixels:
    weight = alpha.astype(np.float32) / 255
    return cv2.blendLinear(top, bottom, weight, 1 - weight)


def tinted(rgb: Pixels, gains: NDArray[np.float64], alpha: Alpha) -> Pixels:
    return blended(cv2.transform(rgb, np.diag(gains)), rgb, alpha)


def noise_map(rng: Generator, side: int, cells: int | np.integer, channels: int = 1) -> NDArray[np.float32]:
    """Smooth noise from about 0 to 1."""
    coarse = rng.random((cells, cells, channels), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def plain(rng: Generator, side: int) -> Pixels:
    colour = rng.uniform(0, 255, 3) if rng.random() < 0.5 else np.full(3, rng.uniform(0, 255))
    mottle = (noise_map(rng, side, rng.integers(2, 24), 3) - 0.5) * float(rng.uniform(0, 1) ** 3 * 200)
    return np.clip(colour + mottle, 0, 255).astype(np.uint8)


def recoloured(rng: Generator, rgb: Pixels, mask: Alpha, size: float) -> Pixels:
    """Tongues that the sources lack (purple, very pale, thickly or darkly coated), and darker skin."""
    soft = cv2.GaussianBlur(mask, (0, 0), max(size * rng.uniform(0.01, 0.05), 0.5))
    if rng.random() < 0.4:
        gains = np.exp(rng.normal(0, 0.09, 3) + rng.normal(0, 0.12))
        if rng.random() < 0.4:  # crimson: red stays, and green and blue fall far
            gains[1:] *= rng.uniform(0.45, 0.85)
        rgb = tinted(rgb, gains, soft)
    if rng.random() < 0.15:
        darker = cv2.transform(rgb, np.diag(rng.uniform(0.3, 0.8) ** np.array([1, 1.1, 1.2])))
        rgb = blended(rgb, darker, soft)
    if rng.random() < 0.2:
        depth = cv2.distanceTransform((mask > 127).view(np.uint8), cv2.DIST_L2, 3)
        inward = np.minimum(depth / (size * rng.uniform(0.1, 0.3)), 1)
        patches = noise_map(rng, len(rgb), rng.integers(4, 16)) * 1.5 + noise_map(rng, len(rgb), 96) * 0.4
        alpha = np.clip(inward * patches * rng.uniform(0.3, 0.8), 0, 0.9)
        colour = np.array(_COATINGS[rng.integers(len(_COATINGS))]) / 170
        coated = cv2.transform(rgb, np.outer(colour, [0.4, 0.4, 0.2]))
        rgb = blended(coated, rgb, (alpha * 255).astype(np.uint8))
    if rng.random() < 0.25:  # the root in the shadow of the upper lip
        _, top, _, height = cv2.boundingRect(mask)
        fade = np.clip(1 - (np.arange(len(rgb)) - top) / (height * rng.uniform(0.2, 0.6) + 1), 0, 1)
        alpha = (soft * fade[:, None] * rng.uniform(0.3, 0.85)).astype(np.uint8)
        rgb = blended(np.zeros_like(rgb), rgb, alpha)
    return rgb


def photographed(rng: Generator, rgb: Pixels, size: float) -> Pixels:
    """Another lamp, exposure, lens and JPEG engine. `size` is the subject's, in px."""
    return recorded(rng, _softened(rng, relit(rng, rgb), size))


def relit(rng: Generator, rgb: Pixels) -> Pixels:
    side = len(rgb)
    if rng.random() < 0.4:
        light = np.exp((noise_map(rng, side, rng.integers(2, 5)) - 0.6) * rng.uniform(0, 1.3))
        rgb = cv2.multiply(rgb, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    if rng.random() < 0.88:
        saturation = np.exp(rng.normal(-0.08, 0.28))
        mix = saturation * np.eye(3) + (1 - saturation) * np.array([[0.3, 0.59, 0.11]])
        exposure = np.exp(rng.normal(-0.15, 0.3) if rng.random() < 0.93 else rng.uniform(-1.8, 0.9))
        gains = np.exp(rng.normal(0, 0.08, (3, 1))) * exposure
        rgb = cv2.transform(rgb, gains * (mix + rng.normal(0, 0.025, (3, 3))))
        curve = np.linspace(0, 1, 256) ** np.exp(rng.normal(0.03, 0.22))
        haze = rng.uniform(0, 0.15) * (rng.random() < 0.3)
        rgb = cv2.LUT(rgb, (255 * (haze + (1 - haze) * curve)).astype(np.uint8))
    return rgb


def _softened(rng: Generator, rgb: Pixels, size: float) -> Pixels:
    softness = rng.random()
    if softness < 0.25:
        rgb = cv2.GaussianBlur(rgb, (0, 0), 0.3 + size * 0.03 * rng.random() ** 3)
    elif softness < 0.32:
        length, angle = int(size * rng.uniform(0.01, 0.05)) + 1, rng.uniform(0, np.pi)
        reach = np.rint(length * np.array([np.cos(angle), np.sin(angle)])).astype(int)
        streak = cv2.line(np.zeros((2 * length + 1,) * 2, np.float32), length - reach, length + reach, 1)
        rgb = cv2.filter2D(rgb, -1, streak / streak.sum())
    elif softness < 0.45:
        rgb = cv2.addWeighted(rgb, 1.8, cv2.GaussianBlur(rgb, (0, 0), 1.2), -0.8, 0)
    return rgb


def recorded(rng: Generator, rgb: Pixels) -> Pixels:
    if rng.random() < 0.3:
        noise = rng.standard_normal(rgb.shape, np.float32) * float(rng.uniform(1, 7))
        rgb = cv2.add(rgb, noise, dtype=cv2.CV_8U)
    if rng.random() < 0.3:
        _, data = cv2.imencode(".jpg", rgb, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))))
        rgb = cv2.imdecode(data, cv2.IMREAD_COLOR)
    return rgb


def load_things(folder: Path) -> list[Cutout]:
    """The cut-out PNGs under this folder."""
    files = sorted(
        file for file in folder.rglob("*.[pP][nN][gG]") if not _SIGNS & set(file.relative_to(folder).parts)
    )
    pictures = (cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_UNCHANGED) for file in files)
    return [
        cv2.cvtColor(cv2.resize(picture, (192, 192), interpolation=cv2.INTER_AREA), cv2.COLOR_BGRA2RGBA)
        for picture in pictures
        if picture is not None and picture.shape[2:] == (4,) and picture.dtype == np.uint8
    ]


def with_cutout(
    rng: Generator, rgb: Pixels, rgba: Cutout, centre: Point, size: float
) -> tuple[Pixels, Alpha]:
    """The picture with a cut-out laid over it at any angle, and how much of each pixel it hides."""
    middle = len(rgba) / 2
    matrix = cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 360), size / len(rgba))
    matrix[:, 2] += centre - middle
    layer = cv2.warpAffine(rgba, matrix, rgb.shape[1::-1])
    return blended(np.ascontiguousarray(layer[..., :3]), rgb, layer[..., 3]), layer[..., 3]


def tinted_pink(rng: Generator, rgba: Cutout) -> Cutout:
    green = rng.uniform(0.4, 0.8)
    colour = np.array([1, green, green * rng.uniform(0.8, 1.25)]) * rng.uniform(0.9, 1.7)
    return np.dstack([cv2.transform(rgba[..., :3].copy(), np.outer(colour, [0.5, 0.35, 0.15])), rgba[..., 3]])


def drawn_shape(rng: Generator, skin: Pixels) -> Cutout:
    """A hand, a flower, a finger or a ball, rounded by shading and filled with real skin."""
    side, kind = 192, rng.integers(4)
    parts = [((96.0, 96.0), (rng.uniform(60, 180), rng.uniform(110, 185)), 0.0)]
    if kind == 0:
        spread = rng.uniform(0, 14)
        fingers = [
            ((96 + n * (19 + spread / 2), 60.0), (21.0, 115.0), n * spread) for n in (-1.5, -0.5, 0.5, 1.5)
        ]
        parts = [*fingers, ((45.0, 125.0), (24.0, 80.0), -40.0), ((96.0, 135.0), (88.0, 108.0), 0.0)]
    elif kind == 1:
        angles, width = np.linspace(0, 2 * np.pi, rng.integers(4, 13), endpoint=False), rng.uniform(25, 70)
        parts = [((96 + 48 * np.cos(a), 96 + 48 * np.sin(a)), (90.0, width), np.degrees(a)) for a in angles]
    elif kind == 2:
        parts = [((96.0, 96.0), (rng.uniform(30, 60), 190.0), 0.0)]
    alpha, shade = np.zeros((side, side), np.uint8), np.ones((side, side), np.float32)
    for part in parts:
        one = cv2.ellipse(np.zeros_like(alpha), part, 255, -1, cv2.LINE_AA)
        rounded = 1.05 - 0.45 * np.exp(-cv2.distanceTransform(one, cv2.DIST_L2, 3) / rng.uniform(2, 10))
        alpha, shade = np.maximum(alpha, one), np.where(one > 127, rounded, shade).astype(np.float32)
    fill = cv2.multiply(cv2.resize(skin, (side, side)), cv2.merge([shade] * 3), dtype=cv2.CV_8U)
    rgba = np.dstack([fill, alpha])
    return tinted_pink(rng, rgba) if rng.random() < (0.8 if kind == 1 else 0.3) else rgba
