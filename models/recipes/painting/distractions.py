"""Things that are no sign, laid on as the signs are, so that a network cannot learn the seams of painting."""

from string import ascii_letters, digits

import cv2
import numpy as np
from numpy.random import Generator

from models.measurements.colour import Plane
from models.recipes.painting.easel import Easel, between, ramp
from models.subject import Labels, Pixels

_SALIVA = (228, 222, 222)


def harmless(rgb: Pixels, mask: Labels, rng: Generator) -> tuple[Pixels, Plane]:
    """The map says where the picture changed. It is not the map of any sign."""
    easel = Easel(rgb, mask, rng)
    kinds = (_glints, _froth, _strings, _shadow, _caption, _own_texture)
    return easel.finished(kinds[rng.integers(len(kinds))](easel))


def _patch(easel: Easel, low: float, high: float) -> Plane:
    return easel.blob(easel.place(easel.depth > 0.05), between(easel.rng, low, high), 0.15)


def _glints(easel: Easel) -> Plane:
    field = _patch(easel, 0.12, 0.4)
    wet = ramp(field, 1.3, 0.7)
    sheen = ramp(easel.papillae() - field * 3, -0.6, 1.2) * easel.rng.uniform(0.3, 0.9)
    easel.lay(np.full_like(easel.rgb, min(255, easel.own_colour[0] * 1.35)), sheen * wet)
    easel.glint(wet)
    return wet


def _froth(easel: Easel) -> Plane:
    """Bubbles in a cluster, or in a line inside each edge."""
    rng, bubbles = easel.rng, np.zeros_like(easel.mask)
    where = _patch(easel, 0.04, 0.14) < 1
    if rng.random() < 0.5:
        line = np.abs(easel.depth + easel.noise(0.15) * 0.012 - rng.uniform(0.08, 0.18)) < 0.012
        where = line & (np.abs(easel.along - 0.5) < rng.uniform(0.12, 0.3))
    places = np.argwhere(where)[:, ::-1]
    for centre in rng.permutation(places)[: min(len(places) // 7 + 1, 250)]:
        radius = between(rng, 0.002, 0.011) * easel.size
        cv2.circle(bubbles, centre * 4, int(radius * 4), int(rng.integers(120, 256)), 1, cv2.LINE_AA, 2)
    froth = cv2.GaussianBlur(bubbles.astype(np.float32) / 255, (3, 3), 0.6)
    film = easel.blurred(where.astype(np.float32), 0.02)
    easel.paint(easel.colour(_SALIVA), np.maximum(froth, film * 0.2) * rng.uniform(0.5, 0.95))
    return np.maximum(froth, film)


def _strings(easel: Easel) -> Plane:
    rng, lines = easel.rng, np.zeros_like(easel.mask)
    steps = np.linspace(-0.5, 0.5, 12)[:, None]
    for _ in range(rng.integers(1, 4)):
        run, bend = np.array([rng.normal(0, 0.08), rng.uniform(0.2, 0.6)]), rng.normal(0, 0.15, 2)
        path = easel.place(easel.depth > 0.05) + (steps * run + steps**2 * bend) * easel.size
        cv2.polylines(lines, [path.astype(np.int32)], False, 255, int(rng.integers(1, 3)), cv2.LINE_AA)
    strings = cv2.GaussianBlur(lines.astype(np.float32) / 255, (0, 0), rng.uniform(0.6, 1.3))
    easel.paint(easel.colour(_SALIVA), strings * ramp(easel.noise(0.04), -2, 1.5) * 0.9)
    return strings


def _shadow(easel: Easel) -> Plane:
    """Of the upper lip on the root, or of anything on one side. It keeps the tongue's hue."""
    rng = easel.rng
    if rng.random() < 0.6:
        edge = easel.along + easel.across**2 * rng.uniform(-0.15, 0.1) + easel.across * rng.normal(0, 0.04)
        shadow = ramp(edge, rng.uniform(0.2, 0.5), rng.uniform(-0.05, 0.14))
        left = rng.uniform(0.2, 0.65)
    else:
        shadow, left = easel.blurred(ramp(_patch(easel, 0.25, 0.5), 1.4, 0.5), 0.1), rng.uniform(0.55, 0.8)
    easel.tint(left ** np.array([1, rng.uniform(1, 1.2), rng.uniform(1, 1.2)]), shadow)
    return shadow


def _caption(easel: Easel) -> Plane:
    rng, letters = easel.rng, np.zeros_like(easel.mask)
    words = "".join(rng.choice(list(ascii_letters + digits + "@#."), rng.integers(3, 11)))
    corner = (easel.place(easel.depth > 0.1) - (easel.size * 0.1, 0)).astype(int)
    scale = easel.size * rng.uniform(0.0012, 0.0026)
    cv2.putText(letters, words, corner, int(rng.integers(5)), scale, 255, 1, cv2.LINE_AA)
    caption = cv2.GaussianBlur(letters.astype(np.float32) / 255, (3, 3), rng.uniform(0.3, 0.7))
    easel.lay(np.full_like(easel.rgb, rng.choice([255, 255, 230, 30])), caption * rng.uniform(0.4, 1))
    return caption


def _own_texture(easel: Easel) -> Plane:
    """A patch from the same place on the other half of the tongue."""
    left, _, width, _ = cv2.boundingRect(easel.mask)
    shift = 2 * left + width - easel.side
    other, depth = (np.roll(cv2.flip(each, 1), shift, 1) for each in (easel.rgb, easel.depth))
    patch = ramp(_patch(easel, 0.1, 0.3), 1.05, easel.rng.uniform(0.6, 0.9)) * ramp(depth, 0.01, 0.05)
    here, there = (np.array(cv2.mean(each, (patch > 0).view(np.uint8))[:3]) for each in (easel.rgb, other))
    easel.lay(cv2.transform(other, np.diag((here + 1) / (there + 1))), patch)
    return patch
