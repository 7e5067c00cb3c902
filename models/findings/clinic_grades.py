"""A clinic's own grades, as they are stored and applied."""

from dataclasses import dataclass
from typing import Literal

from models.findings.finding import EvidenceValues, Verdict
from models.findings.linear import LinearGrader
from models.findings.vocabulary import ITEMS
from models.measurements.versions import has_changed
from resources.language import Text, text


@dataclass(frozen=True)
class OwnGrade:
    name: str
    calibrated: bool  # it grades only photos of the kind that it was fitted on
    grader: LinearGrader
    overrules: tuple[str | None, ...]  # the bundled values that the clinic has seen often enough to judge
    measurements_version: int = 1  # of the evidence that it was fitted on

    def __post_init__(self) -> None:
        if self.name not in ITEMS or not set(self.grader.weights) <= set(ITEMS[self.name].values):
            raise ValueError(f"{self.name} has no such grades")

    @property
    def outdated(self) -> bool:
        return has_changed(ITEMS[self.name].key, self.measurements_version)

    def overrule(self, evidence: EvidenceValues, bundled: Verdict) -> Verdict:
        """What the clinic saw too seldom to learn, such as a purple tongue, stands as it was found."""
        if bundled.value not in self.overrules or not set(self.grader.keys) <= set(evidence):
            return bundled
        return Verdict(self.grader(evidence), "clinic")


@dataclass(frozen=True)
class ClinicGrades:
    grades: tuple[OwnGrade, ...] = ()
    version: Literal[1] = 1

    def of(self, name: str, calibrated: bool) -> OwnGrade | None:
        return next((own for own in self.in_use if (own.name, own.calibrated) == (name, calibrated)), None)

    @property
    def in_use(self) -> list[OwnGrade]:
        return [own for own in self.grades if not own.outdated]

    @property
    def why_set_aside(self) -> Text | None:
        names = dict.fromkeys(own.name for own in self.grades if own.outdated)
        reason = text(
            "The bundled grades have replaced the clinic's own for {items}, which this version of Wangzhen "
            "measures differently. Refit them on the Grades page.",
            items=[ITEMS[name].title for name in names],
        )
        return reason if names else None
