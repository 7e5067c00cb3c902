"""Steering a correction towards tongues, lips and skin, whose spectra no patch of the chart has.

Light adds up. If a mixture of the patches, with some amounts negative, has nearly a tongue's spectrum, then
the same mixture of the photographed patches is nearly what this camera would see of a tongue under this lamp.
The mixtures serve as further patches, and the matrix is moved to get them right.
"""

import json
from dataclasses import replace

import numpy as np

from devices.calibration.chart import GREYS, PATCH_LIMIT_AB
from devices.calibration.correction import TERMS, Correction, terms
from devices.calibration.fitting import STRAY_LIGHT, maybe_clipped
from resources import FOLDER
from resources.colour import D50, Floats, delta_e_ab, from_lab, lab_slope
from resources.weights import in_use

# Of a mixture, against a coloured patch. Above 10, simulated stations agree hardly any better. The lesser
# weights are for a camera whose chart would otherwise break the protocol's limit.
_FLESH_WEIGHTS = (10, 3, 1)
_GREY_WEIGHT = 10  # a white coating must stay white
_LINEAR_TERMS, _ROOT_TERMS = 0.1, 3.0  # penalties on the change, in squared ΔE


def shipped_mixtures() -> Floats:
    """One kind of flesh a row, and one patch a column."""
    return np.array(json.loads(in_use(FOLDER / "flesh" / "mixtures.json").read_bytes()))


def for_flesh(correction: Correction, encoded: Floats, reference: Floats, mixtures: Floats) -> Correction:
    """The same correction, if even the least steering would break the protocol's limit."""
    if not len(mixtures):
        return correction
    seen, matrix = correction.linear(encoded), np.array(correction.matrix)
    true, corrected = from_lab(reference, D50), terms(seen) @ matrix.T
    # What a clipped patch misses by says nothing of the camera's sensitivity.
    trusted = np.where(maybe_clipped(encoded, correction.gains)[:, None], corrected, true)
    expanded = terms(np.vstack([seen, np.maximum(mixtures @ seen, 0)]))
    wanted = np.vstack([corrected, mixtures @ trusted])
    slope = lab_slope(wanted, D50)
    design = (slope[..., None] * expanded[:, None, None]).reshape(len(wanted), 3, -1)
    misses = slope @ (wanted - expanded @ matrix.T)[..., None]
    scale = (seen.sum() / true.sum()) ** 2
    penalty = np.diag(([_LINEAR_TERMS * scale] * 3 + [STRAY_LIGHT] + [_ROOT_TERMS * scale] * 3) * 3)
    weights = np.ones((len(wanted), 1, 1))
    weights[GREYS] = _GREY_WEIGHT
    for weight in _FLESH_WEIGHTS:
        weights[len(seen) :] = weight
        weighted = weights * design.mT
        change = np.linalg.solve((weighted @ design).sum(0) + penalty, (weighted @ misses).sum(0))
        red, green, blue = (matrix + change.reshape(3, TERMS)).tolist()
        steered = replace(correction, matrix=(red, green, blue))
        if delta_e_ab(steered.lab(encoded), reference).max() <= PATCH_LIMIT_AB:
            return steered
    return correction
