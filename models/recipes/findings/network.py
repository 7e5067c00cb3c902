"""The tongue map's network: the first five stages of MobileNetV3-Large, under two small heads."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.measurements.tongue_map import LAYERS, LOCAL, WHOLE
from models.recipes.pyramid import ENCODER

_FINE, _MIDDLE, _COARSE, _WIDTH = 43, 80, 112, 48  # channels; three of the first are plain colour
_SOFTNESS = 2  # of the maximum over places, so that many count and one pixel's shift does not


class FrontLayers(nn.Module):
    """They keep their pretrained weights, so their output is computed once for all of training."""

    def __init__(self) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=True)
        self.fine = nn.Sequential(encoder.conv_stem, encoder.bn1, *encoder.blocks[:3])  # stride 8
        self.coarse = encoder.blocks[3][0]  # stride 16
        self.eval().requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, rgb: Tensor, window: Tensor) -> tuple[Tensor, Tensor]:
        wide = functional.interpolate(window, scale_factor=4, mode="bilinear")
        # Relative to the tongue's own mean colour, so that exposure and white balance cancel.
        mean = functional.adaptive_avg_pool2d(rgb * wide, 1) / functional.adaptive_avg_pool2d(wide, 1)
        relative = (rgb / (mean + 0.001) - 1).clamp(max=1.5) * wide
        red, green, blue = functional.avg_pool2d(relative, 8).split(1, 1)
        colour = (red + green + blue, (red - green) * 12, (green - blue) * 24)
        fine = self.fine(relative * 4)
        return torch.cat([fine, *colour], 1), self.coarse(fine)


class MapLayers(nn.Module):
    """Labels say only whether a sign is there. Its score is a soft maximum over places, which shows where."""

    def __init__(self) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=True)
        self.coarse = nn.Sequential(*encoder.blocks[3][1:], *encoder.blocks[4])
        for block in encoder.blocks[4]:
            block.se = _QuickGate(block.se)
        self.from_fine = nn.Sequential(nn.Conv2d(_FINE + 2, _WIDTH, 3, padding=1), nn.Hardswish())
        self.mix_in, self.from_coarse = nn.Conv2d(_WIDTH, _MIDDLE, 1), nn.Conv2d(_COARSE, _WIDTH, 1)
        self.merge = nn.Sequential(nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1), nn.Hardswish())
        self.to_layers = nn.Sequential(nn.Conv2d(_WIDTH, 4 * len(LAYERS), 1), nn.PixelShuffle(2))
        self.to_whole = nn.Sequential(nn.Dropout(0.2), nn.Conv2d(_WIDTH + _COARSE, len(WHOLE), 1))
        self.offsets = nn.Parameter(torch.full((len(LOCAL), 1, 1), 2.0))
        nn.init.constant_(self.to_layers[0].bias, -1)
        self.to(memory_format=torch.channels_last)

    def forward(self, fine: Tensor, coarse: Tensor, window: Tensor) -> tuple[Tensor, Tensor]:
        down = _share_above(window)
        where = functional.avg_pool2d(torch.cat([window, window * (down * 4 - 2)], 1), 2).to(fine.dtype)
        fine = self.from_fine(torch.cat([fine, where], 1).contiguous(memory_format=torch.channels_last))
        coarse = coarse.contiguous(memory_format=torch.channels_last)
        coarse = self.coarse(coarse + self.mix_in(functional.avg_pool2d(fine, 2)))
        enlarged = functional.interpolate(self.from_coarse(coarse), scale_factor=2, mode="bilinear")
        merged = self.merge(fine + enlarged / 2)
        layers = self.to_layers(merged).float() * 3

        # The root's outline is the lip's, and so shows no tooth marks.
        below_root = window * ((down - 0.2) * 8).clamp(0, 1)
        searched = torch.cat([below_root if sign == "tooth_marks" else window for sign in LOCAL], 1)
        odds = (layers[:, : len(LOCAL)].clamp(-60, 60) / _SOFTNESS).exp()
        local = _SOFTNESS * _mean(odds, searched).log() + self.offsets
        within = where[:, :1]
        pooled = torch.cat([_mean(merged, within), _mean(coarse, functional.avg_pool2d(within, 2)) / 2], 1)
        return torch.cat([local, self.to_whole(pooled).float() * 3], 1).flatten(1), layers


class MapNetwork(nn.Module):
    def __init__(self, trained: MapLayers) -> None:
        super().__init__()
        self.front, self.trained = FrontLayers(), trained

    def forward(self, rgb: Tensor, window: Tensor) -> tuple[Tensor, Tensor]:
        return self.trained(*self.front(rgb, window), window)


class _QuickGate(nn.Module):
    """Squeeze and excitation with no gradient through the squeeze, which would take a fifth of each step."""

    def __init__(self, gate: nn.Module) -> None:
        super().__init__()
        self.excite = nn.Sequential(*gate.children())

    def forward(self, values: Tensor) -> Tensor:
        return values * self.excite(values.detach().mean((2, 3), keepdim=True))


def _share_above(window: Tensor) -> Tensor:
    """For each row, the share of the tongue that lies above it."""
    side = int(window.shape[2])
    above = torch.ones(side, side, device=window.device).tril() @ window.mean(3, keepdim=True)
    return above / (above[:, :, -1:] + 1e-6)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    side = int(values.shape[2])
    total, weight = (functional.avg_pool2d(each, side) for each in (values * weights, weights))
    return total / (weight + 1e-6)
