"""SHAP values that add up to the probability shown, and repeat exactly."""

import math
import threading
from collections.abc import Callable
from functools import cache

import numpy as np

from models.risk import linked
from models.risk.model_input import Feature, ModelInput, Rows
from models.risk.result import Contribution, Explanation

# Up to here every coalition is tried, which is exact and spares the 2 s import of `shap`.
MAX_ENUMERATED = 9
SAMPLED_COALITIONS = 512  # beyond it: as many as enumeration costs at its limit
ORDERS = 2  # for `estimate`; one order with its reverse is already exact for features that act in pairs
_ROUNDING = 1e-10  # of a contribution; anything less is none

_global_generator = threading.Lock()  # KernelExplainer draws from NumPy's, and takes no other


def explain(
    model_input: ModelInput, output: Callable[[Rows], Rows], weights: Rows | None = None
) -> Explanation:
    """Share out `output(model_input.row)` among the features, against the background with these weights."""
    features, worth = _game(model_input, output, weights)
    count = len(features)
    base, amounts = _enumerated(worth, count) if count <= MAX_ENUMERATED else _sampled(worth, count)
    pairs = sorted(zip(features, amounts.tolist(), strict=True), key=lambda pair: -abs(pair[1]))
    return Explanation(base, tuple(Contribution(f.key, f.name, f.value, amount) for f, amount in pairs))


def estimate(
    model_input: ModelInput, output: Callable[[Rows], Rows], random: "np.random.Generator"
) -> list[tuple[Feature, float]]:
    """SHAP values from a few orders of the features and their reverses: cheap enough for a whole cohort."""
    features, worth = _game(model_input, output, None)
    count = len(features)
    turns = np.array([random.permutation(count) for _ in range(ORDERS)])  # at which each feature joins
    turns = np.vstack([turns, count - 1 - turns])
    coalitions = (turns[:, None, :] < np.arange(count + 1)[:, None]).astype(float)
    gains = np.diff(worth(coalitions.reshape(-1, count)).reshape(len(turns), -1))
    return list(zip(features, np.take_along_axis(gains, turns, 1).mean(axis=0).tolist(), strict=True))


def _game(
    model_input: ModelInput, output: Callable[[Rows], Rows], weights: Rows | None
) -> tuple[list[Feature], Callable[[Rows], Rows]]:
    """Linked inputs are one feature, so that the model is asked only about people who could exist."""
    features = linked.joined(model_input.features)
    background = linked.with_true_ratios(model_input.background, model_input.features)
    owner = np.empty(len(model_input.row), int)
    for number, feature in enumerate(features):
        owner[list(feature.columns)] = number

    def worth(coalitions: Rows) -> Rows:
        """The mean output when these features are the patient's and the rest a reference patient's."""
        own = coalitions.astype(bool)[:, None, owner]
        rows = np.where(own, model_input.row, background).reshape(-1, len(owner))
        return np.average(np.asarray(output(rows), float).reshape(len(coalitions), -1), 1, weights)

    return features, worth


def warm() -> None:
    """Import `shap` ahead of the first model with many features."""
    _design(MAX_ENUMERATED + 1)


def _enumerated(worth: Callable[[Rows], Rows], count: int) -> tuple[float, Rows]:
    numbers, bits = np.arange(2**count)[:, None], 1 << np.arange(count)
    coalitions = (numbers & bits) > 0
    worths = worth(coalitions.astype(float))
    by_size = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)] + [0])
    gains = worths[numbers | bits] - worths[numbers]  # zero where the feature is already in
    return float(worths[0]), by_size[coalitions.sum(axis=1)] @ gains


def _sampled(worth: Callable[[Rows], Rows], count: int) -> tuple[float, Rows]:
    """Kernel SHAP: weighted least squares, in which the last feature gets whatever the others leave."""
    coalitions, weights = _design(count)
    worths = worth(np.vstack([np.zeros(count), np.ones(count), coalitions]))
    base, total, last = worths[0], worths[1] - worths[0], coalitions[:, -1]
    others, gains = coalitions[:, :-1] - last[:, None], worths[2:] - base - last * total
    root = np.sqrt(weights)
    amounts = np.linalg.lstsq(others * root[:, None], gains * root)[0]
    amounts = np.r_[amounts, total - amounts.sum()]
    return float(base), np.where(np.abs(amounts) < _ROUNDING, 0, amounts)


@cache
def _design(count: int) -> tuple[Rows, Rows]:
    """The coalitions that `shap` draws, and their weights. Drawing them takes longer than scoring them."""
    import shap

    explainer = shap.KernelExplainer(lambda coalitions: coalitions.sum(axis=1), np.zeros((1, count)))
    with _global_generator:
        state = np.random.get_state()
        np.random.seed(0)
        try:
            explainer.shap_values(np.ones(count), nsamples=SAMPLED_COALITIONS, l1_reg=False)
        finally:
            np.random.set_state(state)
    return explainer.maskMatrix, explainer.kernelWeights
