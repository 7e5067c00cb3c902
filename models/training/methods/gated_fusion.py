"""Tongue and face: MDFA-Swin and colour and texture for each view, joined by a feature-gated classifier."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.risk.photo.pictures import GRID
from models.subject import VIEWS
from models.training.methods.method import Branch, Method, TrainingSet
from models.training.networks.augmentation import Augmentation
from models.training.networks.encoders import mean_token
from models.training.networks.layers import Projection, floored, side_by_side, zeroed
from models.training.networks.loop import Schedule, adamw
from resources.language import text

WIDTH = 24  # of each parallel path; a few hundred patients cannot settle wider ones
DILATIONS = (1, 2, 3)  # on a 7 x 7 map, a wider one would see only padding
COMPONENTS = 32
HIDDEN = 256
DROPOUT = 0.35


class Mdfa(Branch):
    """Multi-scale dilated fusion attention over Swin's last two stages, then average pooling."""

    def __init__(self, samples: Sequence[Tensor], classes: int) -> None:
        super().__init__()
        (sample,) = samples
        channels, fused = sample.shape[-1], WIDTH * (len(DILATIONS) + 2)
        self.narrow = Projection(sample, WIDTH)
        dilated = (nn.Conv2d(WIDTH, WIDTH, 3, padding=step, dilation=step) for step in DILATIONS)
        self.paths = nn.ModuleList([nn.Conv2d(WIDTH, WIDTH, 1), *dilated])
        self.pooled_path = nn.Conv2d(WIDTH, WIDTH, 1)
        self.channel_attention = nn.Sequential(
            nn.Conv2d(fused, WIDTH, 1), nn.ReLU(), nn.Conv2d(WIDTH, fused, 1), nn.Sigmoid()
        )
        self.spatial_attention = nn.Sequential(nn.Conv2d(fused, 1, 1), nn.Sigmoid())
        self.widen = nn.Linear(fused, channels)
        deviation, centre = torch.std_mean(mean_token(sample)[:, 0], 0)
        self.register_buffer("centre", centre)
        self.register_buffer("scale", floored(deviation))
        self.head = nn.Sequential(nn.Dropout(DROPOUT), zeroed(nn.Linear(channels, classes)))

    def forward(self, tokens: Tensor) -> Tensor:
        maps = self.narrow(tokens).relu().transpose(1, 2).reshape(-1, WIDTH, GRID, GRID)
        everywhere = self.pooled_path(maps.mean((2, 3), keepdim=True)) + torch.zeros(GRID, GRID).to(maps)
        fused = torch.cat([*(path(maps) for path in self.paths), everywhere], 1).relu()
        fused = fused * self.channel_attention(fused.mean((2, 3), keepdim=True))
        where = self.spatial_attention(fused).flatten(2)
        where = where / where.sum(2, keepdim=True)
        # The residual is added after pooling, which gives the same sum for a 49th of the work.
        own, added = ((where @ each).flatten(1) for each in (tokens, fused.flatten(2).transpose(1, 2)))
        return (own - self.centre) / self.scale + self.widen(added)


class GatedClassifier(nn.Module):
    def __init__(self, views: int, width: int, classes: int) -> None:
        super().__init__()
        self.shape = (-1, views, width)
        self.gates = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1), nn.Sigmoid())
            for _ in range(views)
        )
        self.hidden = nn.Sequential(
            *_hidden(views * width), *_hidden(HIDDEN), zeroed(nn.Linear(HIDDEN, classes))
        )

    def forward(self, rows: Tensor) -> dict[str, Tensor]:
        views = rows.split(self.shape[2], 1)
        gated = torch.cat([gate(view) for gate, view in zip(self.gates, views, strict=True)], 1)
        weights = functional.softmax(gated, 1)
        fused = rows.reshape(self.shape) * weights.unsqueeze(2)
        return {"scores": self.hidden(fused.flatten(1)), "weights": weights}


def _hidden(width: int) -> tuple[nn.Module, ...]:
    # An epoch has few steps, and the usual momentum would leave the statistics epochs behind the weights.
    return nn.Linear(width, HIDDEN), nn.BatchNorm1d(HIDDEN, momentum=0.5), nn.ReLU(), nn.Dropout(DROPOUT)


def _components(data: TrainingSet, columns: list[int]) -> nn.Linear:
    """Not whitened: the lesser components, which are mostly noise, stay small."""
    deep = data.rows[:, columns]
    _, sizes, directions = torch.pca_lowrank(deep, min(COMPONENTS, *deep.shape), niter=3)
    spread = (sizes.square().mean() / len(deep)).sqrt()
    return data.selection(columns, directions / (spread + 1e-6), deep.mean(0))


def classifier(data: TrainingSet, variant: str | None) -> nn.Module:
    views = [view for view in VIEWS if variant not in VIEWS or variant == view]
    blocks = []
    for view in views:
        blocks += [] if variant == "deep" else [data.standardised(data.measured[view])]
        blocks += [_components(data, data.deep[view])]
    first = side_by_side(*blocks)
    network = GatedClassifier(len(views), first.out_features // len(views), data.classes)
    quick, full = Schedule(adamw(2e-3), 20, 5), Schedule(adamw(1e-3, 1e-5), 200, 25, 32)
    return data.fit_after(first, network, quick, full)


_FULL = {
    "tongue": Schedule(partial(torch.optim.SGD, lr=5e-4, momentum=0.9, weight_decay=5e-4), 200, 25, 32),
    "face": Schedule(adamw(5e-5), 200, 25, 32),
}
METHOD = Method(
    text("Method gated-fusion: MDFA-Swin, colour and texture of tongue and face, and a gated classifier."),
    Mdfa,
    Schedule(adamw(2e-3, 0.01), 8, 2),
    _FULL.__getitem__,
    Augmentation(turn_degrees=10, flip=True, crop=0.1),
    classifier,
)
