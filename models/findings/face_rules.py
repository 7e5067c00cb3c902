"""From the evidence of a face to its grades."""

import math
from collections.abc import Callable
from functools import partial

from models.findings.finding import EvidenceValues, Verdict, cannot_tell
from resources.language import text

# Faces: beyond what the London set's faces and the training tongues' surroundings show.
_BLUE_HUE, _FLUSHED_HUE, _YELLOW_HUE, _PALLID_CHROMA = 10, 32, 66, 8
_DARK_L = 42
_SHEEN = 0.2
_PALE_LIP_A, _RED_LIP_A, _PALE_LIP_L, _DARK_LIP_L = 16, 42, -6, -20
_NOSE_REDDER = 3.4  # the median nose, against its face
_REGION_CHROMA, _REGION_L = 5, 14


def face_rules() -> dict[str, Callable[[EvidenceValues], Verdict]]:
    return {
        "complexion": _complexion,
        "lustre": _lustre,
        "lip_colour": _lip_colour,
        "nose_colour": partial(_region, _NOSE_REDDER),
        **{f"{region}_colour": partial(_region, 0) for region in ("forehead", "zygoma", "cheek", "jaw")},
    }


def _complexion(evidence: EvidenceValues) -> Verdict:
    hue = math.degrees(math.atan2(evidence["b"], evidence["a"]))
    if evidence["lightness"] < _DARK_L:
        return cannot_tell(text("A photo cannot tell a dusky face from dark skin or dim light."))
    if hue < _BLUE_HUE:
        return Verdict("blue")
    if math.hypot(evidence["a"], evidence["b"]) < _PALLID_CHROMA:
        return Verdict("white")
    return Verdict("red" if hue < _FLUSHED_HUE else "yellow" if hue > _YELLOW_HUE else "normal")


def _lustre(evidence: EvidenceValues) -> Verdict:
    if evidence["sheen"] < _SHEEN:
        return cannot_tell(text("No sheen shows: the skin may be dull, or the light too soft to show it."))
    return Verdict("lustrous")


def _lip_colour(evidence: EvidenceValues) -> Verdict:
    if evidence["face_lightness"] < _DARK_L:
        return cannot_tell(text("On dark skin or in dim light, pigment hides the colour of the lips."))
    if evidence["b"] < 0:
        return Verdict("purple")
    if evidence["lighter"] < _DARK_LIP_L:
        return Verdict("dark_red")
    if evidence["a"] < _PALE_LIP_A and evidence["lighter"] > _PALE_LIP_L:
        return Verdict("pale")
    return Verdict("red" if evidence["a"] > _RED_LIP_A else "light_red")


def _region(usually_redder: float, evidence: EvidenceValues) -> Verdict:
    redder, yellower = evidence["redder"] - usually_redder, evidence["yellower"]
    if abs(evidence["lighter"]) > _REGION_L or yellower < -_REGION_CHROMA:
        return cannot_tell(text("This part stands out, but shadow, shine or hair may be the cause."))
    if max(redder, yellower) > _REGION_CHROMA:
        return Verdict("redder" if redder > yellower else "yellower")
    return Verdict("paler" if redder < -_REGION_CHROMA and evidence["lighter"] > 0 else "even")
