"""A grade as the end of a few learned questions, any of which may go unanswered."""

from dataclasses import dataclass

from models.findings.finding import EvidenceValues


@dataclass(frozen=True)
class Question:
    """Each branch is a grade, a further question, or None for a grade that is never drafted."""

    weights: dict[str, float]  # by the evidence's key
    no_below: float
    yes_above: float  # between the two, the station cannot tell
    no: "str | Question | None"
    yes: "str | Question | None"

    def score(self, evidence: EvidenceValues) -> float:
        return sum(weight * evidence[key] for key, weight in self.weights.items())

    def grade(self, evidence: EvidenceValues) -> str | None:
        score = self.score(evidence)
        branch = self.yes if score > self.yes_above else self.no if score <= self.no_below else None
        return branch.grade(evidence) if isinstance(branch, Question) else branch
