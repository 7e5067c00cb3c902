"""From evidence to a grade, for the items that no public labels cover.

Unless its line says otherwise, a threshold was set by eye on contact sheets of the training photos, ranked by
the evidence. No physician's judgement went into them, so findings made here are marked as made by a rule.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import msgspec

from models.findings.face_rules import face_rules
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
        **face_rules(),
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
