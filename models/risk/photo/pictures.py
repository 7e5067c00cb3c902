"""What a network is shown: the tongue, the face or one of its regions, alone on black."""

import cv2
import numpy as np

from models.measurements.names import REGION_TITLES
from models.subject import FACE_REGIONS, Labels, Pixels, Subject, View
from resources.language import UserError, text

SIDE = 224  # px; what all the pretrained encoders were trained at
GRID = 7  # an encoder answers with GRID x GRID tokens
TONGUE_RIM_PX = 5  # kept round the mask, so that tooth marks show even where the outline smooths them

REGION_NAMES = {"face": REGION_TITLES["face"]} | {
    name: REGION_TITLES[f"face.{name}"] for name in FACE_REGIONS
}


def view_of(part: str) -> View:
    return "tongue" if part == "tongue" else "face"


def part_mask(subject: Subject, part: str) -> Labels:
    if part == "tongue":
        rim = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * TONGUE_RIM_PX + 1,) * 2)
        return cv2.dilate(subject.labels, rim)
    mask = subject.labels > 0 if part == "face" else subject.labels == FACE_REGIONS[part]
    if not mask.any():
        raise UserError(text("This part of the face is hidden: {part}.", part=REGION_NAMES[part]))
    return mask.view(np.uint8)


def frame(mask: Labels) -> tuple[slice, slice]:
    """The rows and columns of the subject's square that a picture is stretched from."""
    left, top, width, height = cv2.boundingRect(mask)
    return slice(top, top + height), slice(left, left + width)


def picture(subject: Subject, part: str) -> Pixels:
    mask = part_mask(subject, part)
    alone = cv2.bitwise_and(subject.rgb, subject.rgb, mask=mask)[frame(mask)]
    shrinks = min(alone.shape[:2]) >= SIDE
    return cv2.resize(alone, (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
