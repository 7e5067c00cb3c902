"""Held-out predictions of a made-up cohort."""

import numpy as np
from scipy.special import softmax

from models.risk.model_input import Feature, ModelInput
from models.validation.evaluation import HeldOut
from resources.language import Text


def held_out(classes=("no", "yes"), rows=200, seed=0):
    """The outcome follows `redness` strongly and `age` weakly, and not `noise`. Site B is 5 L* darker."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    slopes = np.outer([2.0, 0.7, 0.0], np.arange(len(classes)))

    def predict(points):
        return softmax(points @ slopes, axis=1)

    outcomes = (predict(x).cumsum(axis=1) < random.random((rows, 1))).sum(axis=1)
    names = ("redness", "age", "noise")
    features = tuple(Feature(name, Text(name), Text("1"), (n,)) for n, name in enumerate(names))
    sites = np.array(["A", "B"])[np.arange(rows) % 2]
    return HeldOut(
        outcomes,
        predict(x),
        predict(x * [0, 1, 0]),
        classes,
        variants={Text("Tongue alone"): predict(x * [1, 0, 0])},
        perturbed={Text("Brighter"): predict(x[:40] + 0.3)},
        perturbed_rows=np.arange(40),
        ages=55 + 10 * x[:, 1],
        sexes=random.choice(["female", "male"], rows),
        sites=sites,
        colours=random.normal([60, 25, 10], 2, (rows, 3)) - np.outer(sites == "B", [5, 0, 0]),
        embedding=x,
        model_inputs=[ModelInput(row, x[-8:], features, predict) for row in x[:20]],
    )
