"""Random changes to a batch of pictures, alike for every class. Hue is never touched."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Augmentation:
    turn_degrees: float = 0
    flip: bool = False
    crop: float = 0  # at most this share of each side is cut away
    saturation_and_value: float = 0

    def __call__(self, rgb: Tensor) -> Tensor:
        """Batch x 3 x height x width, from 0 to 1."""
        turn, flip, crop, across, down, saturation, value = torch.rand(7, len(rgb), device=rgb.device) * 2 - 1
        angle, zoom = turn * math.radians(self.turn_degrees), 1 - self.crop * crop.abs()
        mirror = flip.sign() if self.flip else 1
        cos, sin, slack = zoom * angle.cos(), zoom * angle.sin(), 1 - zoom
        matrix = torch.stack([cos * mirror, -sin, across * slack, sin * mirror, cos, down * slack], 1)
        grid = functional.affine_grid(matrix.view(-1, 2, 3), list(rgb.shape), align_corners=False)
        rgb = functional.grid_sample(rgb, grid, align_corners=False)
        saturation, value = (
            1 + self.saturation_and_value * each.view(-1, 1, 1, 1) for each in (saturation, value)
        )
        # Scaling stops where a channel would clip, since that would turn the hue.
        high, low = rgb.amax(1, keepdim=True), rgb.amin(1, keepdim=True)
        saturation = torch.minimum(saturation, high / (high - low).clamp(min=1e-6))
        return (high + (rgb - high) * saturation) * torch.minimum(value, 1 / high.clamp(min=1e-6))
