"""Fitting each kind of correction to the patches, and choosing one by its leave-one-out error.

Every kind is the same least-squares problem in Lab, with some parameters held still. The fit to all the
patches and the 24 that each leave one out are solved together, so arrays run fit x patch x channel.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from devices.calibration.chart import BLACK, PATCH_LIMIT_AB, WHITE
from devices.calibration.correction import (
    CURVE_LEVELS,
    METHODS,
    TERMS,
    Correction,
    Gains,
    Method,
    developed,
    terms,
)
from resources.colour import D50, Floats, decode, delta_e00, delta_e_ab, from_lab, lab_slope, to_lab

_KNOTS = len(CURVE_LEVELS)
_BENDS = 3 * _KNOTS  # the parameters are each curve's departures from sRGB's, then the matrix
_ROUNDS = 6  # of Gauss-Newton; more change the mean error by less than 0.1
_PATIENT_ROUNDS = 24  # while weight shifts slowly to the worst patches
_SETTLING_ROUNDS = 3  # before errors mean enough to reweigh the patches

# Penalties, in squared ΔE. Ten times more or less moves the mean error by about 0.1 on real charts.
_ROUGH_CURVE = 2e4
_CURVES_APART = 2e3
_ROOT_TERMS = 10.0
STRAY_LIGHT = 3e5
_DAMPING = 1e3
# A bare sensor has no tone curve of its own to undo, and its colours are further from the eye's.
_SENSOR_ROUGH_CURVE, _SENSOR_ROOT_TERMS = 2e6, 2.0

_CLIPPED_LEVELS = (0.02, 0.993)  # a channel outside these may have been cut off by the camera
_CLIPPED_WEIGHT = 0.2
# The power of the light that the greys' levels follow is 1 with no gamma, and about 0.45 with sRGB's.
_LINEAR_POWER = 0.75
_LINEAR_HANDICAP = 1.1
_WHITE_AT = 0.85  # of the range, which leaves room for a glint


@dataclass(frozen=True, eq=False)
class FittedCorrection:
    correction: Correction
    after: Floats  # 24 x 3, Lab
    left_out: Floats  # 24 x 3, Lab, each by the fit to the other 23
    after_ab: Floats
    left_out_00: Floats

    @property
    def within_limit(self) -> bool:
        return bool(self.after_ab.max() <= PATCH_LIMIT_AB)

    @property
    def demerit(self) -> float:
        """A steep tone curve can pass for no gamma, so a linear camera needs clear evidence."""
        return float(self.left_out_00.mean()) * (_LINEAR_HANDICAP if self.correction.gains else 1)


def best_fit(encoded: Floats, reference: Floats) -> FittedCorrection:
    """Of the kinds that keep every patch within the protocol's limit, the best on colours it never saw."""
    fits = [
        fit(method, encoded, reference, gains=gains)
        for gains in dict.fromkeys([None, linear_gains(encoded, reference)])
        for method in METHODS
    ]
    if not any(each.within_limit for each in fits):
        curved = [each.correction for each in fits if each.correction.method != "matrix"]
        fits += [fit(c.method, encoded, reference, favour_worst, _PATIENT_ROUNDS, c.gains) for c in curved]
    return min(fits, key=lambda each: (not each.within_limit, each.demerit))


def linear_gains(encoded: Floats, reference: Floats) -> Gains | None:
    """The white balance for a camera that seems to apply no gamma; None for any other."""
    greys = np.maximum(encoded[WHITE + 1 : BLACK], 1 / 255)
    true = from_lab(reference[WHITE + 1 : BLACK], D50)
    if np.polyfit(np.log(true.mean(1)), np.log(greys.mean(1)), 1)[0] < _LINEAR_POWER:
        return None
    balance = true.sum(0) / greys.sum(0)
    return tuple((balance * _WHITE_AT / (encoded * balance).max()).tolist())


def maybe_clipped(encoded: Floats, gains: Gains | None) -> NDArray[np.bool_]:
    return (encoded.max(1) > _CLIPPED_LEVELS[1]) | (developed(encoded, gains).min(1) < _CLIPPED_LEVELS[0])


def favour_worst(weights: Floats, errors_ab: Floats) -> Floats:
    """The protocol judges the worst patch, so one near its limit gains weight in each round."""
    return weights * np.clip(errors_ab / (0.92 * PATCH_LIMIT_AB), 1, 1.1) ** 3


def ignore_worst(weights: Floats, errors_ab: Floats) -> Floats:
    """So that a spoilt patch stands out, instead of spreading its error over the rest."""
    usual = 3 * np.median(errors_ab, axis=-1, keepdims=True) + 1
    return (weights > 0) / (1 + (errors_ab / usual) ** 4)


def fit(
    method: Method,
    encoded: Floats,
    reference: Floats,
    reweigh: Callable[[Floats, Floats], Floats] | None = None,
    rounds: int = _ROUNDS,
    gains: Gains | None = None,
) -> FittedCorrection:
    clipped, encoded = maybe_clipped(encoded, gains), developed(encoded, gains)
    weights = np.vstack([np.ones(len(encoded)), 1 - np.eye(len(encoded))])
    weights *= np.where(clipped, _CLIPPED_WEIGHT, 1)
    scales = from_lab(reference, D50).sum(0) / np.maximum(decode(encoded).sum(0), 1e-3)
    start = np.concatenate([np.zeros(_BENDS), (np.eye(3, TERMS) * scales[:, None]).ravel()])
    free, penalty, metric = _freedom(method), _penalty(scales.mean(), gains is not None), _metric(reference)
    damping = np.diag(np.where(np.arange(len(start)) < _BENDS, _DAMPING, 0))
    stiffness = free.T @ (penalty + damping) @ free
    parameters = np.tile(start, (len(weights), 1))

    for finished in range(rounds):
        lab, slopes = _predict(parameters, encoded)
        if reweigh and finished >= _SETTLING_ROUNDS:
            weights = reweigh(weights, delta_e_ab(lab, reference))
        weighted = np.sqrt(weights)[..., None, None] * metric
        design = weighted @ (slopes.reshape(-1, len(start)) @ free).reshape(*lab.shape, -1)
        design = design.reshape(len(weights), -1, free.shape[1])
        misses = (weighted @ (reference - lab)[..., None]).reshape(len(weights), -1, 1)
        pull = design.mT @ misses - ((parameters - start) @ penalty @ free)[..., None]
        parameters += np.linalg.solve(design.mT @ design + stiffness, pull)[..., 0] @ free.T
        parameters[:, :_BENDS] = (_curves(parameters) - CURVE_LEVELS).reshape(-1, _BENDS)

    lab, _ = _predict(parameters, encoded)
    left_out = lab[1:].diagonal().T
    curves, matrix = _curves(parameters)[0], parameters[0, _BENDS:].reshape(3, TERMS)
    red, green, blue = matrix.tolist()
    correction = Correction(method, tuple(curves.tolist()), (red, green, blue), gains)
    return FittedCorrection(
        correction, lab[0], left_out, delta_e_ab(lab[0], reference), delta_e00(left_out, reference)
    )


def _curves(parameters: Floats) -> Floats:
    """Never negative and never falling."""
    curves = CURVE_LEVELS + parameters[:, :_BENDS].reshape(-1, 3, _KNOTS)
    return np.maximum.accumulate(np.maximum(curves, 0), axis=-1)


def _predict(parameters: Floats, encoded: Floats) -> tuple[Floats, Floats]:
    """The corrected patches in Lab, and their derivative by each parameter."""
    shares = np.maximum(1 - np.abs(encoded[..., None] - CURVE_LEVELS) * (_KNOTS - 1), 0)  # of each knot
    levels = np.einsum("pck,fck->fpc", shares, _curves(parameters))
    matrix = parameters[:, _BENDS:].reshape(-1, 1, 3, TERMS)
    expanded = terms(decode(levels))
    linear = (matrix @ expanded[..., None])[..., 0]
    by_linear = lab_slope(linear, D50)
    nudge = 1e-3
    nudged = terms(decode(levels[..., None, :] + nudge * np.eye(3)))
    by_level = by_linear @ matrix @ (nudged - expanded[..., None, :]).mT / nudge
    by_bend = (by_level[..., None] * shares[:, None]).reshape(*linear.shape, -1)
    by_matrix = (by_linear[..., None] * expanded[:, :, None, None]).reshape(*linear.shape, -1)
    return to_lab(linear, D50), np.concatenate([by_bend, by_matrix], axis=-1)


def _metric(reference: Floats) -> Floats:
    """Errors in lightness, chroma and hue, weighed halfway between ΔE*ab and the eye's ΔE00."""
    chroma = np.hypot(reference[:, 1], reference[:, 2])
    cosine, sine = reference[:, 1:].T / chroma
    metric = np.zeros((len(reference), 3, 3))
    metric[:, 0, 0] = 1
    metric[:, 1, 1:] = (np.array([cosine, sine]) / (1 + 0.02 * chroma)).T
    metric[:, 2, 1:] = (np.array([-sine, cosine]) / (1 + 0.007 * chroma)).T
    return metric


def _freedom(method: Method) -> Floats:
    """The directions in which a method may move the parameters, one a column."""
    channels = {"matrix": np.ones((3, 0)), "curves_roots": np.eye(3)}.get(method, np.ones((3, 1)))
    used_terms = {"matrix": 3, "curve": 4}.get(method, TERMS)
    bends, matrix = np.kron(channels, np.eye(_KNOTS)), np.kron(np.eye(3), np.eye(TERMS, used_terms))
    return np.hstack([np.pad(bends, ((0, len(matrix)), (0, 0))), np.pad(matrix, ((_BENDS, 0), (0, 0)))])


def _penalty(gain: float, bare_sensor: bool) -> Floats:
    """Against rough curves, curves that differ between the channels, stray light and root terms."""
    knots, together = np.eye(_KNOTS), np.full((3, 3), 1 / 3)
    bending = np.diff(knots, 2, axis=0)
    rough = (_SENSOR_ROUGH_CURVE if bare_sensor else _ROUGH_CURVE) * bending.T @ bending
    shared, apart = rough + knots, 2 * rough + _CURVES_APART * knots
    roots = _SENSOR_ROOT_TERMS if bare_sensor else _ROOT_TERMS
    by_term = [0.1 / gain**2] * 3 + [STRAY_LIGHT] + [roots / gain**2] * 3
    penalty = np.diag(np.r_[np.zeros(_BENDS), by_term * 3])
    penalty[:_BENDS, :_BENDS] = np.kron(together, shared) + np.kron(np.eye(3) - together, apart)
    return penalty
