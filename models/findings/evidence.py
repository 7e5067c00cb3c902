"""What a photo shows for one finding."""

from dataclasses import dataclass, field

from models.findings.finding import EvidenceValues
from models.measurements.colour import Lab, Mask
from resources.language import Text


@dataclass(frozen=True, eq=False)
class Evidence:
    values: EvidenceValues
    swatch: Lab | None = None
    where: Mask | None = None  # at the measured image's scale; drawn unless the item turns out as usual
    open_because: Text | None = None  # why there are no values to grade, though the swatch shows
    where_for: dict[str, Mask] = field(default_factory=dict)  # for a grade that lies somewhere else
