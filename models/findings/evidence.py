"""The two steps to a finding: the evidence in the photo, and the verdict on it."""

from dataclasses import dataclass

from models.findings.finding import Basis, EvidenceValues
from models.measurements.colour import Lab, Mask
from resources.language import Text


@dataclass(frozen=True, eq=False)
class Evidence:
    values: EvidenceValues
    swatch: Lab | None = None
    where: Mask | None = None  # at the measured image's scale; drawn unless the item turns out as usual


@dataclass(frozen=True)
class Verdict:
    value: str | None
    basis: Basis | None = "rule"
    reason: Text | None = None


def cannot_tell(reason: Text) -> Verdict:
    return Verdict(None, None, reason)
