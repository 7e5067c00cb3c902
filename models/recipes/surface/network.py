"""The surface reader's network and its loss."""

import timm
import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation

from models.recipes.surface.examples import UNKNOWN
from models.recipes.tongue.network import ENCODER
from models.segmentation.surface import BLUR_UNITS, Part

_CHANNELS = (24, 40, 112, 160)  # of the encoder, at strides 4 to 32
_WIDTH = 32


class SurfaceNetwork(nn.Module):
    """RGB in 0-1 to a logit for each `Part`, then the defocus and the streak, all at a quarter of the size.

    The encoder's first stages keep their ImageNet weights. They are where the maps are large, so leaving them
    alone makes training on a CPU over twice as quick.
    """

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=pretrained)
        blocks = encoder.blocks
        first = nn.Sequential(encoder.conv_stem, encoder.bn1, blocks[0], blocks[1])
        self.fixed = nn.ModuleList([first, blocks[2]]).requires_grad_(False).eval()
        self.stages = nn.ModuleList([blocks[3:5], blocks[5][:1]])  # the rest would double the file
        self.sideways = nn.ModuleList(Conv2dNormActivation(channels, _WIDTH, 1) for channels in _CHANNELS)
        self.merges = nn.ModuleList(Conv2dNormActivation(_WIDTH, _WIDTH) for _ in _CHANNELS)
        self.head = nn.Conv2d(_WIDTH, len(Part) + len(BLUR_UNITS), 1)

    def forward(self, rgb: torch.Tensor) -> torch.Tensor:
        maps = [(rgb - 0.45) / 0.225]
        for stage in (*self.fixed, *self.stages):
            maps.append(stage(maps[-1]))
        level = self.merges[-1](self.sideways[-1](maps.pop()))
        for sideways, merge in zip(self.sideways[-2::-1], self.merges[-2::-1], strict=True):
            enlarged = functional.interpolate(level, scale_factor=2, mode="bilinear")
            level = merge(sideways(maps.pop()) + enlarged)
        return self.head(level)


def surface_loss(logits: torch.Tensor, labels: torch.Tensor, blur: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, Dice so that small parts count, and the error of the blur over the bare surface."""
    scores = functional.interpolate(logits[:, : len(Part)].contiguous(), scale_factor=2, mode="bilinear")
    quarters = [labels[:, None, row::2, column::2] for row in (0, 1) for column in (0, 1)]
    parts = torch.arange(len(Part), dtype=torch.uint8, device=labels.device)[:, None, None]
    # A pixel of unknown label has a share of 0 in every part.
    truth: torch.Tensor = sum((quarter == parts).to(torch.uint8) for quarter in quarters) / 4
    log_found, axes = scores.log_softmax(1), (0, 2, 3)
    entropy = -(truth * log_found).sum(1).mean()
    found = log_found.exp() * (quarters[0] != UNKNOWN)
    dice = (2 * (found * truth).sum(axes) + 25) / (found.sum(axes) + truth.sum(axes) + 25)
    bare = truth[:, Part.BARE, None, ::2, ::2]
    judged = (logits[:, len(Part) :] * bare).sum((2, 3)) / (bare.sum((2, 3)) + 1)
    return 2 * entropy + 2 * (1 - dice.mean()) + 1.5 * functional.smooth_l1_loss(judged, blur, beta=0.2)
