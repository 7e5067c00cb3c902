"""Thick, grey-black and peeled coatings."""

import cv2
import numpy as np
from numpy.random import Generator

from models.measurements.colour import Plane
from models.recipes.painting.easel import Colour, Easel, between, ramp
from models.subject import Labels, Pixels

_YELLOWNESS = (0, 0.3, 0.6, 0.85, 1)
_PASTES = np.array([(212, 198, 196), (208, 190, 162), (204, 172, 116), (194, 146, 76), (174, 114, 56)])
_DARKS = ((32, 28, 28), (48, 46, 46), (58, 40, 28), (54, 47, 36), (78, 74, 74), (100, 96, 94), (74, 56, 44))
_FRINGES = ((170, 135, 75), (140, 100, 60), (185, 165, 110), (135, 125, 85))
_BARE = ((190, 88, 95), (175, 70, 80), (195, 108, 112), (165, 80, 98), (200, 95, 90))


def thick_coating(rgb: Pixels, mask: Labels, rng: Generator, yellow: float) -> tuple[Pixels, Plane]:
    """A greasy paste that hides the body, from white at 0 to deep yellow or orange-brown at 1."""
    easel = Easel(rgb, mask, rng)
    cover = _coat(easel, yellow, rng.uniform(0.68, 0.95), reach=rng.uniform(0.65, 1.1))
    if rng.random() < 0.5:
        easel.glint(cover)
    return easel.finished(cover)


def grey_black(rgb: Pixels, mask: Labels, rng: Generator) -> tuple[Pixels, Plane]:
    """Unlike the root's shadow, it follows the papillae, spares the edges and is grey rather than red."""
    easel = Easel(rgb, mask, rng)
    if rng.random() < 0.6:
        _coat(easel, rng.random() ** 2 * 0.7, rng.uniform(0.3, 0.85), reach=rng.uniform(0.8, 1.1))
    extent = rng.random()
    width, length = (0.25 + 0.65 * extent) * rng.uniform(0.8, 1.2), 0.2 + 0.38 * extent
    across, along = easel.across - rng.normal(0, 0.07), easel.along - rng.uniform(0.18, 0.48)
    field = 1 - np.sqrt((across / width) ** 2 + (along / length) ** 2)
    field = np.minimum(field, easel.depth * 5 - 0.15 + ramp(easel.along, 0.2, 0) * 0.5)
    if rng.random() < 0.25:  # two bands, one on each side of the groove
        field -= np.exp(-((across / rng.uniform(0.06, 0.18)) ** 2)) * rng.uniform(0.2, 0.6)
    stretch = rng.uniform(2, 5) if rng.random() < 0.45 else 1  # hairy or granular
    grain = easel.papillae(stretch)
    field += easel.ragged(rng.uniform(0.06, 0.2), stretch**0.5) * rng.uniform(0.03, 0.12)
    tufts, soft = field + grain * rng.uniform(0.03, 0.16), rng.uniform(0.25, 0.85)
    if rng.random() < 0.5:
        fringe = ramp(tufts, -rng.uniform(0.25, 0.6), 0.15) * ramp(easel.depth, 0.01, 0.1)
        easel.paint(easel.colour(*_FRINGES), fringe * rng.uniform(0.4, 0.85))
    clumps: Plane = easel.ragged(between(rng, 0.025, 0.09), stretch**0.5) * 0.7 + grain * 0.5
    alpha = ramp(tufts, -0.18, soft) * (1 - ramp(clumps, -0.5, 2) * rng.uniform(0.1, 0.55))
    shade = easel.light * (1 + clumps * rng.uniform(0.05, 0.22))
    easel.paint(easel.colour(*_DARKS), alpha * rng.uniform(0.72, 1), shade)
    sign = ramp(field, -0.05, soft * 0.5)
    if rng.random() < 0.5:
        easel.glint(sign * 0.7)
    return easel.finished(sign)


def peeling(rgb: Pixels, mask: Labels, rng: Generator) -> tuple[Pixels, Plane]:
    """Smooth red patches where the coating has gone. Those of a geographic tongue have white rims."""
    easel = Easel(rgb, mask, rng)
    cover = _coat(easel, rng.random() ** 2 * 0.6, rng.uniform(0.3, 0.8), reach=rng.uniform(0.95, 1.2))
    count, coated = rng.choice([1, 1, 2, 3, 4]), (cover > 0.7) & (easel.along > 0.15)
    radius = rng.uniform(0.12, 0.36) / count**0.35
    radii = radius * rng.uniform(0.6, 1.2, count)
    blobs = [(easel.blob(easel.place(coated), each, rng.uniform(0.05, 0.2)) - 1) * each for each in radii]
    beyond = np.minimum.reduce(blobs).astype(np.float32) + easel.noise(0.012) * rng.uniform(0.001, 0.005)
    soft = between(rng, 0.005, 0.025)
    bare = ramp(beyond, soft, -soft)
    if rng.random() < 0.5:
        rim = ramp(beyond, rng.uniform(0.02, 0.045), 0.008) * ramp(easel.noise(0.15), -1.2, 0.4)
        easel.paint(easel.colour((222, 212, 205), (220, 208, 180)), rim * rng.uniform(0.5, 0.95))
    smooth = easel.blurred(easel.light, 0.03) * 0.45 + easel.light * 0.55
    shade = smooth * (1 + easel.noise(0.07) * 0.025 - ramp(beyond, -0.03, 0) * rng.uniform(0, 0.08))
    tip = np.array(cv2.mean(rgb, mask * ((easel.depth < 0.1) & (easel.along > 0.5)))[:3]) + 1
    body, redder = tip * (190 / tip[0]), rng.uniform(0.15, 0.9)
    islands = 1 - ramp(easel.ragged(0.08), 0, 2) * rng.uniform(0.1, 0.5)
    easel.paint(body + (easel.colour(*_BARE) - body) * redder, bare * islands * rng.uniform(0.8, 1), shade)
    if rng.random() < 0.5:  # the fungiform papillae remain
        easel.tint((1.08, 1.15, 1.15), bare * ramp(easel.noise(0.012), 1.2, 2))
    if rng.random() < 0.6:
        easel.glint(bare)
    return easel.finished(bare)


def _coat(easel: Easel, yellow: float, opacity: float, reach: float) -> Plane:
    """Lay a coating that thins towards the edges and ends at `reach` of the length. Returns where it is."""
    rng = easel.rng
    edge = (easel.depth - rng.uniform(0.01, 0.06)) / rng.uniform(0.08, 0.2) + ramp(easel.along, 0.25, 0)
    front = (reach - easel.along - easel.across**2 * rng.uniform(0.05, 0.35)) / rng.uniform(0.15, 0.4)
    field = np.minimum(edge, front) + easel.ragged(0.12, 2) * rng.uniform(0.04, 0.14)
    grain = easel.papillae(between(rng, 1, 2))
    alpha = ramp(field + grain * rng.uniform(0.04, 0.15), 0, 1) * opacity
    alpha *= 1 - ramp(easel.ragged(between(rng, 0.04, 0.15), 2), -0.5, 2) * rng.uniform(0.05, 0.35)
    if rng.random() < 0.5:  # red papillae show through
        alpha *= 1 - ramp(easel.noise(0.011) + easel.along, 2, 2.9) * 0.7
    shade = easel.light * (1 + grain * rng.uniform(0.005, 0.04) + easel.noise(0.05, 2.5) * 0.02)
    easel.paint(easel.colour(_paste(yellow * rng.uniform(0.45, 0.85))), alpha, shade)
    if yellow > 0.1:  # the stain is deepest in the middle
        middle = ramp(field - np.abs(easel.across) * rng.uniform(0.3, 1.3), -0.1, 1.1)
        easel.paint(easel.colour(_paste(yellow)), middle * alpha, shade)
    return ramp(field, 0.2, 0.7)


def _paste(yellow: float) -> Colour:
    return np.array([np.interp(yellow, _YELLOWNESS, channel) for channel in _PASTES.T])
