"""Every measurement of one subject."""

import math

import cv2
import numpy as np

from models.measurements.colour import Mask, colour_values
from models.measurements.image import MeasuredImage
from models.measurements.parts import TongueParts
from models.measurements.signs import count, find_signs
from models.measurements.texture import texture_values
from models.measurements.tongue_map import TongueMap
from models.subject import FACE_REGIONS, Subject

MIN_PX = 30  # a smaller region's mean is mostly its outline
_RGB_COATING = -45  # SelectorNet's rule: coating where R - (G + B) is this or less
SIGN_KEYS = {
    "cracks": "crack",
    "tooth_marks": "tooth_mark",
    "spots": "spot",
    "stasis": "stasis",
    "peeling": "peeled",
}


def measure(
    subject: Subject, tongue_map: TongueMap | None, image: MeasuredImage | None = None
) -> dict[str, float]:
    """Keys are view.value or view.region.value. Too small a region has no keys. A face has no map."""
    image = image or MeasuredImage.of(subject)
    area = int(np.count_nonzero(image.inside))
    if area < MIN_PX:
        return {}
    values = {"glare_share": float(np.count_nonzero(image.glare) / area)}
    if tongue_map:
        parts = TongueParts.of(image, tongue_map)
        regions = _tongue_regions(image, parts)
        for sign, where in find_signs(image, parts, tongue_map).items():
            values[f"{SIGN_KEYS[sign]}_count"] = count(where)
            values[f"{SIGN_KEYS[sign]}_share"] = np.count_nonzero(where) / area
        values |= _shape_values(subject)
        for name in ("coating", "rgb_coating"):
            values[f"{name}.share"] = np.count_nonzero(regions[name]) / area
    else:
        regions = {name: image.labels == region for name, region in FACE_REGIONS.items()}
    grey, matte = cv2.cvtColor(image.rgb, cv2.COLOR_RGB2GRAY), image.matte
    by_prefix = {"": image.inside} | {f"{name}.": mask for name, mask in regions.items()}
    for prefix, region in by_prefix.items():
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


def _shape_values(subject: Subject) -> dict[str, float]:
    mask = subject.labels
    area = cv2.countNonZero(mask)
    outline = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    moments = cv2.moments(mask, binaryImage=True)
    # From the spread of every pixel: a bounding box would hang on the four outermost.
    length, width = (math.sqrt(moments[key] / area + 1 / 12) for key in ("mu02", "mu20"))
    widths = np.count_nonzero(mask, axis=1)
    widths = widths[widths > 0]
    return {
        "area_share": area / mask.size * subject.square.width * subject.square.height,
        "length_to_width": length / width,
        "tip_fullness": float(widths[len(widths) * 3 // 4 :].mean() / widths.max()),
        "solidity": (cv2.contourArea(outline) + 1) / (cv2.contourArea(cv2.convexHull(outline)) + 1),
    }
