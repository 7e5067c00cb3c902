"""What a model leans on, over many patients: global SHAP, PDP and ICE, and t-SNE."""

from collections.abc import Sequence

import numpy as np
from sklearn.manifold import TSNE

from models.risk.explanation import explain
from models.risk.model_input import ModelInput, shown_class
from models.risk.result import Explanation
from models.validation.figures import Dependence
from models.validation.statistics import Array
from resources.language import Text

MAX_DEPENDENCES = 6  # two rows of the report
GRID_POINTS = 12
MAX_TSNE_POINTS = 400  # fills a half-page plot, in about a second


def importance(model_inputs: Sequence[ModelInput]) -> list[tuple[Text, float]]:
    """Features that only some patients have, such as a description's phrases, count as 0 for the others."""
    totals: dict[Text, float] = {}
    for model_input in model_inputs:
        for part in _explained(model_input).contributions:
            totals[part.name] = totals.get(part.name, 0) + abs(part.amount) / len(model_inputs)
    return sorted(totals.items(), key=lambda item: -item[1])


def _explained(model_input: ModelInput) -> Explanation:
    shown = shown_class(model_input.predict(model_input.row[None])[0])
    return explain(model_input, lambda rows: model_input.predict(rows)[:, shown])


def dependence(model_inputs: Sequence[ModelInput]) -> list[Dependence]:
    """The last class's probability along each single number that has a value, the steepest first."""
    numbers = [
        {f.key: f.columns[0] for f in model_input.features if f.value and len(f.columns) == 1}
        for model_input in model_inputs
    ]
    curves = [
        _along(feature.name, model_inputs, [columns[feature.key] for columns in numbers])
        for feature in (model_inputs[0].features if model_inputs else ())
        if all(feature.key in columns for columns in numbers)
    ]
    return sorted((c for c in curves if len(c.grid) > 1), key=lambda c: -np.ptp(c.mean))[:MAX_DEPENDENCES]


def _along(name: Text, model_inputs: Sequence[ModelInput], columns: list[int]) -> Dependence:
    observed = [model_input.row[column] for model_input, column in zip(model_inputs, columns, strict=True)]
    grid = np.unique(np.percentile(observed, np.linspace(5, 95, GRID_POINTS), method="nearest"))
    curves = []
    for model_input, column in zip(model_inputs, columns, strict=True):
        rows = np.tile(model_input.row, (len(grid), 1))
        rows[:, column] = grid
        curves.append(np.asarray(model_input.predict(rows)[:, -1], float))
    return Dependence(name, grid.tolist(), np.mean(curves, axis=0).tolist(), np.round(curves, 3).tolist())


def tsne(embedding: Array, outcomes: Array) -> list[tuple[float, float, int]]:
    rows = np.random.default_rng(0).permutation(len(outcomes))[:MAX_TSNE_POINTS]
    if embedding.shape[1] < 2 or not np.ptp(embedding[rows], axis=0).any():
        return []
    reducer = TSNE(perplexity=min(30, len(rows) / 4), max_iter=400, random_state=0)
    points = reducer.fit_transform(embedding[rows]).astype(float).round(2).tolist()
    return [(x, y, k) for (x, y), k in zip(points, outcomes[rows].tolist(), strict=True)]
