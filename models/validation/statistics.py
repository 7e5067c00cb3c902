"""Discrimination, calibration and usefulness of probabilities.

`cases` is True where the patient has the condition. `outcomes` holds class numbers, with one column of
`probabilities` a class. `patients` names each row's patient: rows of one patient count as one cluster.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from models.risk.pack import Estimate

Array: TypeAlias = NDArray[Any]

Z_95 = 1.959964
RESAMPLES = 1000
RULE_OUT_SENSITIVITY = 0.90  # both as in the CAD paper
RULE_IN_SPECIFICITY = 0.85
SUREST = 1e-6  # keeps the log-odds of 0 and 1 finite


def auc(outcomes: Array, probabilities: Array, patients: Array | None = None) -> Estimate:
    """With DeLong's interval. Of several classes, the mean of each against the rest."""
    value, residuals = _mean_auc(outcomes, probabilities)
    margin = _margin(residuals, patients)
    return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0))


def paired_gain(outcomes: Array, ours: Array, baseline: Array, patients: Array | None = None) -> Estimate:
    """The rise in AUC from the baseline to ours on the same rows, with DeLong's paired interval."""
    (high, our_residuals), (low, their_residuals) = _mean_auc(outcomes, ours), _mean_auc(outcomes, baseline)
    margin = _margin(our_residuals - their_residuals, patients)
    return Estimate(high - low, high - low - margin, high - low + margin)


def plain_auc(outcomes: Array, probabilities: Array) -> float:
    return _mean_auc(outcomes, probabilities)[0]


def scored_classes(count: int) -> range:
    """Of two classes only the second is scored; of more, each against the rest."""
    return range(1, 2) if count == 2 else range(count)


def _mean_auc(outcomes: Array, probabilities: Array) -> tuple[float, Array]:
    outcomes, probabilities = np.asarray(outcomes), np.asarray(probabilities)
    if probabilities.ndim == 1:
        return _delong(outcomes == 1, probabilities)
    # A class with no patient here, as in a subgroup, has no AUC of its own.
    present = [k for k in scored_classes(probabilities.shape[1]) if (outcomes == k).any()]
    values, residuals = zip(*(_delong(outcomes == k, probabilities[:, k]) for k in present), strict=True)
    return float(np.mean(values)), np.mean(residuals, axis=0)


def _delong(cases: Array, scores: Array) -> tuple[float, Array]:
    """The AUC, and each row's residual, scaled so that their squares sum to its variance."""
    placements = np.empty(len(scores))
    placements[cases] = _share_below(scores[~cases], scores[cases])
    placements[~cases] = 1 - _share_below(scores[cases], scores[~cases])
    value = float(placements[cases].mean())
    alike = np.where(cases, cases.sum(), (~cases).sum())
    return value, (placements - value) / np.sqrt(alike * np.maximum(alike - 1, 1))


def _share_below(others: Array, scores: Array) -> Array:
    ranked = np.sort(others)
    return (ranked.searchsorted(scores, "left") + ranked.searchsorted(scores, "right")) / (2 * len(ranked))


def _margin(residuals: Array, patients: Array | None) -> float:
    """Obuchowski 1997: a patient's residuals are summed before they are squared."""
    return Z_95 * float(np.linalg.norm(np.bincount(clusters(patients, len(residuals)), residuals)))


def clusters(patients: Array | None, rows: int) -> Array:
    return np.arange(rows) if patients is None else np.unique(patients, return_inverse=True)[1]


def bootstrap(
    figures: Callable[[Array], Iterable[float]], outcomes: Array, patients: Array | None = None
) -> list[Estimate]:
    """Percentile intervals for figures of the given row numbers, resampling whole patients."""
    rows, cluster = np.arange(len(outcomes)), clusters(patients, len(outcomes))
    count, random = cluster.max() + 1, np.random.default_rng(0)
    drawn = []
    for _ in range(RESAMPLES):
        sample = np.repeat(rows, np.bincount(random.integers(count, size=count), minlength=count)[cluster])
        if np.ptp(outcomes[sample].astype(int)):
            drawn.append(list(figures(sample)))
    lows, highs = np.percentile(drawn, [2.5, 97.5], axis=0).tolist()
    return [Estimate(float(v), low, high) for v, low, high in zip(figures(rows), lows, highs, strict=True)]


def _counts(cases: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Each distinct score from the top, with the true and false positives at or above it."""
    levels, level = np.unique(-scores, return_inverse=True)
    return -levels, np.bincount(level, cases).cumsum(), np.bincount(level, ~cases).cumsum()


def roc(cases: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Thresholds from the top, with the sensitivity and specificity of calling positive at or above each."""
    levels, true, false = _counts(cases, scores)
    return levels, true / true[-1], 1 - false / false[-1]


def auprc(cases: Array, scores: Array) -> float:
    """Average precision."""
    _, true, false = _counts(cases, scores)
    return float(np.diff(true, prepend=0) @ (true / (true + false)) / true[-1])


def brier(cases: Array, probabilities: Array) -> float:
    return float(np.mean((probabilities - cases) ** 2))


def sensitivity_specificity_f1(cases: Array, called: Array) -> tuple[float, float, float]:
    f1 = 2 * (cases & called).sum() / (cases.sum() + called.sum())
    return float(called[cases].mean()), float(1 - called[~cases].mean()), float(f1)


def thresholds(cases: Array, probabilities: Array) -> dict[str, float]:
    levels, sensitivity, specificity = roc(cases, probabilities)
    specific = levels[specificity >= RULE_IN_SPECIFICITY]
    youden = float(levels[np.argmax(sensitivity + specificity)])
    # Where the classes barely overlap, Youden's point already meets both demands.
    return {
        "rule_out": min(float(levels[sensitivity >= RULE_OUT_SENSITIVITY][0]), youden),
        "youden": youden,
        "rule_in": max(float(specific[-1]) if len(specific) else 1.0, youden),
    }


def predictive_values(sensitivity: float, specificity: float, prevalence: float) -> tuple[float | None, ...]:
    """PPV and NPV; None where nobody would be called positive, or negative."""
    true_yes, true_no = sensitivity * prevalence, specificity * (1 - prevalence)
    called = true_yes + (1 - specificity) * (1 - prevalence)
    return (true_yes / called if called > 0 else None, true_no / (1 - called) if called < 1 else None)


def net_benefit(cases: Array, probabilities: Array, cut_offs: Array) -> Array:
    """The decision curve of Vickers and Elkin 2006."""
    called = probabilities >= cut_offs[:, None]
    return (called & cases).mean(axis=1) - (called & ~cases).mean(axis=1) * cut_offs / (1 - cut_offs)


def calibration(cases: Array, probabilities: Array) -> tuple[Estimate | None, Estimate | None]:
    """The slope (ideal 1), and the intercept with the slope held at 1 (ideal 0).

    None where the data cannot settle it, as when the probabilities part the classes perfectly.
    """
    log_odds, ones = logit(np.clip(probabilities, SUREST, 1 - SUREST)), np.ones(len(cases))
    return _last_coefficient(cases, np.c_[ones, log_odds], 0.0), _last_coefficient(
        cases, ones[:, None], log_odds
    )


def _last_coefficient(cases: Array, design: Array, offset: Array | float) -> Estimate | None:
    """Unpenalised logistic regression by Newton's method: scikit-learn has no offset or standard error."""
    beta = np.zeros(design.shape[1])
    for _ in range(40):
        fitted = expit(design @ beta + offset)
        information = design.T * (fitted * (1 - fitted)) @ design
        if np.linalg.eigvalsh(information)[0] < 1e-9:
            return None
        step = np.linalg.solve(information, design.T @ (cases - fitted))
        beta += step / max(1.0, np.abs(step).max())  # a full step from far away overshoots
        if np.abs(step).max() < 1e-9:
            value, margin = float(beta[-1]), Z_95 * float(np.sqrt(np.linalg.inv(information)[-1, -1]))
            return Estimate(value, value - margin, value + margin)
    return None


def calibration_curve(cases: Array, probabilities: Array) -> list[tuple[float, float]]:
    """Mean predicted and observed shares, in up to ten equal groups of at least twenty."""
    groups = np.array_split(np.argsort(probabilities, kind="stable"), np.clip(len(cases) // 20, 2, 10))
    return [(float(probabilities[group].mean()), float(cases[group].mean())) for group in groups]
