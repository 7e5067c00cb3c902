"""A grade as the highest of some weighted sums. Bundled colour grades and a clinic's own are kept so."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.findings.finding import EvidenceValues


@dataclass(frozen=True)
class LinearGrader:
    keys: tuple[str, ...]
    weights: dict[str, tuple[float, ...]]  # for each value: one for each key, then a constant

    def __post_init__(self) -> None:
        if not self.weights or any(len(row) != len(self.keys) + 1 for row in self.weights.values()):
            raise ValueError("each value needs one weight for each key, and a constant")

    def __call__(self, evidence: EvidenceValues) -> str:
        row = [*(evidence[key] for key in self.keys), 1]
        return max(self.weights, key=lambda value: float(np.dot(self.weights[value], row)))

    @classmethod
    def fit(
        cls, keys: Sequence[str], evidence: Sequence[EvidenceValues], values: Sequence[str]
    ) -> "LinearGrader":
        """Logistic regression, with a rare value counting as much as a common one."""
        from sklearn.linear_model import LogisticRegression

        table = np.array([[each[key] for key in keys] for each in evidence])
        mean, spread = table.mean(axis=0), table.std(axis=0)
        spread[spread < 1e-3] = np.inf  # what hardly varied here must not decide anything later
        model = LogisticRegression(class_weight="balanced", max_iter=1000).fit(
            (table - mean) / spread, values
        )
        slopes = model.coef_ / spread
        rows = np.column_stack([slopes, model.intercept_ - slopes @ mean])
        if len(rows) == 1:  # two values: the row is the second's odds against the first
            rows = np.vstack([np.zeros_like(rows), rows])
        weights = zip(model.classes_.tolist(), map(tuple, rows.round(5).tolist()), strict=True)
        return cls(tuple(keys), dict(weights))
