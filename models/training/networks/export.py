"""From torch to the ONNX that the station runs."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch

from models.network import Network

TOLERANCE = 1e-4  # of the output's own size


def largest(values: np.ndarray) -> float:
    return float(np.abs(values).max())


def root_mean_square(values: np.ndarray) -> float:
    """For an encoder's tokens: in ViT-B, rounding alone can put the worst one past the tolerance."""
    return float(np.sqrt(np.square(values).mean()))


def export_onnx(
    model: torch.nn.Module,
    inputs: dict[str, torch.Tensor],
    outputs: tuple[str, ...],
    path: Path,
    size: Callable[[np.ndarray], float] = largest,
    free_axes: Mapping[str, Mapping[int, str]] | None = None,
) -> None:
    """Write the model for inputs of these shapes, and prove that OpenCV gives torch's answer."""
    model = model.cpu().eval()
    with torch.no_grad(), warnings.catch_warnings():
        # The tracing exporter is deprecated, but is ten times quicker and records no source paths.
        warnings.simplefilter("ignore")
        expected = model(*inputs.values())
        torch.onnx.export(
            model,
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free_axes,
            opset_version=17,
            dynamo=False,
        )
    expected = expected if isinstance(expected, tuple) else (expected,)
    actual = Network(path).run(outputs, **{name: value.numpy() for name, value in inputs.items()})
    difference = max(
        size(ours.reshape(theirs.shape) - theirs.numpy()) / max(size(theirs.numpy()), 1)
        for ours, theirs in zip(actual, expected, strict=True)
    )
    if not difference <= TOLERANCE:
        raise RuntimeError(f"{path.name}: OpenCV differs from torch by {difference:.1e}")


def export_encoder(encoder: torch.nn.Module, shown: torch.Tensor, path: Path) -> None:
    """One that reads words takes any number of them."""
    free_axes = None if shown.is_floating_point() else {"shown": {2: "length"}, "tokens": {1: "length"}}
    export_onnx(encoder, {"shown": shown}, ("tokens",), path, root_mean_square, free_axes)
