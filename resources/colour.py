"""sRGB and CIELAB, on arrays whose last axis holds the three channels. One colour or a whole picture will do.

`encoded` is sRGB from 0 to 1, and `linear` is its light. OpenCV's own Lab conversion is not used: it knows
only D65, builds tables for 0.1 s at first use, and is out by up to half a unit.
"""

from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

# A white is given as the matrix from linear sRGB to XYZ, divided by that white. Tongues and faces are
# measured under D65. The chart's maker publishes its colours under D50, which is reached by Bradford's rule.
_SRGB = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
D65 = _SRGB / _SRGB.sum(axis=1, keepdims=True)
D50 = np.array(
    [[0.4360747, 0.3850649, 0.1430804], [0.2225045, 0.7168786, 0.0606169], [0.0139322, 0.0971045, 0.7141733]]
) / np.array([[0.96422], [1.0], [0.82521]])
STEPS = 65535  # of linear light; the darkest sRGB level is still 20 of them

_TO_LAB = np.array([[0.0, 116, 0, -16], [500, -500, 0, 0], [0, 200, -200, 0]])
_FROM_LAB = np.array([[1, 116 / 500, 0, 16], [1, 0, 0, 16], [1, 0, -116 / 200, 16]]) / 116
_KNEE, _TOE_SLOPE = 6 / 29, 841 / 108  # below the knee, a straight line takes the cube root's place


def decode(encoded: Floats) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((np.abs(encoded) + 0.055) / 1.055) ** 2.4)


def encode(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def to_bytes(linear: Floats) -> NDArray[np.uint8]:
    return np.rint(encode(np.clip(linear, 0, 1)) * 255).astype(np.uint8)


def steps_to_bytes(steps: NDArray[np.float32]) -> NDArray[np.uint8]:
    """`to_bytes` by a table, which is quicker on a picture. It takes linear light times STEPS."""
    return cv2.LUT(cv2.add(steps, 0, dtype=cv2.CV_16U), _encoding_table())  # `add` rounds and clips at once


def to_lab(linear: NDArray[Any], white: Floats) -> NDArray[Any]:
    xyz = cv2.transform(linear.reshape(1, -1, 3), white)
    root = cv2.exp(cv2.log(np.maximum(xyz, _KNEE**3)) / 3) + np.minimum(xyz - _KNEE**3, 0) * _TOE_SLOPE
    return cv2.transform(root, _TO_LAB).reshape(linear.shape)


def from_lab(lab: NDArray[Any], white: Floats) -> NDArray[Any]:
    root = cv2.transform(lab.reshape(1, -1, 3), _FROM_LAB)
    xyz = cv2.pow(np.maximum(root, _KNEE), 3) + np.minimum(root - _KNEE, 0) / _TOE_SLOPE
    return cv2.transform(xyz, np.linalg.inv(white)).reshape(lab.shape)


def picture_lab(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """An sRGB picture under D65."""
    return to_lab(cv2.LUT(rgb, _decoding_table()), D65)


def lab_slope(linear: Floats, white: Floats) -> Floats:
    """The 3 x 3 derivative of Lab by linear sRGB, at each colour."""
    slope = np.maximum(linear @ white.T, _KNEE**3) ** (-2 / 3) / 3
    return (_TO_LAB[:, :3] * slope[..., None, :]) @ white


def unexplained_colour(colours: Floats, lightness: Floats, degree: int) -> Floats:
    """What is left of each colour after a polynomial in its lightness is fitted to them all.

    In a grey, sepia or otherwise tinted picture each lightness has one colour, so nothing is left.
    """
    powers = np.vander(lightness, degree + 1)
    # NumPy's least squares would wake its threads, which then spin on the cores that the networks need.
    fit = cv2.solve(powers, colours, flags=cv2.DECOMP_SVD | cv2.DECOMP_NORMAL)[1]
    return colours - np.einsum("pk,kc->pc", powers, fit)


def luminance(linear: Floats) -> Floats:
    """Under D50, as the chart is measured."""
    return linear @ D50[1]


def delta_e_ab(first: Floats, second: Floats) -> Floats:
    return np.linalg.norm(first - second, axis=-1)


def delta_e00(first: Floats, second: Floats) -> Floats:
    """CIEDE2000 between Lab colours."""
    lab = np.stack(np.broadcast_arrays(first, second))
    stretch = 1.5 - _vividness(np.hypot(lab[..., 1], lab[..., 2]).mean(0)) / 2
    opponent = lab[..., 1] * stretch + 1j * lab[..., 2]
    chroma, hue = np.abs(opponent), np.angle(opponent) % (2 * np.pi)
    turn = hue[1] - hue[0]
    turn = turn - 2 * np.pi * np.sign(turn) * (np.abs(turn) > np.pi)
    mean_hue = np.degrees(hue[0] + turn / 2) % 360
    mean_chroma, from_middle = chroma.mean(0), (lab[..., 0].mean(0) - 50) ** 2
    by_hue = 1 + sum(
        weight * np.cos(np.radians(order * mean_hue + phase))
        for order, weight, phase in ((1, -0.17, -30), (2, 0.24, 0), (3, 0.32, 6), (4, -0.20, -63))
    )
    in_lightness = (lab[1, ..., 0] - lab[0, ..., 0]) / (1 + 0.015 * from_middle / np.sqrt(20 + from_middle))
    in_chroma = (chroma[1] - chroma[0]) / (1 + 0.045 * mean_chroma)
    in_hue = 2 * np.sqrt(chroma[0] * chroma[1]) * np.sin(turn / 2) / (1 + 0.015 * mean_chroma * by_hue)
    blue_turn = np.radians(60) * np.exp(-(((mean_hue - 275) / 25) ** 2))
    rotation = -2 * _vividness(mean_chroma) * np.sin(blue_turn)
    return np.sqrt(in_lightness**2 + in_chroma**2 + in_hue**2 + rotation * in_chroma * in_hue)


def _vividness(chroma: Floats) -> Floats:
    return np.sqrt(chroma**7 / (chroma**7 + 25.0**7))


@cache
def _decoding_table() -> NDArray[np.float32]:
    return decode(np.arange(256) / 255).astype(np.float32)


@cache
def _encoding_table() -> NDArray[np.uint8]:
    return to_bytes(np.linspace(0, 1, STEPS + 1))
