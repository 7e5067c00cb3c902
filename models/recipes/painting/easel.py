"""A tongue being painted: its shape, its own light, and the textures that every painter draws on."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from models.measurements.colour import Plane
from models.subject import Labels, Pixels

Colour: TypeAlias = NDArray[np.float64]  # sRGB, as it would look beside a tongue of the usual colour

_USUAL_TONGUE = np.array([195.0, 140, 140])


def ramp(plane: Plane, low: float, high: float) -> Plane:
    """0 at `low` and 1 at `high`, which may be the smaller."""
    return np.clip((plane - float(low)) / float(high - low), 0, 1)


def between(rng: Generator, low: float, high: float) -> float:
    """A random number that is as likely in one octave as in the next."""
    return float(low * (high / low) ** rng.random())


class Easel:
    """Lengths are fractions of the tongue's size, which is the square root of its area."""

    def __init__(self, rgb: Pixels, mask: Labels, rng: Generator) -> None:
        self.rng, self.rgb, self.mask, self.side = rng, rgb.copy(), mask, len(rgb)
        self.size = cv2.countNonZero(mask) ** 0.5
        self.depth: Plane = cv2.distanceTransform(mask, cv2.DIST_L2, 3) / self.size
        self.inside = ramp(self.depth, 0, 0.015)
        left, top, width, height = cv2.boundingRect(mask)
        steps = np.arange(self.side, dtype=np.float32)
        self.across: Plane = (steps[None] - left) * (2 / width) - 1  # from -1 to 1
        self.along: Plane = (steps[:, None] - top) / height  # 0 at the root and 1 at the tip
        # Red shows the light best, since coating and body reflect about as much of it.
        self.light: Plane = cv2.transform(rgb, np.array([[0.7, 0.3, 0]])).astype(np.float32) / 178
        self.own_colour: Colour = np.array(cv2.mean(rgb, mask)[:3]) + 1
        cast = (self.own_colour / _USUAL_TONGUE) ** 0.3
        self._cast = cast / cast[0] * (200 / self.own_colour[0]) ** 0.4  # as a tone curve would

    def blurred(self, plane: Plane, length: float) -> Plane:
        width = int(length * self.size / 2) * 2 + 1
        return cv2.blur(cv2.blur(plane, (width, width)), (width, width))

    def noise(self, length: float, stretch: float = 1) -> Plane:
        """Blobs of this length, longer down the tongue by `stretch`, with a deviation of about 1."""
        cells = min(self.side / (length * self.size), self.side)
        coarse = self.rng.standard_normal((int(cells / stretch) + 2, int(cells) + 2), np.float32)
        return cv2.resize(coarse, (self.side, self.side), interpolation=cv2.INTER_CUBIC)

    def ragged(self, length: float, stretch: float = 1) -> Plane:
        """Noise with finer noise on top, as natural borders have."""
        return self.noise(length, stretch) * 0.9 + self.noise(length / 3, stretch) * 0.4

    def papillae(self, stretch: float = 1) -> Plane:
        """The photo's own grain, with more of about the same size."""
        own = (self.light - self.blurred(self.light, 0.025)) * 14
        return np.clip(own, -2, 2) + self.noise(between(self.rng, 0.005, 0.013), stretch) * 0.7

    def place(self, where: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The x and y of a random pixel among these, or of any on the tongue if there is none."""
        pixels = np.flatnonzero(where if where.any() else self.mask)
        return np.array(divmod(self.rng.choice(pixels), self.side)[::-1], float)

    def blob(self, centre: NDArray[np.float64], radius: float, roughness: float) -> Plane:
        """A field that is 0 at the centre and 1 on the border of an irregular oval."""
        angle, long = self.rng.uniform(0, np.pi), between(self.rng, 1, 1.5)
        cos, sin = (float(turn(angle) / (radius * self.size)) for turn in (np.cos, np.sin))
        steps = np.arange(self.side, dtype=np.float32)
        x, y = steps[None] - float(centre[0]), steps[:, None] - float(centre[1])
        distance = cv2.magnitude(x * (cos / long) + y * (sin / long), y * (cos * long) - x * (sin * long))
        return distance * (1 + self.ragged(radius * self.rng.uniform(0.4, 0.9)).clip(-2, 2) * roughness)

    def colour(self, *choices: ArrayLike) -> Colour:
        """One of these, mixed with a little of another, and never twice the same."""
        first, second = self.rng.choice(np.array(choices, float), 2)
        mixed = first + (second - first) * self.rng.uniform(0, 0.4)
        return mixed * np.exp(self.rng.normal(0, 0.012, 3) + self.rng.normal(0, 0.04))

    def paint(self, colour: Colour, alpha: Plane, shade: Plane | None = None) -> None:
        """Lay a colour on the tongue, lit as the photo is unless `shade` says otherwise."""
        shade = self.light if shade is None else shade
        layer = cv2.merge([cv2.multiply(shade, float(part), dtype=cv2.CV_8U) for part in colour * self._cast])
        self.lay(layer, alpha)

    def tint(self, gains: ArrayLike, alpha: Plane) -> None:
        """Filter what is there already, as blood or a shadow does."""
        self.lay(cv2.transform(self.rgb, np.diag(np.asarray(gains, float))), alpha)

    def lay(self, layer: Pixels, alpha: Plane) -> None:
        alpha = alpha * self.inside
        self.rgb = cv2.blendLinear(layer, self.rgb, alpha, 1 - alpha)

    def glint(self, where: Plane) -> None:
        """Reflections of the lamp on wet places."""
        sparks = self.noise(between(self.rng, 0.006, 0.02)) * 0.7 + self.noise(0.08) * 0.6
        start = self.rng.uniform(1.3, 2.2)
        white = np.full_like(self.rgb, min(255, self.own_colour[0] * self.rng.uniform(1.2, 1.5)))
        self.lay(white, ramp(sparks, start, start + 0.7) * where * self.rng.uniform(0.5, 0.95))

    def finished(self, sign: Plane) -> tuple[Pixels, Plane]:
        return self.rgb, np.clip(sign * self.inside, 0, 1)
