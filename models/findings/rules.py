"""From evidence to a grade, for the items that no public labels cover.

Unless its line says otherwise, a threshold was set by eye on contact sheets of the training photos, ranked by
the evidence. No physician's judgement went into them, so findings made here are marked as made by a rule.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import msgspec

from models.findings.finding import EvidenceValues, Verdict, cannot_tell
from models.findings.signs import SEVERE
from models.findings.tongue_colours import COLOUR_WEIGHTS, TongueColours
from resources.language import text

Rule: TypeAlias = Callable[[EvidenceValues], Verdict]

_BARE_OPACITY, _THICK_OPACITY = 0.13, 0.32
_BARE_A = 25  # an evenly coloured tongue paler than this may be coated all over
_PEELED = 0.21
_SPOTTED = 0.02
_DARK_MARK, _PLAINLY_STASIS = 0.12, 0.2
_RED_TIP = 0.2
_GLINTING, _WET = 0.003, 0.03
_SHORT, _BROAD, _SLENDER = 0.7, 1.15, 1.42  # length to width
_FULL_TIP = 0.68
_LEANING_DEGREES = 10
# Faces: beyond what the London set's faces and the training tongues' surroundings show.
_BLUE_HUE, _FLUSHED_HUE, _YELLOW_HUE, _PALLID_CHROMA = 10, 32, 66, 8
_DARK_L = 42
_SHEEN = 0.2
_PALE_LIP_A, _RED_LIP_A, _PALE_LIP_L, _DARK_LIP_L = 16, 42, -6, -20
_NOSE_REDDER = 3.4  # the median nose, against its face
_REGION_CHROMA, _REGION_L = 5, 14


def bundled_rules() -> dict[str, Rule]:
    colours = msgspec.json.decode(COLOUR_WEIGHTS.read_bytes(), type=TongueColours)
    return {
        "body_colour": colours.body_colour,
        "coating_colour": colours.coating_colour,
        "cracks": _sign,
        "tooth_marks": _sign,
        "size": _size,
        "deviation": _deviation,
        "spots": partial(_present, "red_dots", _SPOTTED),
        "peeling": partial(_present, "bare_patch", _PEELED),
        "red_tip": partial(_present, "tip_excess", _RED_TIP),
        "stasis": _stasis,
        "coating_amount": _coating_amount,
        "moisture": _moisture,
        "complexion": _complexion,
        "lustre": _lustre,
        "lip_colour": _lip_colour,
        "nose_colour": partial(_region, _NOSE_REDDER),
        **{f"{region}_colour": partial(_region, 0) for region in ("forehead", "zygoma", "cheek", "jaw")},
    }


def _sign(evidence: EvidenceValues) -> Verdict:
    score = evidence["score"]
    return Verdict("severe" if score > SEVERE else "light" if score > 0 else "none", "learned")


def _present(key: str, above: float, evidence: EvidenceValues) -> Verdict:
    return Verdict("present" if evidence[key] > above else "none")


def _size(evidence: EvidenceValues) -> Verdict:
    length = evidence["length_to_width"]
    if length < _SHORT:
        return cannot_tell(text("The tongue is not far enough out to judge its build."))
    if length < _BROAD and evidence["tip_fullness"] > _FULL_TIP:
        return Verdict("enlarged")
    return Verdict("thin" if length > _SLENDER else "normal")


def _deviation(evidence: EvidenceValues) -> Verdict:
    if evidence["lean_degrees"] > _LEANING_DEGREES:
        return cannot_tell(text("The tongue leans in the photo, but so may the head: check at the bedside."))
    return Verdict("none")


def _stasis(evidence: EvidenceValues) -> Verdict:
    if _DARK_MARK < evidence["darkness"] <= _PLAINLY_STASIS:
        return cannot_tell(text("A dark mark may be stasis or the shadow of a fold."))
    return _present("darkness", _PLAINLY_STASIS, evidence)


def _coating_amount(evidence: EvidenceValues) -> Verdict:
    if evidence["opacity"] >= _BARE_OPACITY:
        return Verdict("thick" if evidence["opacity"] > _THICK_OPACITY else "thin")
    if evidence["a"] < _BARE_A:
        return cannot_tell(text("The tongue is evenly pale: it may be bare, or coated all over."))
    return Verdict("none")


def _moisture(evidence: EvidenceValues) -> Verdict:
    if evidence["gloss"] < _GLINTING:
        return cannot_tell(text("Nothing glints: the tongue may be dry, or the light too soft to show it."))
    return Verdict("slippery" if evidence["gloss"] > _WET else "moist")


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
