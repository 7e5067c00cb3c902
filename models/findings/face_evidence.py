"""The evidence in a photo of a face. Colours are taken at standard lightness."""

from collections.abc import Mapping

import cv2
import numpy as np

from models.findings.evidence import Evidence
from models.findings.face_population import FaceColours, Population, compared
from models.measurements.colour import STANDARD_L, Lab, at_standard_lightness, mean_lab
from models.measurements.image import MeasuredImage
from models.measurements.values import MIN_PX
from models.subject import FACE_REGIONS, Region
from resources.language import Text


def face_evidence(
    image: MeasuredImage, measurements: Mapping[str, float], population: Population | None, calibrated: bool
) -> dict[str, Evidence]:
    if (face := FaceColours.of(measurements)) is None:
        return {}
    by_item = {"lustre": _lustre(image), **_regions(image, face.by_item["complexion"])}
    for name, swatch in face.by_item.items():
        found = compared(name, face, population, calibrated)
        by_item[name] = (
            Evidence({}, swatch, open_because=found) if isinstance(found, Text) else Evidence(found, swatch)
        )
    return by_item


def _regions(image: MeasuredImage, complexion: Lab) -> dict[str, Evidence]:
    """Each against the same face's complexion, so that they need no population."""
    _, face_a, face_b = at_standard_lightness(complexion)
    by_item, matte = {}, image.matte
    for name, region in FACE_REGIONS.items():
        mask = matte & (image.labels == region)
        if region == Region.LIPS or np.count_nonzero(mask) < MIN_PX:
            continue
        swatch = mean_lab(image.lab, mask)
        _, a, b = at_standard_lightness(swatch)
        lighter = at_standard_lightness(swatch, complexion[0])[0] - STANDARD_L
        values = {"lighter": lighter, "redder": a - face_a, "yellower": b - face_b}
        by_item[f"{name}_colour"] = Evidence(values, swatch, mask)
    return by_item


def _lustre(image: MeasuredImage) -> Evidence:
    """A sheen is the lamp's white on the parts that face it. It shows best in blue, where skin is dark."""
    facing = np.isin(image.labels, (Region.FOREHEAD, Region.ZYGOMA, Region.NOSE))
    blue = cv2.blur(image.rgb[..., 2], (3, 3))[facing if facing.any() else image.inside] + 1.0
    middle, bright = np.percentile(blue, (50, 97))
    return Evidence({"sheen": float(bright / middle - 1)})
