"""The tongue network and its loss."""

import timm
import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation

from models.recipes.pyramid import ENCODER, FeaturePyramid

_CHANNELS = (16, 24, 40, 112, 160)  # of the encoder, at strides 2 to 32
_WIDTHS = (16, 24, 32, 48, 48)  # thin where the maps are large


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    depthwise = Conv2dNormActivation(inputs, inputs, groups=inputs)
    return nn.Sequential(depthwise, Conv2dNormActivation(inputs, outputs, 1))


def tongue_network(pretrained: bool, fixed_early: bool = False) -> FeaturePyramid:
    """RGB in 0-1 to tongue logits at half the size."""
    encoder = timm.create_model(ENCODER, pretrained=pretrained)
    blocks = encoder.blocks
    first = nn.Sequential(encoder.conv_stem, encoder.bn1, blocks[0])
    network = FeaturePyramid(
        stages=[first, blocks[1], blocks[2], blocks[3:5], blocks[5]],
        sideways=[nn.Conv2d(channels, width, 1) for channels, width in zip(_CHANNELS, _WIDTHS, strict=True)],
        merges=list(map(_separable, _WIDTHS, (_WIDTHS[0], *_WIDTHS))),
        head=nn.Conv2d(_WIDTHS[0], 1, 1),
    )
    if fixed_early:  # these have the largest maps, so leaving them alone halves the time on a CPU
        network.stages[:2].requires_grad_(False).eval()
    return network


def tongue_loss(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, heavier near the outline, plus each tongue's IoU so that small ones count."""
    masks = masks[:, None] / 255
    logits = functional.interpolate(logits, scale_factor=2, mode="bilinear")
    around = functional.avg_pool2d(functional.avg_pool2d(masks, (9, 1), 1, (4, 0)), (1, 9), 1, (0, 4))
    near_edge = (around - masks).abs()
    entropy = functional.binary_cross_entropy_with_logits(logits, masks, 1 + 8 * near_edge)
    found, axes = logits.sigmoid(), (1, 2, 3)
    both = (found * masks).sum(axes)
    iou = (both + 20) / (found.sum(axes) + masks.sum(axes) - both + 20)
    return 2 * entropy + 1 - iou.mean()
