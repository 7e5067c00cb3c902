"""The first five stages of MobileNetV3-Large, scoring every place on the tongue for each sign."""

import timm
import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation

from models.findings.signs import SIGNS
from models.recipes.pyramid import ENCODER

_WIDTH = 48


def _searched(window: torch.Tensor) -> torch.Tensor:
    """Where each sign counts. The root's outline is the lip's, and so shows no tooth marks."""
    side = int(window.shape[2])
    above = torch.ones(side, side).tril() @ window.mean(3, keepdim=True)
    share_above = above / (above[:, :, -1:] + 1e-6)
    return torch.cat([window, window * ((share_above - 0.2) * 8).clamp(0, 1)], 1)


class SignNetwork(nn.Module):
    """Labels say only whether a sign is there. Its score is a soft maximum over places, which shows where."""

    def __init__(self) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=True)
        self.fine = nn.Sequential(encoder.conv_stem, encoder.bn1, *encoder.blocks[:3])  # stride 8
        self.coarse = encoder.blocks[3:5]  # stride 16
        self.from_fine, self.from_coarse = nn.Conv2d(40, _WIDTH, 1), nn.Conv2d(112, _WIDTH, 1)
        depthwise = Conv2dNormActivation(_WIDTH, _WIDTH, groups=_WIDTH)
        self.head = nn.Sequential(depthwise, nn.Dropout2d(0.1), nn.Conv2d(_WIDTH, len(SIGNS), 1))
        # Each sign's scale, which is set after training.
        self.register_buffer("zero", torch.zeros(len(SIGNS), 1, 1), persistent=False)
        self.register_buffer("gain", torch.ones(len(SIGNS), 1, 1), persistent=False)
        self.to(memory_format=torch.channels_last)

    def forward(self, rgb: torch.Tensor, window: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.read(self.features(rgb, window), window)

    def features(self, rgb: torch.Tensor, window: torch.Tensor) -> torch.Tensor:
        """These layers keep their pretrained weights: training them would cost four times as much."""
        wide = functional.interpolate(window, scale_factor=4, mode="bilinear")
        # Relative to the tongue's own mean colour, so that exposure and white balance cancel.
        mean = functional.adaptive_avg_pool2d(rgb * wide, 1) / functional.adaptive_avg_pool2d(wide, 1)
        return self.fine((rgb / (mean + 0.001) - 1) * wide * 4)

    def read(self, fine: torch.Tensor, window: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        coarse = functional.interpolate(self.from_coarse(self.coarse(fine)), scale_factor=2, mode="bilinear")
        heat = self.head(self.from_fine(fine) + coarse).float() * 2
        # Pooled at half the scale, so that many places count and one pixel's shift does not.
        odds = (heat.clamp(-60, 60) / 2).exp() * _searched(functional.avg_pool2d(window, 2))
        scores = 2 * (2 * functional.adaptive_avg_pool2d(odds, 1)).log()
        return ((scores - self.zero) * self.gain).flatten(1), (heat - self.zero) * self.gain
