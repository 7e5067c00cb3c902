"""Small layers that several methods share."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class ClassScores(nn.Sequential):
    def forward(self, rows: Tensor) -> dict[str, Tensor]:
        return {"scores": super().forward(rows)}


class Projection(nn.Linear):
    """A linear layer on channels standardised by a sample of tokens, without a standardised copy of them."""

    def __init__(self, sample: Tensor, width: int) -> None:
        super().__init__(sample.shape[-1], width)
        tokens = sample.flatten(0, -2)
        deviation, centre = torch.std_mean(tokens[tokens.any(1)], 0)
        self.register_buffer("centre", centre)
        self.register_buffer("scale", floored(deviation))

    def forward(self, tokens: Tensor) -> Tensor:
        weight = self.weight / self.scale
        return functional.linear(tokens, weight, self.bias - (weight * self.centre).sum(1))


def floored(deviation: Tensor) -> Tensor:
    """So that a channel that hardly ever fires is not magnified without bound."""
    return deviation + 0.1 * deviation.mean() + 1e-6


def zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def side_by_side(*layers: nn.Linear) -> nn.Linear:
    """One fixed layer that gives the outputs of all of these."""
    width = sum(layer.out_features for layer in layers)
    joined = nn.Linear(layers[0].in_features, width).requires_grad_(False)
    joined.weight.copy_(torch.cat([layer.weight for layer in layers]))
    joined.bias.copy_(torch.cat([layer.bias for layer in layers]))
    return joined
