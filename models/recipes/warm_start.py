"""Going on from shipped weights, in which each batch norm was folded into its convolution."""

from itertools import chain
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn


@torch.no_grad()
def warm_start(network: nn.Module, weights: Path, pictures: np.ndarray) -> None:
    """Make `network` answer as `weights` does. Its batch norms take their statistics from `pictures`."""
    folded, biases = iter(_convolutions(weights)), []

    def load(layer: nn.Conv2d, _inputs: object) -> None:
        weight, bias = next(folded)
        if layer.bias is None:  # a batch norm follows, so the filters can keep their usual size
            gain = _sizes(layer.weight) / _sizes(weight)
            layer.weight.copy_(weight * gain[:, None, None, None])
            biases.append((bias, gain))
        else:
            layer.weight.copy_(weight)
            layer.bias.copy_(bias)

    def unfold(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        (bias, gain), (variance, mean) = biases.pop(), torch.var_mean(inputs[0], (0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_((variance + norm.eps).sqrt() / gain)
        norm.bias.copy_(mean / gain + bias)

    modes = {layer: layer.training for layer in network.modules()}
    hooks = [
        layer.register_forward_pre_hook(load if isinstance(layer, nn.Conv2d) else unfold)
        for layer in modes
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)
    ]
    network.eval()(torch.from_numpy(pictures).permute(0, 3, 1, 2) / 255)
    for hook in hooks:
        hook.remove()
    for layer, training in modes.items():
        layer.training = training


def move_back(weights: Path, start: Path, share: float) -> None:
    """Move a fine-tuned file this share of the way back to its start, to keep more of what that knew."""
    model = onnx.load(weights)
    stored = {tensor.name.removesuffix(".half"): tensor for tensor in model.graph.initializer}
    names = [name for node in model.graph.node if node.op_type == "Conv" for name in node.input[1:]]
    for name, before in zip(names, chain(*_convolutions(start)), strict=True):
        after = onnx.numpy_helper.to_array(stored[name])
        between = after + (before.numpy() - after) * share
        stored[name].CopyFrom(onnx.numpy_helper.from_array(between.astype(after.dtype), stored[name].name))
    onnx.save(model, weights)


def _sizes(filters: Tensor) -> Tensor:
    return filters.flatten(1).norm(dim=1).clamp(min=1e-6)


def _convolutions(weights: Path) -> list[list[Tensor]]:
    """Each one's filters and bias, in the order that they run."""
    graph = onnx.load(weights).graph
    values = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)).float() for each in graph.initializer}
    for node in graph.node:
        if node.op_type in ("Cast", "Identity") and node.input[0] in values:
            values[node.output[0]] = values[node.input[0]]
    return [[values[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"]
