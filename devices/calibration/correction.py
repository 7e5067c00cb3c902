"""The map from a camera's pixels to true sRGB: a tone curve a channel, then a matrix."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import cv2
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from resources.colour import D50, STEPS, Floats, decode, encode, steps_to_bytes, to_lab
from resources.language import Text, text

Method: TypeAlias = Literal["matrix", "curve", "curve_roots", "curves_roots"]
METHODS: dict[Method, Text] = {
    "matrix": text("a matrix"),
    "curve": text("a tone curve and a matrix"),
    "curve_roots": text("a tone curve and a root polynomial"),
    "curves_roots": text("three tone curves and a root polynomial"),
}

CURVE_LEVELS = np.linspace(0, 1, 18)  # every fifteenth of the 256 levels
TERMS = 7
_BAND_PIXELS = 40_000  # corrected at a time: the working copies stay in the processor's cache

_Number: TypeAlias = Annotated[float, Meta(ge=-1e4, le=1e4)]
_Gain: TypeAlias = Annotated[float, Meta(gt=0, le=1e4)]
Gains: TypeAlias = tuple[_Gain, _Gain, _Gain]
_Curve: TypeAlias = Annotated[list[_Number], Meta(min_length=len(CURVE_LEVELS), max_length=len(CURVE_LEVELS))]
_Row: TypeAlias = Annotated[list[_Number], Meta(min_length=TERMS, max_length=TERMS)]


def terms(linear: Floats) -> Floats:
    """R, G, B, 1 (stray light), and the roots of RG, GB and BR, which scale with exposure as R does."""
    roots = np.sqrt(linear * np.roll(linear, -1, axis=-1))
    return np.concatenate([linear, np.ones_like(linear[..., :1]), roots], axis=-1)


def developed(levels: Floats, gains: Gains | None) -> Floats:
    """The white balance and gamma that an industrial camera leaves out. With no gains, it did both."""
    return levels if gains is None else encode(np.minimum(levels * gains, 1))


@dataclass(frozen=True)
class Correction:
    method: Method
    curves: tuple[_Curve, _Curve, _Curve]  # R, G, B: the sRGB level that each of CURVE_LEVELS stands for
    matrix: tuple[_Row, _Row, _Row]  # from `terms` to linear sRGB
    gains: Gains | None = None  # for a camera whose levels are linear in light; they come before the curves

    def linear(self, encoded: Floats) -> Floats:
        """The light in each of the camera's own channels, before the matrix. One colour a row."""
        inputs = developed(encoded, self.gains)
        levels = np.stack([np.interp(inputs[:, c], CURVE_LEVELS, self.curves[c]) for c in range(3)], axis=-1)
        return decode(np.maximum(levels, 0))

    def lab(self, encoded: Floats) -> Floats:
        """The corrected colours under D50, as the chart's are given. One colour a row."""
        return to_lab(terms(self.linear(encoded)) @ np.array(self.matrix).T, D50)

    def apply(self, rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The same sums as `terms` and the matrix, arranged for speed on a picture."""
        every_level = np.linspace(0, 1, 256).repeat(3).reshape(-1, 3)
        root_table = np.sqrt(self.linear(every_level)).astype(np.float32)[None]
        matrix = np.array(self.matrix, np.float32) * STEPS
        next_channel = np.roll(np.eye(3, dtype=np.float32), -1, axis=0)
        corrected = np.empty(rgb.shape, np.uint8)
        rows = max(_BAND_PIXELS // rgb.shape[1], 1)
        for top in range(0, len(rgb), rows):
            roots = cv2.LUT(rgb[top : top + rows], root_table)
            linear = cv2.transform(roots * roots, matrix[:, :4])
            if matrix[:, 4:].any():
                linear += cv2.transform(roots * cv2.transform(roots, next_channel), matrix[:, 4:])
            corrected[top : top + rows] = steps_to_bytes(linear)
        return corrected
