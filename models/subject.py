"""The tongue or the face, cut out of its photo at a fixed scale.

Everything after segmentation works on this square, so a photo's resolution changes nothing.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

View: TypeAlias = Literal["tongue", "face"]
VIEWS: tuple[View, ...] = ("tongue", "face")

Pixels: TypeAlias = NDArray[np.uint8]
"""Upright sRGB, height x width x 3, in R, G, B order."""
Labels: TypeAlias = NDArray[np.uint8]
"""Height x width. Tongue: 0 or 1. Face: a `Region`."""

SIDE = 384  # px; a tooth mark is then about 20 px wide and a crack 3 px
MARGIN = 0.1  # of the subject's longer side, kept all round for context and for correcting the mask


class Region(IntEnum):
    OUTSIDE = 0
    FOREHEAD = 1
    ZYGOMA = 2
    CHEEK = 3
    NOSE = 4
    LIPS = 5
    JAW = 6
    REST = 7


FACE_REGIONS = {each.name.lower(): each for each in Region if each not in (Region.OUTSIDE, Region.REST)}


@dataclass(frozen=True)
class Square:
    """Where the cut lies in the photo, in fractions of the photo's width and height. It may overhang."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def around(cls, box: tuple[float, float, float, float], shape: tuple[int, ...]) -> "Square":
        """The square round a box (left, top, width, height), given in pixels of an array of this shape."""
        left, top, width, height = box
        side = max(width, height) * (1 + 2 * MARGIN)
        rows, columns = shape[:2]
        left, top = left + (width - side) / 2, top + (height - side) / 2
        return cls(float(left / columns), float(top / rows), float(side / columns), float(side / rows))

    def widened(self, factor: float) -> "Square":
        width, height = self.width * factor, self.height * factor
        return Square(
            self.left - (width - self.width) / 2, self.top - (height - self.height) / 2, width, height
        )

    def cut(self, image: NDArray[np.uint8], side: int = SIDE) -> NDArray[np.uint8]:
        """Resample this square of the photo. What overhangs the photo is black."""
        rows, columns = image.shape[:2]
        left, top = self.left * columns, self.top * rows
        width, height = self.width * columns, self.height * rows
        x0, y0 = max(int(left) - 2, 0), max(int(top) - 2, 0)
        part = image[y0 : int(top + height) + 3, x0 : int(left + width) + 3]
        scale = 1.0
        if width > side:  # shrink by averaging first: the warp alone would alias
            scale = max(side / width, 1 / min(part.shape[:2]))  # a sliver keeps one row
            part = cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        to_part = _placed(
            (left - x0) * scale, (top - y0) * scale, width * scale / side, height * scale / side
        )
        return cv2.warpAffine(part, to_part, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    def paste(self, layer: NDArray[np.uint8], size: tuple[int, int], smooth: bool) -> NDArray[np.uint8]:
        """The inverse of `cut`: lay a square layer on a blank photo of this (width, height)."""
        step_x, step_y = self.width * size[0] / len(layer), self.height * size[1] / len(layer)
        to_photo = _placed(self.left * size[0], self.top * size[1], step_x, step_y)
        return cv2.warpAffine(layer, to_photo, size, flags=cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)


def _placed(left: float, top: float, step_x: float, step_y: float) -> NDArray[np.float64]:
    """The affine map from a square's pixel centres to those of the picture in which it has this corner."""
    return np.array([[step_x, 0, left + (step_x - 1) / 2], [0, step_y, top + (step_y - 1) / 2]])


@dataclass(frozen=True, eq=False)
class Subject:
    view: View
    square: Square
    rgb: Pixels  # SIDE x SIDE
    labels: Labels  # SIDE x SIDE
    landmarks: NDArray[np.float32] | None = None  # faces: Face Mesh's 468 (x, y, z), in the square's px

    @classmethod
    def from_labels(cls, view: View, rgb: Pixels, labels: Labels, square: Square | None = None) -> "Subject":
        """From a mask over the whole photo, at any resolution. The mask must not be empty."""
        square = square or Square.around(cv2.boundingRect(labels), labels.shape)
        outside = 255 - square.cut(np.uint8(255) * (labels > 0))
        parts = [square.cut(np.uint8(255) * (labels == value)) for value in range(1, int(labels.max()) + 1)]
        return cls(view, square, square.cut(rgb), np.argmax([outside, *parts], axis=0).astype(np.uint8))

    def labels_on_photo(self, size: tuple[int, int]) -> Labels:
        """The mask over a whole photo of this (width, height)."""
        if self.view == "face":
            return self.square.paste(self.labels, size, smooth=False)
        soft = cv2.GaussianBlur(self.labels * np.uint8(255), (3, 3), 0.7)  # no stair steps when enlarged
        return (self.square.paste(soft, size, smooth=True) > 127).astype(np.uint8)
