"""How many more patients and months a condition needs, at the clinic's own pace."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from app.records.visits.cohort import Diagnosed
from models.monitoring.sample_size import TO_CONFIRM, TO_PROVE, still_needed
from models.training.data.cohort import classes_of

PACE_DAYS = 183
FEWEST = 10  # patients, for a pace or for a share of cases
_SHORTEST_DAYS = 30  # one busy week of a new clinic is not its pace
_MONTH_DAYS = 30.44


@dataclass(frozen=True)
class Goal:
    patients: int  # more
    months: int | None  # None with no pace


@dataclass(frozen=True)
class Need:
    prove: Goal  # a gain, from this clinic's patients alone
    confirm: Goal  # a received pack
    a_month: float | None
    shares: dict[str, float]  # by class
    assumed: bool  # the shares, since there are too few patients to know them
    sent: int  # patients whom a pooled pack may have learned from, and who cannot confirm it
    since: date | None  # after a stop, only the visits from this day on can
    pooled: Goal | None = None  # to prove a gain on a study centre's cohort files, if it has any


class _Joined(NamedTuple):
    """A visit joins the cohort once it and its test are both done, so late tests do not slow the pace."""

    day: date
    patient_id: str
    visit_day: date
    imported: bool
    outcome: str


def need_of(
    condition: str,
    eligible: Iterable[Diagnosed],
    today: date,
    sent: Set[str] = frozenset(),
    since: date | None = None,
    received: Mapping[str, int] | None = None,
) -> Need:
    """`sent` and `since` are as in `Need`. `received` counts a study centre's patients, by outcome."""
    classes, cohort = classes_of(condition, ()), sorted(map(_joined, eligible))
    recent, days = _recent(_patients(cohort), today)
    paced = len(recent) >= FEWEST
    counts = _counts(recent if paced else cohort, classes)
    if assumed := sum(counts) < FEWEST:
        shares = [2 / 3, 1 / 3] if len(classes) == 2 else [1 / len(classes)] * len(classes)
    else:
        shares = _shares(counts)
    a_month = len(recent) / days * _MONTH_DAYS if paced else None

    def goal(size: float, have: list[_Joined]) -> Goal:
        patients = still_needed(size, _counts(have, classes), shares)
        return Goal(patients, math.ceil(patients / a_month) if a_month else None)

    unseen = [it for it in cohort if it.patient_id not in sent and it.visit_day >= (since or date.min)]
    by_class = dict(zip(classes, shares, strict=True))
    held_back = len({it.patient_id for it in cohort} & sent)
    held = [received[name] for name in classes] if received else []
    pooled = Goal(still_needed(TO_PROVE, held, _shares(held)), None) if sum(held) >= FEWEST else None
    return Need(
        goal(TO_PROVE, cohort), goal(TO_CONFIRM, unseen), a_month, by_class, assumed, held_back, since, pooled
    )


def _shares(counts: Sequence[int]) -> list[float]:
    """An outcome that has not been seen yet is rare, and not impossible."""
    return [max(count, 0.5) / sum(max(it, 0.5) for it in counts) for count in counts]


def _joined(visit: Diagnosed) -> _Joined:
    at = datetime.fromisoformat(visit.opened_at)
    imported = bool(visit.import_key) and at.time() == time()  # a row may also correct a visit made here
    return _Joined(max(at.date(), visit.tested), visit.patient_id, at.date(), imported, visit.outcome)


def _patients(cohort: list[_Joined]) -> list[_Joined]:
    """Each one's first visit. One who comes again, or who had been imported, is no new patient."""
    return list({it.patient_id: it for it in reversed(cohort)}.values())


def _counts(cohort: list[_Joined], classes: Sequence[str]) -> list[int]:
    counts = Counter(it.outcome for it in _patients(cohort))
    return [counts[name] for name in classes]


def _recent(patients: list[_Joined], today: date) -> tuple[list[_Joined], int]:
    """Those who joined lately at the station, and over how many days."""
    here = [it for it in patients if not it.imported]
    start = max(today - timedelta(PACE_DAYS - 1), min((it.day for it in here), default=today))
    return [it for it in here if it.day >= start], max((today - start).days + 1, _SHORTEST_DAYS)
