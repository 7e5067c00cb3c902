"""The evidence in a tongue for each finding. Colours are taken at standard lightness."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from models.findings.evidence import Evidence
from models.findings.finding import EvidenceValues
from models.measurements.colour import Lab, Mask, at_standard_lightness, mean_lab
from models.measurements.image import MeasuredImage, grown, shrunk, smoothed
from models.measurements.parts import TongueParts
from models.measurements.signs import find_signs, place_of
from models.measurements.tongue_map import TongueMap
from models.measurements.values import MIN_PX, SIGN_KEYS

_YELLOWEST_PERCENTILE = 70  # a coating is named for its yellowest part, usually towards the root
_USUAL_SKIN_CHROMA, _USUAL_BODY_A = 32.5, 32.5  # the medians of the training sets, at standard lightness
_SKIN_SPREAD = 0.35  # in log chroma, nearly three times what people differ by on one instrument
# A place that the map finds only faintly grey-black must also be darker than the tongue. Set on the
# even-numbered abnormal pictures; anything darker still is shadow.
_DARKNESS_WEIGHT, _DARKEST = 8, 0.3
_GREY_CHROMA = 15  # with less, a patch is grey whatever the tongue's own colour
_DIM_L = 52  # every tongue that TonguExpert's authors call pale is lighter


def tongue_evidence(
    image: MeasuredImage,
    parts: TongueParts,
    tongue_map: TongueMap,
    measured: Mapping[str, float],
    skin: Lab | None,
    calibrated: bool,
) -> dict[str, Evidence]:
    clear = parts.lit & image.matte
    if np.count_nonzero(clear) < MIN_PX:
        return {}
    scores = tongue_map.scores
    moments = cv2.moments(image.inside.view(np.uint8), binaryImage=True)
    lean = math.degrees(math.atan2(moments["mu11"], moments["mu02"]))  # of the line through each row's middle
    shape = {key: measured[f"tongue.{key}"] for key in ("length_to_width", "tip_fullness")}
    coating = {key: scores[key] for key in ("thickness", "greasiness")}
    coating["share"] = measured["tongue.coating.share"]
    by_item = {
        **_colour_evidence(image, parts, tongue_map, skin, calibrated),
        "size": Evidence(shape | {"breadth": scores["breadth"]}),
        "deviation": Evidence({"lean_degrees": abs(lean)}),
        "coating_amount": Evidence(coating, where=parts.coating & parts.lit),
        "coating_texture": Evidence(coating, where=parts.coating & parts.lit),
        "moisture": Evidence({"wetness": scores["wetness"], "glare": measured["tongue.glare_share"]}),
    }
    for sign, where in find_signs(image, parts, tongue_map).items():
        extent = {key: measured[f"tongue.{SIGN_KEYS[sign]}_{key}"] for key in ("count", "share")}
        by_item[sign] = Evidence({"score": scores[sign], **extent}, where=where)
    return by_item


def _colour_evidence(
    image: MeasuredImage, parts: TongueParts, tongue_map: TongueMap, skin: Lab | None, calibrated: bool
) -> dict[str, Evidence]:
    clear, scores = parts.lit & image.matte, tongue_map.scores
    body, whole = mean_lab(image.lab, _enough(parts.body & clear, clear)), mean_lab(image.lab, clear)
    saturation = _camera_saturation(skin, at_standard_lightness(body)[1]) if skin and not calibrated else 1
    shared = _chromas("body", body, saturation)
    shared["clipped"] = float((image.rgb[..., 0][clear] >= 254).mean())  # burnt-out red reads as pale

    of_body = _chromas("whole", whole, saturation) | {key: scores[key] for key in ("redness", "dullness")}
    of_body["dim"] = float(not calibrated and body[0] < _DIM_L)

    coated = _enough(parts.coating & clear, clear)
    yellowest = _yellowest(image, coated, clear)
    grey = _enough(place_of("grey_black", tongue_map, image.inside, known=True), clear)
    of_coating = _chromas("coating", mean_lab(image.lab, yellowest), saturation)
    of_coating |= _greyness(scores["grey_black"], mean_lab(image.lab, grey), whole)
    of_coating |= {"yellowness": scores["yellowness"], "saturation": saturation}
    return {
        "body_colour": Evidence(shared | of_body, body),
        "coating_colour": Evidence(
            shared | of_coating,
            mean_lab(image.lab, coated),
            shrunk(grown(yellowest, 3), 3),
            where_for={"grey_black": grey},
        ),
        "red_tip": _tip_evidence(image, parts, clear, scores["red_tip"], shared["body_a"]),
    }


def _yellowest(image: MeasuredImage, coated: Mask, clear: Mask) -> Mask:
    lightness, a, b = cv2.split(image.lab)
    yellowness = smoothed((b - a / 2) / (lightness + 16), clear, 3)
    return coated & (yellowness >= np.percentile(yellowness[coated][::3], _YELLOWEST_PERCENTILE))


def _greyness(score: float, patch: Lab, whole: Lab) -> EvidenceValues:
    """Of the place that the map finds most grey-black, against the whole tongue."""
    darkness = 1 - (patch[0] + 16) / (whole[0] + 16)
    return {
        "darkness": darkness,
        "vividness": math.hypot(*patch[1:]) / max(math.hypot(*whole[1:]), _GREY_CHROMA),
        "grey_black": score + _DARKNESS_WEIGHT * min(darkness, _DARKEST),
    }


def _tip_evidence(
    image: MeasuredImage, parts: TongueParts, clear: Mask, score: float, body_a: float
) -> Evidence:
    zones, redness = parts.zones, smoothed(image.lab[..., 1] / (image.lab[..., 0] + 16), clear, 2)
    tip, edges = (_enough(zone & clear, clear) for zone in (zones["tip"], zones["left"] | zones["right"]))
    excess = _upper_mean(redness[tip]) / max(_upper_mean(redness[edges]), 0.01) - 1
    values = {"score": score, "tip_excess": excess, "body_a": body_a}
    return Evidence(values, mean_lab(image.lab, tip), zones["tip"] & parts.body)


def _enough(part: Mask, whole: Mask) -> Mask:
    return part if np.count_nonzero(part) >= MIN_PX else whole


def _chromas(part: str, lab: Lab, saturation: float) -> EvidenceValues:
    _, a, b = at_standard_lightness(lab)
    return {f"{part}_a": a / saturation, f"{part}_b": b / saturation}


def _camera_saturation(skin: Lab, body_a: float) -> float:
    """How far an uncalibrated camera washes colours out, or heightens them.

    Such a camera moves skin and tongue the same way, so only what both share counts: fair skin cannot make a
    tongue red. Small differences of skin are the patient's own, and count for next to nothing.
    """
    chroma = math.hypot(*skin[1:])
    if min(chroma, body_a) <= 0:
        return 1
    of_skin = math.log(chroma / _USUAL_SKIN_CHROMA)
    of_skin *= of_skin**4 / (of_skin**4 + _SKIN_SPREAD**4)
    return math.exp(sorted((0, of_skin, math.log(body_a / _USUAL_BODY_A)))[1])


def _upper_mean(values: np.ndarray) -> float:
    """The reddest part, so that coating on the edges does not make the tip look red."""
    return float(np.sort(values)[len(values) * 4 // 5 :].mean())
