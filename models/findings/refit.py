"""Refitting the grades to a clinic's own instrument and physicians."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from models.findings.clinic_grades import ClinicGrades, OwnGrade
from models.findings.finding import EvidenceValues, Findings, Verdict
from models.findings.linear import LinearGrader
from models.findings.rules import bundled_rules
from models.findings.vocabulary import ITEMS
from models.measurements.versions import current_version

MIN_PATIENTS = 10  # for a value to be learned: the usual ten events, and two in each fold
_FOLDS = 5
_MIN_GAIN = 0.05  # in kappa; our own choice, so that chance does not replace a grade
_MIN_KAPPA = 0.4  # the customary start of moderate agreement


@dataclass(frozen=True)
class Confirmed:
    """One signed visit."""

    patient_id: str
    station: Findings
    physician: Mapping[str, str | None]


@dataclass(frozen=True)
class PhysicianAgreement:
    """With the physicians."""

    share: float
    kappa: float  # NaN where only one value was ever given


@dataclass(frozen=True)
class Refit:
    name: str
    calibrated: bool
    patients: int
    before: PhysicianAgreement  # of the bundled grades
    after: PhysicianAgreement | None = None  # on patients left out of the fit; None with too few
    own: OwnGrade | None = None  # None unless it is clearly better


@dataclass(frozen=True)
class _Case:
    patient_id: str
    evidence: EvidenceValues
    bundled: Verdict
    value: str


def refit(visits: Iterable[Confirmed]) -> list[Refit]:
    """One for each item that has confirmed findings, with calibrated and uncalibrated photos apart."""
    rules, cases = bundled_rules(), defaultdict(list)
    for visit in visits:
        for name, finding in visit.station.items():
            if finding.evidence and (value := visit.physician.get(name) or "") in finding.item.offered:
                case = _Case(visit.patient_id, finding.evidence, rules[name](finding.evidence), value)
                cases[name, finding.calibrated].append(case)
    kinds = [(name, calibrated) for name in ITEMS for calibrated in (True, False)]
    return [_refit(*kind, cases[kind]) for kind in kinds if kind in cases]


def grades_of(refits: Iterable[Refit]) -> ClinicGrades:
    return ClinicGrades(tuple(each.own for each in refits if each.own))


def agreement(one: Sequence[str | None], other: Sequence[str | None]) -> PhysicianAgreement:
    """Cohen's kappa. "Cannot tell" is a value like any other."""
    from sklearn.metrics import accuracy_score, cohen_kappa_score

    values = [[str(value) for value in each] for each in (one, other)]
    kappa = float(cohen_kappa_score(*values)) if len({*one, *other}) > 1 else math.nan
    return PhysicianAgreement(float(accuracy_score(*values)), kappa)


def _refit(name: str, calibrated: bool, cases: list[_Case]) -> Refit:
    truth = [case.value for case in cases]
    folds = _folds(cases)
    unchanged = Refit(name, calibrated, len(folds), agreement(truth, [case.bundled.value for case in cases]))
    learned = _common(cases, lambda case: case.value)
    training = [case for case in cases if case.value in learned]
    overrules = tuple(sorted(learned | _common(training, lambda case: case.bundled.value), key=str))

    def fit(part: list[_Case]) -> OwnGrade:
        grader = LinearGrader.fit(list(part[0].evidence), [c.evidence for c in part], [c.value for c in part])
        return OwnGrade(name, calibrated, grader, overrules, current_version())

    parts = [[case for case in training if folds[case.patient_id] != fold] for fold in range(_FOLDS)]
    if any(len({case.value for case in part}) < 2 for part in parts):
        return unchanged
    fitted = [fit(part) for part in parts]
    after = agreement(
        truth, [fitted[folds[c.patient_id]].overrule(c.evidence, c.bundled).value for c in cases]
    )
    better = after.kappa >= max(unchanged.before.kappa + _MIN_GAIN, _MIN_KAPPA)
    return replace(unchanged, after=after, own=fit(training) if better else None)


def _folds(cases: list[_Case]) -> dict[str, int]:
    """Patients are dealt out value by value, so that every fold holds its share of a rare one."""
    counts = Counter(case.value for case in cases)
    in_order = sorted(cases, key=lambda case: (counts[case.value], case.value))
    patients = dict.fromkeys(case.patient_id for case in in_order)
    return {patient: place % _FOLDS for place, patient in enumerate(patients)}


def _common(cases: list[_Case], value_of: Callable[[_Case], str | None]) -> set[str | None]:
    patients = Counter(value for value, _ in {(value_of(case), case.patient_id) for case in cases})
    return {value for value, count in patients.items() if count >= MIN_PATIENTS}
