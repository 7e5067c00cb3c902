"""Painting on a practice picture: floating-point sRGB from 0 to 255."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import splev, splprep

from models.segmentation.face_regions import fill

Layer: TypeAlias = NDArray[np.float32]

WIDTH, HEIGHT = 1584, 1056  # 3:2, like the camera's frame


def soften(layer: Layer, sigma: float) -> Layer:
    return cv2.GaussianBlur(layer, (0, 0), sigma)


def grain(rng: Generator, sigma: float) -> Layer:
    """Noise with blobs of this size, and a standard deviation of 1."""
    noise = soften(rng.standard_normal((HEIGHT, WIDTH), np.float32), sigma)
    return noise / noise.std()


def shape(corners: ArrayLike, feather: float) -> Layer:
    """How much of each pixel a smooth curve through these points encloses."""
    corners = np.asarray(corners)
    spline, _ = splprep(np.vstack([corners, corners[:1]]).T, s=0, per=True)
    curve = np.transpose(splev(np.linspace(0, 1, 400), spline))
    return soften(fill(np.zeros((HEIGHT, WIDTH), np.uint8), curve).astype(np.float32), feather)


def over(picture: Layer, paint: ArrayLike, alpha: Layer) -> Layer:
    return picture + (np.asarray(paint, np.float32) - picture) * alpha.clip(0, 1)[..., None]


def ramp(start: float, end: float) -> Layer:
    """0 at row `start` and 1 at row `end`."""
    rows = ((np.arange(HEIGHT, dtype=np.float32) - start) / (end - start)).clip(0, 1)
    return np.repeat((rows * rows * (3 - 2 * rows))[:, None], WIDTH, axis=1).astype(np.float32)
