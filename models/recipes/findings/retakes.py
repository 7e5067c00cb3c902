"""Second photos of an unchanged patient, made from the first."""

import cv2
import numpy as np
from numpy.random import Generator

from models.subject import Pixels


def reframed(rng: Generator, rgb: Pixels) -> Pixels:
    """Shifted by up to 2%, turned by up to 3°, rescaled by up to 10% and compressed again."""
    rows, columns = rgb.shape[:2]
    scale = rng.uniform(0.9, 1.1)
    size = np.rint(np.array([columns, rows]) * scale).astype(int)
    matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.uniform(-3, 3), scale)
    matrix[:, 2] += (size - (columns, rows)) / 2 + rng.uniform(-0.02, 0.02, 2) * size
    moved = cv2.warpAffine(rgb, matrix, size.tolist(), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    _, jpeg = cv2.imencode(".jpg", moved[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(85, 96))))
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)


def exposed(rgb: Pixels, gains: float | np.ndarray) -> Pixels:
    """Pixel values times a gain, or one for each channel. A gain of 1.2 is about half as much light again."""
    return cv2.transform(rgb, np.eye(3) * gains)
