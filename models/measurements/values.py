"""Every measurement of one subject."""

import cv2
import numpy as np

from models.measurements.colour import Mask, colour_values
from models.measurements.image import MeasuredImage
from models.measurements.marks import RED_DOT, Marks, long_grooves, peaks
from models.measurements.parts import TongueParts
from models.measurements.shape import shape_values
from models.measurements.texture import texture_values
from models.subject import FACE_REGIONS, Subject

MIN_PX = 30  # a smaller region's mean is mostly its outline
_RGB_COATING = -45  # SelectorNet's rule: coating where R - (G + B) is this or less


def measure(subject: Subject) -> dict[str, float]:
    """Keys are view.value or view.region.value. A region too small to measure has no keys."""
    image = MeasuredImage.of(subject)
    area = int(np.count_nonzero(image.inside))
    if area < MIN_PX:
        return {}
    values = {"glare_share": float(np.count_nonzero(image.glare) / area)}
    if subject.view == "tongue":
        parts = TongueParts.of(image)
        regions, marks = _tongue_regions(image, parts), Marks.of(image, parts)
        values["crack_share"] = np.count_nonzero(long_grooves(marks.grooves)) / area
        values["spot_count"] = float(np.count_nonzero(peaks(marks.red_dots, RED_DOT)))
        values |= shape_values(subject)
        values |= {
            f"{name}.share": np.count_nonzero(regions[name]) / area for name in ("coating", "rgb_coating")
        }
    else:
        regions = {name: image.labels == region for name, region in FACE_REGIONS.items()}
    grey, matte = cv2.cvtColor(image.rgb, cv2.COLOR_RGB2GRAY), image.matte
    for prefix, region in {
        "": image.inside,
        **{f"{name}.": mask for name, mask in regions.items()},
    }.items():
        where = region & matte
        if np.count_nonzero(where) >= MIN_PX:
            found = colour_values(image.rgb, image.lab, where) | texture_values(grey, where)
            values |= {prefix + key: value for key, value in found.items()}
    return {f"{subject.view}.{key}": float(value) for key, value in values.items()}


def _tongue_regions(image: MeasuredImage, parts: TongueParts) -> dict[str, Mask]:
    red, green, blue = cv2.split(image.rgb.astype(np.int16))
    by_rgb = red - green - blue <= _RGB_COATING
    return {
        "body": parts.body,
        "coating": parts.coating,
        "rgb_body": image.inside & ~by_rgb,
        "rgb_coating": image.inside & by_rgb,
        **parts.zones,
    }
