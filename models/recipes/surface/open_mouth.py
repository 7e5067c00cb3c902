"""A real face with its mouth drawn open, and a real tongue laid inside it or put out over its lip.

The sources hold hardly any tongue that stays in the mouth. Both kinds are made alike, so that the place of
the tongue is all that tells them apart.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.measurements.colour import Plane
from models.recipes import effects
from models.recipes.effects import Alpha
from models.segmentation.surface import Part
from models.subject import Labels, Pixels

_SIDE = 256
_X, _Y = np.meshgrid(*[np.arange(_SIDE, dtype=np.float32) - _SIDE / 2] * 2)
_ENAMEL = np.array([230, 212, 185])
_THROAT = np.array([150, 62, 62])


@dataclass(frozen=True)
class Opening:
    """The oval between the lips, in the middle of the picture. Lengths are in px."""

    half_width: float
    half_height: float
    lip: float  # the thickness of the lower one


def with_tongue(
    rng: Generator, face: tuple[Pixels, Labels], tongue: tuple[Pixels, Labels], out: bool
) -> tuple[Pixels, Labels]:
    """The picture, and the mask of what shows of the tongue."""
    half_width = rng.uniform(58, 72)
    opening = Opening(half_width, half_width * rng.uniform(0.5, 1.15), half_width * rng.uniform(0.18, 0.36))
    skin, gap = _opened(rng, *face, opening)
    exposure = max(cv2.mean(skin)[0] / 200, 0.8)  # dark skin has teeth as white as any
    throat = (effects.noise_map(rng, _SIDE, 7) * 0.6 + 0.5) * rng.uniform(0.1, 1) * exposure
    rgb = cv2.merge([cv2.convertScaleAbs(throat, alpha=float(part)) for part in _THROAT])
    if rng.random() < 0.6:
        _teeth(rng, rgb, opening, 1, exposure)
    body, alpha = _placed(rng, *tongue, opening, out)
    body = cv2.convertScaleAbs(body, alpha=exposure * rng.uniform(140, 215) / cv2.mean(body, alpha)[0])
    rgb = effects.blended(body, _shadowed(rng, rgb, alpha), alpha)
    teeth = np.zeros_like(rgb)
    for jaw, chance in ((-1, 0.65), (1, 0 if out else 0.5)):
        if rng.random() < chance:
            _teeth(rng, teeth, opening, jaw, exposure)
    in_front = cv2.blur(cv2.inRange(teeth, (12, 12, 12), (255, 255, 255)), (2, 2))
    rgb = effects.blended(effects.blended(teeth, rgb, in_front), skin, gap)
    shown = cv2.min(cv2.min(alpha, gap), 255 - in_front)
    if out:
        over = alpha * (-opening.half_height * 0.3 < _Y)
        rgb = effects.blended(body, effects.blended(rgb, _shadowed(rng, rgb, over), gap), over)
        shown = cv2.max(shown, over)
    return rgb, (shown > 127).view(np.uint8)


def _opened(rng: Generator, rgb: Pixels, labels: Labels, opening: Opening) -> tuple[Pixels, Alpha]:
    """The face with the line between its lips pulled out to an oval, and the gap that this leaves."""
    lips = labels == Part.LIPS
    left, top, width, height = cv2.boundingRect(lips.view(np.uint8))
    columns = np.arange(left, left + width)
    darkest = np.where(lips, rgb[..., 1], 255)[:, columns].argmin(0)
    line = np.polyfit(np.linspace(-1, 1, width), darkest, 2).astype(np.float32)
    x, y = _X / opening.half_width, _Y / opening.half_height
    x *= 1 + y.clip(-1, 1) * rng.uniform(-0.08, 0.15)
    radius = cv2.magnitude(x, y) + 1e-3
    cos, sin = x / radius, y / radius
    beyond: Plane = (1 - 1 / radius) * cv2.magnitude(_X, _Y)
    reach = beyond * float((top + height - line[2]) / opening.lip) + 1
    along = cos * rng.uniform(0.7, 0.92)
    source = left + width / 2 * (1 + along) + reach * cos, line[0] * along**2 + line[2] + reach * sin
    skin = cv2.remap(rgb, *source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.6:  # stretched lips show their wet, red side
        red = (255 * (1.2 - beyond / opening.lip).clip(0, 1)).astype(np.uint8)
        skin = effects.tinted(skin, np.array([1, *rng.uniform(0.75, 1) * rng.normal(1, 0.03, 2)]), red)
    return skin, (255 * (0.5 - beyond / rng.uniform(1.5, 4)).clip(0, 1)).astype(np.uint8)


def _teeth(rng: Generator, rgb: Pixels, opening: Opening, jaw: int, exposure: float) -> None:
    """Draw the upper arch for a `jaw` of -1, and the lower for 1."""
    tooth = opening.half_width * (rng.uniform(0.16, 0.22) if jaw > 0 else rng.uniform(0.22, 0.3))
    showing, narrow = tooth * rng.uniform(-0.35, 0.55), rng.uniform(0.72, 0.98)
    enamel = (_ENAMEL + rng.uniform(-25, 25) * np.array([0.2, 0.6, 1.5])) * exposure * rng.uniform(0.7, 1.1)
    fading = rng.uniform(0.1, 0.45)
    for place in sorted(np.arange(-6.5, 7) if jaw > 0 else np.arange(-3.5, 4), key=abs, reverse=True):
        angle = place * tooth / opening.half_width * (0.95 + abs(place) * 0.02)
        centre = np.array([np.sin(angle) * opening.half_width * narrow, np.cos(angle) * jaw])
        centre[1] *= opening.half_height - showing
        box = (centre + _SIDE / 2 + rng.normal(0, 0.7, 2), (tooth * 1.15, tooth * rng.uniform(1.2, 1.5)), 0)
        colour = enamel * (1 - abs(angle) * fading) * rng.uniform(0.93, 1.05)
        cv2.ellipse(rgb, box, colour * (0.8, 0.7, 0.65), -1, cv2.LINE_AA)
        cv2.ellipse(rgb, (box[0], np.multiply(box[1], 0.8), 0), colour, -1, cv2.LINE_AA)
    cv2.GaussianBlur(rgb, (3, 3), 0, dst=rgb)


def _placed(rng: Generator, rgb: Pixels, mask: Labels, opening: Opening, out: bool) -> tuple[Pixels, Alpha]:
    """The tongue's picture, darker towards the throat, and its alpha."""
    left, top, width, height = cv2.boundingRect(mask)
    root = opening.half_height * rng.uniform(-0.95, -0.2)
    tip = opening.half_height + opening.lip * (rng.uniform(1.1, 3) if out else rng.uniform(-0.9, 0.25))
    breadth = 2 * opening.half_width * (rng.uniform(0.75, 1.02) if out else rng.uniform(0.6, 1))
    scale = np.array([breadth / width, (tip - root) / height])
    corner = _SIDE / 2 + np.array([rng.normal(0, 2) - breadth / 2, root]) - scale * (left, top)
    matrix = np.column_stack([np.diag(scale), corner])
    body, alpha = (cv2.warpAffine(each, matrix, (_SIDE, _SIDE)) for each in (rgb, mask * np.uint8(255)))
    if rng.random() < 0.5:
        body = cv2.GaussianBlur(body, (3, 3), rng.uniform(0.4, 1))
    shadow = ((opening.half_height * 0.7 - _Y) / (opening.half_height * 0.7 - root)).clip(0, 1)
    body = effects.tinted(
        body, rng.uniform(0.3, 1) ** np.array([1, 1.3, 1.3]), (shadow * 255).astype(np.uint8)
    )
    return body, cv2.GaussianBlur(alpha, (0, 0), rng.uniform(0.6, 1.5))


def _shadowed(rng: Generator, rgb: Pixels, alpha: Alpha) -> Pixels:
    shadow = np.roll(cv2.blur(alpha, (9, 9)), rng.integers(0, 6), 0)
    return effects.tinted(rgb, rng.uniform(0.35, 0.9) ** np.array([1, 1.3, 1.3]), shadow)
