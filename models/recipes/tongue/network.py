"""MobileNetV3-Large with a thin feature-pyramid decoder, and its loss."""

import timm
import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation

ENCODER = "mobilenetv3_large_100.ra_in1k"
_SKIPS = {0: 16, 1: 24, 2: 40, 4: 112, 5: 160}  # encoder stage: channels, at strides 2 to 32
_WIDTHS = (16, 24, 32, 48, 48)  # thin where the maps are large


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    depthwise = Conv2dNormActivation(inputs, inputs, groups=inputs)
    return nn.Sequential(depthwise, Conv2dNormActivation(inputs, outputs, 1))


class TongueNetwork(nn.Module):
    """RGB in 0-1 to tongue logits at half the size."""

    def __init__(self, pretrained: bool, fixed_early: bool = False) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=pretrained)
        self.stem = nn.Sequential(encoder.conv_stem, encoder.bn1)
        self.stages = encoder.blocks[: max(_SKIPS) + 1]
        self.sideways = nn.ModuleList(
            nn.Conv2d(channels, width, 1) for channels, width in zip(_SKIPS.values(), _WIDTHS, strict=True)
        )
        self.merges = nn.ModuleList(map(_separable, _WIDTHS, (_WIDTHS[0], *_WIDTHS)))
        self.head = nn.Conv2d(_WIDTHS[0], 1, 1)
        if fixed_early:  # these have the largest maps, so leaving them alone halves the time on a CPU
            nn.ModuleList([self.stem, *self.stages[:2]]).requires_grad_(False).eval()

    def forward(self, rgb: torch.Tensor) -> torch.Tensor:
        features, skips = self.stem((rgb - 0.45) / 0.225), []
        for index, stage in enumerate(self.stages):
            features = stage(features)
            if index in _SKIPS:
                skips.append(features)
        above = None
        for skip, sideways, merge in reversed(list(zip(skips, self.sideways, self.merges, strict=True))):
            level = sideways(skip)
            if above is not None:
                level = level + functional.interpolate(above, scale_factor=2, mode="bilinear")
            above = merge(level)
        return self.head(above)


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
