"""Grading a tongue's body and coating, in a way that carries from one instrument to another."""

import math
from dataclasses import dataclass

from models.findings.finding import EvidenceValues, Verdict
from models.findings.linear import LinearGrader
from resources import FOLDER

COLOUR_WEIGHTS = FOLDER / "findings" / "colours.json"
_USUAL_SKIN_CHROMA, _USUAL_BODY_A = 32.5, 32.5  # the medians of the training sets, at standard lightness
_SKIN_SPREAD = 0.25  # in log chroma, twice what people differ by on one instrument
# The labels have none of these three grades, so they lie where the labelled photos end:
_PURPLE_B = -1.0  # 99% of bodies are yellower
_CRIMSON_A = 44.0  # 97% of bodies are less red
_DUSKY_SHARE = 0.1  # of the front of the tongue; 99% have none at all


@dataclass(frozen=True)
class TongueColours:
    body: LinearGrader
    coating: LinearGrader

    def body_colour(self, evidence: EvidenceValues) -> Verdict:
        evidence = at_usual_saturation(evidence)
        if evidence["body_b"] < _PURPLE_B:
            return Verdict("purple")
        if evidence["body_a"] > _CRIMSON_A:
            return Verdict("crimson")
        return Verdict(self.body(evidence), "learned")

    def coating_colour(self, evidence: EvidenceValues) -> Verdict:
        if evidence["dusky"] > _DUSKY_SHARE:
            return Verdict("grey_black")
        return Verdict(self.coating(at_usual_saturation(evidence)), "learned")


def at_usual_saturation(evidence: EvidenceValues) -> EvidenceValues:
    """Undo a camera that washes colours out, or one that heightens them.

    Such a camera moves skin and tongue the same way, so only what both share is undone: fair skin cannot make
    a tongue red. Small differences of skin are the patient's own, and count for next to nothing.
    """
    if min(evidence["skin_chroma"], evidence["body_a"]) <= 0:
        return evidence
    of_skin = math.log(evidence["skin_chroma"] / _USUAL_SKIN_CHROMA)
    of_skin *= of_skin**4 / (of_skin**4 + _SKIN_SPREAD**4)
    shared = sorted((0, of_skin, math.log(evidence["body_a"] / _USUAL_BODY_A)))[1]
    return {
        key: value / math.exp(shared) if key.endswith(("_a", "_b")) else value
        for key, value in evidence.items()
    }
