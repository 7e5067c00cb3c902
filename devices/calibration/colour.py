"""Brightness and colour differences on the chart. Its Lab values are under D50, as its maker gives them."""

import numpy as np

from resources.colour import D50, Floats


def luminance(linear: Floats) -> Floats:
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
