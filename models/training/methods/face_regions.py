"""The whole face and six regions, a ResNet each. The model's logistic regression combines their scores."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from models.training.methods.method import Branch, Method, TrainingSet
from models.training.networks.augmentation import Augmentation
from models.training.networks.encoders import mean_token
from models.training.networks.layers import ClassScores, Projection, side_by_side, zeroed
from models.training.networks.loop import Criterion, Schedule, adamw
from resources.language import text

COLOUR_PENALTY = 2


class RegionHead(Branch):
    def __init__(self, samples: Sequence[Tensor], classes: int) -> None:
        super().__init__()
        self.head = zeroed(Projection(mean_token(samples[0]), classes))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(mean_token(tokens)).flatten(1)

    def loss(self, criterion: Criterion, outcomes: Tensor, *tokens: Tensor) -> Tensor:
        return criterion(self(*tokens), outcomes)

    def at_station(self, *tokens: Tensor) -> dict[str, Tensor]:
        return {"features": self(*tokens), "by_token": self.head(*tokens)}


def _region(data: TrainingSet, part: str) -> nn.Linear:
    """The ResNet's scores plus those of the region's colour, which a pretrained ResNet barely notices."""
    colour = np.reshape(data.measured["face"], (len(data.deep), -1))[list(data.deep).index(part)]
    layer = data.linear(colour.tolist(), COLOUR_PENALTY)
    layer.weight[:, data.deep[part]] = torch.eye(data.classes)
    return layer


def classifier(data: TrainingSet, variant: str | None) -> nn.Module:
    """Each region's scores. Those of its own training rows would flatter it, so they are weighed
    later, with the risk factors, on patients that the region never saw."""
    return ClassScores(side_by_side(*(_region(data, part) for part in ([variant] if variant else data.deep))))


METHOD = Method(
    text("Method face-regions: a ResNet for the whole face and for each of six regions."),
    RegionHead,
    Schedule(adamw(1e-3, 1.0), 15),
    lambda _: Schedule(adamw(2e-4), 100, 25, 32, warm_up=0.3),
    Augmentation(flip=True, crop=0.125),
    classifier,
    smoothing=0.3,
)
