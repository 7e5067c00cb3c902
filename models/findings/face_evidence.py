"""The evidence in a photo of a face. Colours are taken at standard lightness."""

import cv2
import numpy as np

from models.findings.evidence import Evidence
from models.measurements.colour import STANDARD_L, at_standard_lightness, mean_lab
from models.measurements.image import MeasuredImage
from models.measurements.values import MIN_PX
from models.subject import FACE_REGIONS, Region


def face_evidence(image: MeasuredImage) -> dict[str, Evidence]:
    matte = image.matte
    regions = {name: matte & (image.labels == region) for name, region in FACE_REGIONS.items()}
    regions = {name: mask for name, mask in regions.items() if np.count_nonzero(mask) >= MIN_PX}
    # The nose shines and the jaw may be shaven, so neither speaks for the complexion.
    skin = np.any([regions.get(name, matte & False) for name in ("forehead", "zygoma", "cheek")], axis=0)
    if not skin.any():
        return {}
    face = mean_lab(image.lab, skin)
    _, face_a, face_b = at_standard_lightness(face)
    by_item = {
        "complexion": Evidence({"a": face_a, "b": face_b, "lightness": face[0]}, face),
        "lustre": _lustre(image),
    }
    for name, mask in regions.items():
        swatch = mean_lab(image.lab, mask)
        _, a, b = at_standard_lightness(swatch)
        lighter = at_standard_lightness(swatch, face[0])[0] - STANDARD_L
        if name == "lips":
            by_item["lip_colour"] = Evidence(
                {"a": a, "b": b, "lighter": lighter, "face_lightness": face[0]}, swatch
            )
        else:
            by_item[f"{name}_colour"] = Evidence(
                {"lighter": lighter, "redder": a - face_a, "yellower": b - face_b}, swatch, mask
            )
    return by_item


def _lustre(image: MeasuredImage) -> Evidence:
    """A sheen is the lamp's white on the parts that face it. It shows best in blue, where skin is dark."""
    facing = np.isin(image.labels, (Region.FOREHEAD, Region.ZYGOMA, Region.NOSE))
    blue = cv2.blur(image.rgb[..., 2], (3, 3))[facing if facing.any() else image.inside] + 1.0
    middle, bright = np.percentile(blue, (50, 97))
    return Evidence({"sheen": float(bright / middle - 1)})
