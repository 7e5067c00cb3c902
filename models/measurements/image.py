"""A subject as it is measured: at half its size, in Lab, with its glare found."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.measurements.colour import Mask, Plane
from models.subject import SIDE, Labels, Pixels, Subject
from resources.colour import picture_lab

# A tongue is 160 px across here, so any photo that shows it larger has the same detail and the same values.
SCALE = SIDE // 2
_GLINT = 1.25  # times the surroundings in the weakest channel; papillae stay under it on the training sets
_BURNT_OUT = 248  # in every channel: white whatever its size


@dataclass(frozen=True, eq=False)
class MeasuredImage:
    rgb: Pixels
    lab: Plane
    labels: Labels
    inside: Mask
    glare: Mask

    @classmethod
    def of(cls, subject: Subject) -> "MeasuredImage":
        rgb = halved(subject.rgb)
        corners = [subject.labels[row::2, column::2] for row in (0, 1) for column in (0, 1)]
        # A pixel that straddles an outline is part background, and belongs to nothing.
        labels = corners[0] * np.logical_and.reduce([corner == corners[0] for corner in corners[1:]])
        inside = labels > 0
        red, green, blue = cv2.split(rgb)
        white = cv2.min(cv2.min(red, green), blue)  # a reflection adds the lamp's white to every channel
        shine = (white + np.float32(1)) / (surroundings(white, inside, 5) + np.float32(1))
        glints = inside & ((shine > _GLINT) | (white >= _BURNT_OUT))
        with_halo = cv2.dilate(glints.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        return cls(rgb, picture_lab(rgb), labels, inside, with_halo & inside)

    @property
    def matte(self) -> Mask:
        return self.inside & ~self.glare


def halved(image: Pixels) -> Pixels:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def enlarged(mask: Mask) -> Mask:
    """A mask at the subject's size, with a smooth outline."""
    return cv2.resize(mask.view(np.uint8) * np.uint8(255), (SIDE, SIDE)) > 127


def shrunk(mask: Mask, by_px: int) -> Mask:
    return cv2.erode(mask.view(np.uint8), disc(by_px)).view(bool)


def grown(mask: Mask, by_px: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), disc(by_px)).view(bool)


def disc(radius_px: int) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2)


def smoothed(plane: Plane, where: Mask, sigma_px: float) -> Plane:
    """A blur that takes nothing from outside `where`, and fills its small holes."""
    weight = where.astype(np.float32)
    return cv2.GaussianBlur(plane * weight, (0, 0), sigma_px) / (
        cv2.GaussianBlur(weight, (0, 0), sigma_px) + 1e-6
    )


def surroundings(plane: Pixels, inside: Mask, cells: int) -> Pixels:
    """The median over a square of so many 4 px cells. The dark mouth round a tongue must not lower it."""
    filled = np.where(inside, plane, np.uint8(cv2.mean(plane, inside.view(np.uint8))[0]))
    coarse = cv2.resize(filled, (SCALE // 4, SCALE // 4), interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.medianBlur(coarse, cells), (SCALE, SCALE))
