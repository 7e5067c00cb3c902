"""One patient's visits compared. Only like is compared with like, and noise is not called change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from app.records.entities import Visit
from models.findings.finding import Finding
from models.measurements import VERSION
from models.measurements.names import is_colour
from models.measurements.noise import FOLLOWED, change
from models.subject import VIEWS


@dataclass(frozen=True)
class TrendPoint:
    visit_id: str
    at: datetime
    value: float


@dataclass(frozen=True)
class Trend:
    key: str
    readings: tuple[TrendPoint, ...]  # oldest first

    def at(self, visit: Visit) -> float | None:
        return next((reading.value for reading in self.readings if reading.visit_id == visit.id), None)

    def between(self, one: Visit, other: Visit) -> float | None:
        """From the earlier to the later. 0 within the station's noise; None if either has no reading."""
        before, after = (self.at(visit) for visit in sorted((one, other), key=lambda visit: visit.opened_at))
        return None if before is None or after is None else change(self.key, before, after)


def trends(visits: Sequence[Visit]) -> list[Trend]:
    return [
        Trend(
            key,
            tuple(
                TrendPoint(v.id, v.opened_at, value)
                for v in visits
                if (value := _reading(v, key)) is not None
            ),
        )
        for key in FOLLOWED
    ]


def _reading(visit: Visit, key: str) -> float | None:
    """A photo that failed its check, or a colour that was not calibrated, would draw a false trend."""
    view = next(view for view in VIEWS if key.startswith(view))
    result = visit.screening.views.get(view) if visit.screening else None
    if result is None or result.problems or result.measurements_version != VERSION:
        return None
    if is_colour(key) and (result.discoloured or not result.calibrated):
        return None
    return result.measurements.get(key)


def changed_findings(earlier: Visit, later: Visit) -> list[tuple[Finding, Finding]]:
    """Those assessed both times and found different. The physician's word counts."""
    if not earlier.screening or not later.screening:
        return []
    before, after = earlier.screening.findings(earlier.review), later.screening.findings(later.review)
    pairs = ((before[name], after[name]) for name in before)
    return [(old, new) for old, new in pairs if old.value and new.value and old.value != new.value]
