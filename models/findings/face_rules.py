"""From the evidence of a face to its grades. Between usual and unusual lies a band that is left open.

A bluish or dusky face and dark red lips are never drafted: fair or dark skin gives the same colours.
"""

from collections.abc import Callable
from functools import partial

from models.findings.finding import EvidenceValues, Verdict, cannot_tell
from resources.language import text

_USUAL_SD, _UNUSUAL_SD = 2, 3.3  # of a normal population 95% lie within the first, and 99.9% the second
_FLUSHED_SD = 4  # healthy ruddy faces make the red side's tail the longer
_DARK_L = 42  # in darker skin, pigment outweighs the colour of the blood
_SHEEN = 0.2
# Within one face, in a* and b*. The second lies beyond all of the London faces that the networks trained on.
_EVEN, _UNEVEN = 4, 6
_NOSE_REDDER = 3.4  # the median nose, against its face
_SHADED_L = 14

_PIGMENTED = cannot_tell(text("On dark skin or in dim light, pigment hides this colour. Judge it by eye."))
_BORDERLINE = cannot_tell(
    text("It differs from most of the clinic's patients, but a healthy person's own colour can do so too.")
)


def face_rules() -> dict[str, Callable[[EvidenceValues], Verdict]]:
    return {
        "complexion": _complexion,
        "lustre": _lustre,
        "lip_colour": _lip_colour,
        "nose_colour": partial(_region, _NOSE_REDDER),
        **{f"{region}_colour": partial(_region, 0) for region in ("forehead", "zygoma", "cheek", "jaw")},
    }


def _complexion(evidence: EvidenceValues) -> Verdict:
    redder, yellower = evidence["redder_sd"], evidence["yellower_sd"]
    if evidence["face_lightness"] < _DARK_L:
        return _PIGMENTED
    # Pigment makes skin redder and yellower together. Blood and bile each move one of the two.
    if yellower > _UNUSUAL_SD and redder < _USUAL_SD:
        return Verdict("yellow")
    if redder > _FLUSHED_SD and yellower < _USUAL_SD:
        return Verdict("red")
    if redder < -_UNUSUAL_SD and abs(yellower) < _USUAL_SD:
        return Verdict("white")
    return Verdict("normal") if max(abs(redder), abs(yellower)) < _USUAL_SD else _BORDERLINE


def _lip_colour(evidence: EvidenceValues) -> Verdict:
    redder, yellower = evidence["redder_sd"], evidence["yellower_sd"]
    if evidence["face_lightness"] < _DARK_L:
        return _PIGMENTED
    if yellower < -_UNUSUAL_SD and redder < 0:
        return Verdict("purple")
    if abs(redder) > _UNUSUAL_SD and yellower > -_USUAL_SD:
        return Verdict("red" if redder > 0 else "pale")
    return Verdict("light_red") if max(abs(redder), abs(yellower)) < _USUAL_SD else _BORDERLINE


def _lustre(evidence: EvidenceValues) -> Verdict:
    if evidence["sheen"] < _SHEEN:
        return cannot_tell(text("No sheen shows: the skin may be dull, or the light too soft to show it."))
    return Verdict("lustrous")


def _region(usually_redder: float, evidence: EvidenceValues) -> Verdict:
    """Only redness is named, because shine, shadow and stubble make a part paler, yellower or darker."""
    redder, yellower = evidence["redder"] - usually_redder, evidence["yellower"]
    if abs(evidence["lighter"]) < _SHADED_L and abs(yellower) < _EVEN:
        if redder > _UNEVEN:
            return Verdict("redder")
        if abs(redder) < _EVEN:
            return Verdict("even")
    return cannot_tell(text("This part stands out, but shadow, shine or hair may be the cause."))
