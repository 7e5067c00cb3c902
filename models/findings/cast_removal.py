"""Whether a colour correction took a cast out of a photo, as far as the photo itself can tell."""

import math

from models.findings.light import has_cast, skin_colour
from models.measurements.image import MeasuredImage
from models.subject import Pixels, Subject

_USUAL_SKIN = (23, 22)  # a* and b* at standard lightness: the middle of the training tongues' surroundings


def cast_removed(taken: tuple[Subject, Pixels], corrected: tuple[Subject, Pixels]) -> bool:
    """Each is the subject and the whole photo, small. A mild cast shows only in the skin round a tongue."""
    (had_cast, was_off), (still_has, is_off) = _light(*taken), _light(*corrected)
    return not still_has and (had_cast or (was_off is not None and is_off is not None and is_off < was_off))


def _light(subject: Subject, surround: Pixels) -> tuple[bool, float | None]:
    image = MeasuredImage.of(subject)
    skin = skin_colour(subject.view, image)
    off = math.dist(skin[1:], _USUAL_SKIN) if skin and subject.view == "tongue" else None
    return has_cast(subject.view, skin, image, surround), off
