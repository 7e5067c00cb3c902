"""Whether a photo is like those that a model learned from."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from models.risk.model_input import Observation, Rows
from models.subject import View

_APPEARANCE = ("lab_l", "lab_a", "lab_b", "dissimilarity", "entropy")
_DIRECTIONS = 16  # of variation modelled one by one; a small cohort cannot settle more
_USUAL_SHARE = 0.99
_MARGIN = 1.15  # beyond the usual distance, so that an ill patient's photo is not taken for a strange one
_MIN_VARIANCE = 0.01  # of a standardised column's


def appearance(observation: Observation) -> list[float]:
    """Colour and texture, which a network may have learned to overlook."""
    return [observation.measurements[key] for key in appearance_keys(observation.subject.view)]


def appearance_keys(view: View) -> list[str]:
    return [f"{view}.{quantity}" for quantity in _APPEARANCE]


class FeatureGaussian(Struct, frozen=True):
    """The cohort's photos as a Gaussian, by probabilistic PCA. It holds nobody's own values."""

    centre: list[float]
    scale: list[float]
    directions: list[list[float]]
    variances: list[float]  # along each direction, and last that of every other
    limit: float = 0.0

    def distances(self, points: Rows) -> Rows:
        """Mahalanobis, per dimension."""
        standard = (points - self.centre) / self.scale
        along = (standard @ np.array(self.directions).T) ** 2
        elsewhere = ((standard**2).sum(axis=1) - along.sum(axis=1)).clip(0)
        return np.sqrt((np.column_stack([along, elsewhere]) / self.variances).sum(axis=1) / points.shape[1])

    def holds(self, point: Rows) -> bool:
        return bool(self.distances(point[None])[0] <= self.limit)

    @classmethod
    def fit(cls, points: Rows, folds: NDArray[np.integer]) -> "FeatureGaussian":
        """The limit comes from photos that the Gaussian was not fitted on, which lie further out."""
        unseen = [cls._around(points[folds != k]).distances(points[folds == k]) for k in np.unique(folds)]
        return cls._around(points, _MARGIN * float(np.quantile(np.concatenate(unseen), _USUAL_SHARE)))

    @classmethod
    def _around(cls, points: Rows, limit: float = 0.0) -> "FeatureGaussian":
        from sklearn.decomposition import PCA

        centre, scale = points.mean(axis=0), points.std(axis=0)
        scale += 0.1 * scale.mean() + 1e-6  # a channel that hardly ever fires must not outweigh the rest
        count = min(_DIRECTIONS, points.shape[1] - 1, len(points) // 4)
        pca = PCA(count, svd_solver="randomized", random_state=0).fit((points - centre) / scale)
        elsewhere = pca.noise_variance_ * (min(points.shape) - count) / (points.shape[1] - count)
        variances = np.r_[pca.explained_variance_, elsewhere].clip(_MIN_VARIANCE)
        return cls(centre.tolist(), scale.tolist(), pca.components_.tolist(), variances.tolist(), limit)
