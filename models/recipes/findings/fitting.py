"""Fitting one item's questions to labelled evidence."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from models.findings.finding import EvidenceValues
from models.findings.questions import Question
from models.recipes.findings.labels import UNSURE
from models.recipes.findings.plans import Plan, grades_under

# Another lamp, in a* and b*. The three training sets' medians lie about this far apart.
_LAMPS = ((1.5, 0), (-1.5, 0), (0, 3), (0, -3))
_FEW = 40  # plain cases of a grade; with fewer, those count too that one pass was unsure of


@dataclass(frozen=True)
class Labelled:
    item: str
    instrument: str
    name: str
    evidence: EvidenceValues
    grades: frozenset[str]  # what the passes answered, in the station's words
    plain: str | None
    withheld: bool  # for a colour cast, so it counts as left open and is not fitted on


def fitted(plan: str | Plan, cases: Sequence[Labelled], manual: Sequence[Labelled]) -> str | Question | None:
    """None for a question that lacks examples of one of its answers."""
    if isinstance(plan, str):
        return plan
    no, yes = (
        _among(manual if plan.manual_only else cases, grades_under(side)) for side in (plan.no, plan.yes)
    )
    if plan.alarms and no:
        (key,) = plan.keys
        weights = {key: -1.0 if key.endswith("_b") else 1.0}  # purple lies at the low end of b*
        scores = [weights[key] * _under(lamp, case.evidence, plan.keys)[0] for case in no for lamp in _LAMPS]
        shares = np.repeat(_shares(no), len(_LAMPS))
        cuts = np.quantile(scores, 1 - np.array(plan.alarms), weights=shares, method="inverted_cdf").tolist()
    elif no and yes:
        weights, constant = _logistic(plan.keys, no, yes)
        cuts = [math.log(odds) - constant for odds in plan.band]
    else:
        return None
    rounded = {key: round(weight, 4) for key, weight in weights.items()}
    if_no = fitted(plan.no, cases, manual) if plan.clears else None
    return Question(rounded, round(cuts[0], 3), round(cuts[1], 3), if_no, fitted(plan.yes, cases, manual))


def _among(cases: Sequence[Labelled], grades: set[str]) -> list[Labelled]:
    cases = [case for case in cases if not case.withheld]
    agreed = [case for case in cases if case.grades <= grades]
    if len(agreed) >= _FEW:
        return agreed
    return [case for case in cases if case.grades & grades and case.grades <= {*grades, UNSURE}]


def _logistic(keys: Sequence[str], no: list[Labelled], yes: list[Labelled]) -> tuple[dict[str, float], float]:
    """The two answers weigh alike."""
    rows = [_under(lamp, case.evidence, keys) for case in (*no, *yes) for lamp in _LAMPS]
    answers = np.repeat((0, 1), np.array([len(no), len(yes)]) * len(_LAMPS))
    weights = np.repeat([*_shares(no), *_shares(yes)], len(_LAMPS)) * min(len(no), len(yes))
    scaler = StandardScaler().fit(rows)
    model = LogisticRegression(C=0.5).fit(scaler.transform(rows), answers, weights)
    slopes = model.coef_[0] / scaler.scale_
    return dict(zip(keys, slopes.tolist(), strict=True)), float(model.intercept_[0] - slopes @ scaler.mean_)


def _shares(cases: list[Labelled]) -> np.ndarray:
    """Each case's weight, so that no instrument outweighs the others by its size alone."""
    counts = Counter(case.instrument for case in cases)
    weights = np.array([counts[case.instrument] ** -0.5 for case in cases])
    return weights / weights.sum()


def _under(lamp: tuple[float, float], evidence: Mapping[str, float], keys: Sequence[str]) -> list[float]:
    shifts = {"_a": lamp[0], "_b": lamp[1]}
    return [evidence[key] + shifts.get(key[-2:], 0) for key in keys]
