"""A fit's networks as ONNX files, and the spec that ties them together."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from models.risk.photo.baseline import column_names
from models.risk.photo.familiarity import FeatureGaussian
from models.risk.photo.spec import CLASSIFIER, ENCODER_PREFIX, ModelSpec, branch_file, variant_file
from models.subject import View
from models.training.data.encoding import Encoded
from models.training.data.examples import Examples
from models.training.evaluation.cross_validation import fit_regressions
from models.training.evaluation.held_out import Predictions
from models.training.evaluation.score_scale import ScoreScale
from models.training.fitting.learner import Fit
from models.training.fitting.references import reference_factors
from models.training.networks.encoders import as_input
from models.training.networks.export import export_encoder, export_onnx
from models.training.networks.pretrained import Pretrained

REFERENCE_PATIENTS = 4  # SHAP scores every coalition against each


class _Outputs(nn.Module):
    """A network whose named outputs come in order, as ONNX wants."""

    def __init__(self, network: nn.Module, call: Callable[..., Mapping[str, Tensor]]) -> None:
        super().__init__()
        self.network, self._call = network, [call]  # in a list, lest a module be registered twice

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self._call[0](*inputs).values())

    def export(self, inputs: dict[str, Tensor], path: Path) -> None:
        export_onnx(self, inputs, tuple(self._call[0](*inputs.values())), path)


@torch.no_grad()
def export_networks(fit: Fit, encoded: Encoded, folder: Path) -> dict[str, str]:
    """Returns each stream's file."""
    files: dict[nn.Module | Pretrained, str] = {}
    by_stream = {}
    for name, branch in fit.branches.items():
        tokens = {}
        for stream, encoder in branch.encoders.items():
            shown = as_input(encoded.shown[stream.part][:1]).contiguous()
            if encoder not in files:
                files[encoder] = f"{ENCODER_PREFIX}{stream.name}.onnx"
                export = (
                    encoder.export if isinstance(encoder, Pretrained) else partial(export_encoder, encoder)
                )
                export(shown, folder / files[encoder])
            by_stream[stream.name], tokens[stream.name] = files[encoder], encoded.first[stream]
        _Outputs(branch.network, branch.network.at_station).export(tokens, folder / branch_file(name))
    for variant, classifier in fit.classifiers.items():
        file = variant_file(variant) if variant else CLASSIFIER
        _Outputs(classifier, classifier).export({"rows": fit.rows[:5]}, folder / file)
    return by_stream


def spec(
    fit: Fit, examples: Examples, encoded: Encoded, unseen: Predictions, files: dict[str, str]
) -> ModelSpec:
    input_spec, real = examples.study.input_spec, examples.real
    model, baseline, method_alone = fit_regressions(examples, unseen.scores, real)
    scale = ScoreScale.of(fit.scores(None)[real])
    # Reference patients are the means of equal groups, from the lowest risk to the highest.
    groups = np.array_split(np.argsort(unseen.model[real, -1], kind="stable"), REFERENCE_PATIENTS)

    def references(rows: NDArray[np.float64]) -> list[list[float]]:
        return [rows[group].mean(axis=0).tolist() for group in groups]

    factors = reference_factors(examples.factors, column_names(examples.study.factors), groups)
    deep = {name: references(branch.features.numpy()) for name, branch in fit.branches.items()}
    if input_spec.method == "cmpod":  # it was trained to take zeros for a missing zone or phrase
        deep = {name: [[0.0] * len(rows[0])] for name, rows in deep.items()}
    return ModelSpec(
        input_spec=input_spec,
        encoders=files,
        vocabulary=_characters(encoded.encoders["bert"].vocabulary())
        if input_spec.layout.reads_words
        else {},
        any_length=True,
        variants=[variant for variant in fit.classifiers if variant],
        model=scale.taken_into(model, examples.factors.shape[1]),
        baseline=baseline,
        method_alone=scale.taken_into(method_alone, 0),
        gaussians={view: _gaussians(fit, examples, view) for view in input_spec.layout.views},
        named_background=np.hstack([factors, references(examples.measured)]).tolist(),
        deep_background=deep,
    )


def _characters(vocabulary: Mapping[str, int]) -> dict[str, int]:
    return {word: number for word, number in sorted(vocabulary.items()) if len(word) == 1 or word[0] == "["}


def _gaussians(fit: Fit, examples: Examples, view: View) -> tuple[FeatureGaussian, FeatureGaussian]:
    branches, real = examples.study.input_spec.layout.branches, examples.real
    name = next(name for name, streams in branches.items() if streams[0].part == view)
    tokens, folds = fit.branches[name].mean_tokens.double().numpy()[real], examples.folds[real]
    return FeatureGaussian.fit(examples.appearances(view), folds), FeatureGaussian.fit(tokens, folds)
