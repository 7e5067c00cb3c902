"""One patient's visits compared. Only like is compared with like, and noise is not called change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from app.records.entities import Visit
from models.findings.finding import Finding, reviewed
from models.measurements.names import is_colour
from models.measurements.noise import FOLLOWED, change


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
    values = [(visit, _comparable_values(visit)) for visit in visits]
    return [
        Trend(
            key, tuple(TrendPoint(visit.id, visit.opened_at, own[key]) for visit, own in values if key in own)
        )
        for key in FOLLOWED
    ]


def _comparable_values(visit: Visit) -> dict[str, float]:
    """A photo that failed its check, or a colour that was not calibrated, would draw a false trend."""
    return {
        key: value
        for result in visit.comparable_views.values()
        if not result.problems
        for key, value in result.measurements.items()
        if (result.calibrated and not result.discoloured) or not is_colour(key)
    }


def changed_findings(earlier: Visit, later: Visit) -> list[tuple[Finding, Finding]]:
    """Those assessed both times and found different. The physician's word counts."""
    before, after = _comparable_findings(earlier), _comparable_findings(later)
    pairs = ((before[name], after[name]) for name in before if name in after)
    return [
        (old, new)
        for old, new in pairs
        if old.value and new.value and not old.item.agree(old.value, new.value)
    ]


def _comparable_findings(visit: Visit) -> dict[str, Finding]:
    """The station's drafts by today's rules, so that a changed rule is not shown as a changed patient."""
    drafts = {name: it for result in visit.comparable_views.values() for name, it in result.findings.items()}
    return reviewed(drafts, visit.review.findings)
