"""What the quality check says about a picture."""

from dataclasses import dataclass

from models.subject import Subject
from resources.language import Text


@dataclass(frozen=True)
class Problem:
    code: str  # stable, for scripts; the list is in docs/quality.md
    advice: Text  # the cause, and what the nurse should do


@dataclass(frozen=True, eq=False)
class Inspection:
    subject: Subject | None
    problems: tuple[Problem, ...]  # most urgent first; never empty without a subject

    @property
    def ok(self) -> bool:
        return not self.problems
