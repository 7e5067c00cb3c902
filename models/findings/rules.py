"""From evidence to a grade. The tongue's grades are learned, by `models.recipes.findings.grades`."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import msgspec

from models.findings.doubts import doubt_of
from models.findings.face_rules import face_rules
from models.findings.finding import EvidenceValues, Verdict, cannot_tell
from models.findings.questions import Question
from resources import FOLDER
from resources.language import text
from resources.weights import in_use

Rule: TypeAlias = Callable[[EvidenceValues], Verdict]

GRADES = FOLDER / "findings" / "grades.json"
_LEANING_DEGREES = 10  # set by eye on contact sheets of the training photos


def bundled_rules() -> dict[str, Rule]:
    """By item, and under "unusual" whether a physician should look."""
    learned = msgspec.json.decode(in_use(GRADES).read_bytes(), type=dict[str, Question | None])
    return {name: partial(learned_verdict, name, first) for name, first in learned.items()} | {
        "deviation": _deviation,
        **face_rules(),
    }


def learned_verdict(name: str, first: Question | None, evidence: EvidenceValues) -> Verdict:
    if first is None:
        return cannot_tell(text("A photo has not proved reliable for this. Judge it by eye."))
    if value := first.grade(evidence):
        doubt = doubt_of(name, value, evidence)
        return cannot_tell(doubt) if doubt else Verdict(value, "learned")
    if first.no is None:
        return cannot_tell(
            text("No plain sign was found, but a faint one is often missed. Look for it by eye.")
        )
    return cannot_tell(text("It lies between two grades, where a draft would too often be wrong."))


def _deviation(evidence: EvidenceValues) -> Verdict:
    if evidence["lean_degrees"] > _LEANING_DEGREES:
        return cannot_tell(text("The tongue leans in the photo, but so may the head: check at the bedside."))
    return Verdict("none")
