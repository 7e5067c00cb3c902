"""The surface reader's network and its loss."""

import timm
import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation

from models.recipes.pyramid import ENCODER, FeaturePyramid
from models.recipes.surface.examples import UNKNOWN
from models.segmentation.surface import BLUR_UNITS, Part

_CHANNELS = (24, 40, 112, 160)  # of the encoder, at strides 4 to 32
_WIDTH = 32


def surface_network(pretrained: bool) -> FeaturePyramid:
    """RGB in 0-1 to a logit for each `Part`, then the defocus and the streak, all at a quarter of the size.

    The encoder's first stages keep their ImageNet weights. They are where the maps are large, so leaving them
    alone makes training on a CPU over twice as quick.
    """
    encoder = timm.create_model(ENCODER, pretrained=pretrained)
    blocks = encoder.blocks
    first = nn.Sequential(encoder.conv_stem, encoder.bn1, blocks[0], blocks[1])
    network = FeaturePyramid(
        stages=[first, blocks[2], blocks[3:5], blocks[5][:1]],  # the rest would double the file
        sideways=[Conv2dNormActivation(channels, _WIDTH, 1) for channels in _CHANNELS],
        merges=[Conv2dNormActivation(_WIDTH, _WIDTH) for _ in _CHANNELS],
        head=nn.Conv2d(_WIDTH, len(Part) + len(BLUR_UNITS), 1),
    )
    network.stages[:2].requires_grad_(False).eval()
    return network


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
