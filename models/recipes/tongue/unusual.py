"""Tongues that the sources lack, and that must be neither cut out of an outline nor called covered."""

from functools import partial

import cv2
from numpy.random import Generator

from models.recipes import painting
from models.subject import Labels, Pixels

_SMALLEST_PX = 900  # of area; on a smaller tongue a sign would be a few pixels


def unusual(rng: Generator, rgb: Pixels, mask: Labels) -> Pixels:
    """Half of all tongues get a sign or two, and some the harsh contrast of a phone's photo."""
    if rng.random() < 0.5 and cv2.countNonZero(mask) > _SMALLEST_PX:
        coating = partial(painting.thick_coating, yellow=rng.random() ** 0.7)
        painters = (painting.lesion, painting.grey_black, coating, painting.peeling, painting.harmless)
        for chosen in rng.choice(len(painters), rng.integers(1, 3), p=(0.42, 0.24, 0.16, 0.06, 0.12)):
            rgb, _ = painters[chosen](rgb, mask, rng)
    if rng.random() < 0.25:
        gain, width = rng.uniform(0.3, 1.5), int(rng.integers(2, 16)) * 2 + 1
        rgb = cv2.addWeighted(rgb, 1 + gain, cv2.blur(rgb, (width, width)), -gain, 0)
    return rgb
