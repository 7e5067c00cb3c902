"""The evidence in a photo for each finding. Colours are taken at standard lightness."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from models.findings.finding import EvidenceValues
from models.findings.signs import Sign, Signs
from models.measurements.colour import Lab, Mask, at_standard_lightness, mean_lab
from models.measurements.image import MeasuredImage, grown, shrunk, smoothed
from models.measurements.marks import GROOVE, Marks, bare_patches, dark_marks, long_grooves, strongest
from models.measurements.parts import TongueParts
from models.measurements.values import MIN_PX
from resources.language import Text

_YELLOWEST_PERCENTILE = 80  # a coating is named for its yellowest part, usually towards the root
_DENT_PX = 8  # how far in from the outline a tooth mark is drawn
_CLIPPED_OPACITY = 0.12  # what burning out a whole tongue's red adds, fitted on brightened training photos


@dataclass(frozen=True, eq=False)
class Evidence:
    values: EvidenceValues
    swatch: Lab | None = None
    where: Mask | None = None  # at the measured image's scale; drawn unless the item turns out as usual
    open_because: Text | None = None  # why there are no values to grade, though the swatch shows


def tongue_evidence(
    image: MeasuredImage, parts: TongueParts, skin: Lab | None, signs: Signs, measured: Mapping[str, float]
) -> dict[str, Evidence]:
    marks, cracks, dents = Marks.of(image, parts), signs["cracks"], signs["tooth_marks"]
    moments = cv2.moments(image.inside.view(np.uint8), binaryImage=True)
    lean = math.degrees(math.atan2(moments["mu11"], moments["mu02"]))  # of the line through each row's middle
    # The network says whether and roughly where. The grooves and the outline say exactly where.
    near = _hottest(cracks, shrunk(image.inside, 2))
    lines = long_grooves(marks.grooves * grown(near, 5), 0.75 * GROOVE)
    rim = image.inside & ~shrunk(image.inside, _DENT_PX) & ~parts.zones["root"]
    return {
        **colour_evidence(image, parts, skin),
        **_coating_evidence(image, parts, marks),
        "size": Evidence({key: measured[f"tongue.{key}"] for key in ("length_to_width", "tip_fullness")}),
        "deviation": Evidence({"lean_degrees": abs(lean)}),
        "cracks": Evidence({"score": cracks.score}, where=lines if lines.any() else near),
        "tooth_marks": Evidence({"score": dents.score}, where=_hottest(dents, rim)),
    }


def colour_evidence(image: MeasuredImage, parts: TongueParts, skin: Lab | None) -> dict[str, Evidence]:
    bare, clear = parts.body & image.matte, parts.lit & image.matte
    if min(np.count_nonzero(bare), np.count_nonzero(clear)) < MIN_PX:
        return {}
    body = mean_lab(image.lab, bare)
    lightness, a, b = cv2.split(image.lab)
    yellowness = smoothed((b - a / 2) / (lightness + 16), clear, 3)
    yellowest = clear & (yellowness >= np.percentile(yellowness[clear][::3], _YELLOWEST_PERCENTILE))
    coating = mean_lab(image.lab, yellowest)
    # A shadow is as red as the tongue, for its lightness. A grey or black coating is not.
    dusky = parts.front & (lightness + 16 < 0.78 * (body[0] + 16)) & (parts.redness < 0.45)
    shared = _chromas("body", body) | {
        "clipped": _clipped(image, clear),
        "skin_chroma": math.hypot(*skin[1:]) if skin else 0.0,
    }
    of_coating = _chromas("coating", coating) | {"dusky": float(dusky[parts.front].mean())}
    coated = parts.coating & clear
    swatch = mean_lab(image.lab, coated) if coated.any() else None
    by_item = {"body_colour": Evidence(shared, body), "coating_colour": Evidence(shared | of_coating, swatch)}
    tip, edges = parts.zones["tip"] & clear, (parts.zones["left"] | parts.zones["right"]) & clear
    if min(np.count_nonzero(tip), np.count_nonzero(edges)) >= MIN_PX:
        # The reddest part of each, so that coating on the edges does not make the tip look red.
        at_tip, at_edges = (_upper_mean(parts.redness[zone]) for zone in (tip, edges))
        by_item["red_tip"] = Evidence(
            {"tip_excess": at_tip - at_edges}, mean_lab(image.lab, tip), tip & parts.body
        )
    return by_item


def _coating_evidence(image: MeasuredImage, parts: TongueParts, marks: Marks) -> dict[str, Evidence]:
    if np.count_nonzero(parts.lit) < MIN_PX:
        return {}
    coated = parts.coating & parts.lit
    bare, dark = bare_patches(image, parts), dark_marks(image, parts)
    peeled, darkest = strongest(bare, 200), strongest(dark, 30)
    opacity = 1 - float(parts.redness[parts.lit].mean()) - _CLIPPED_OPACITY * _clipped(image, parts.lit)
    wet = np.clip((image.shine[parts.lit] - 1.15) * 4, 0, 1)
    share, a = float(coated[parts.lit].mean()), at_standard_lightness(mean_lab(image.lab, parts.lit))[1]
    return {
        "coating_amount": Evidence({"share": share, "opacity": opacity, "a": a}, where=coated),
        "peeling": Evidence({"bare_patch": peeled}, where=bare > peeled / 2),
        "spots": Evidence({"red_dots": strongest(marks.red_dots, 500)}, where=grown(marks.spots, 2)),
        "stasis": Evidence({"darkness": darkest}, where=grown(dark > 0.7 * darkest, 2)),
        "moisture": Evidence({"gloss": float(wet.mean())}),
    }


def _hottest(sign: Sign, within: Mask) -> Mask:
    """Where the heat is at least the whole tongue's score, or failing that at its highest."""
    return within & (sign.heat >= min(sign.score + 1, sign.heat.max(where=within, initial=-np.inf) - 1))


def _clipped(image: MeasuredImage, where: Mask) -> float:
    """The share whose red has burnt out, and so reads as pale."""
    return float((image.rgb[..., 0][where] >= 254).mean())


def _chromas(part: str, lab: Lab) -> EvidenceValues:
    _, a, b = at_standard_lightness(lab)
    return {f"{part}_a": a, f"{part}_b": b}


def _upper_mean(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) * 4 // 5 :].mean())
