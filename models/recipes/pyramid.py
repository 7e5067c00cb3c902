"""The networks that label pixels: MobileNetV3-Large under a feature-pyramid decoder."""

from torch import Tensor, nn
from torch.nn import functional

from models.training.networks.encoders import load_encoder

ENCODER = "mobilenetv3_large_100.ra_in1k"


def require_encoder() -> None:
    """Fetches the pretrained weights, or says why it cannot, before hours have gone into the rest."""
    load_encoder("picture", f"timm/{ENCODER}")


class FeaturePyramid(nn.Module):
    """Each stage halves the map. On the way back, its map goes through one sideways layer and one merge."""

    def __init__(
        self, stages: list[nn.Module], sideways: list[nn.Module], merges: list[nn.Module], head: nn.Module
    ) -> None:
        super().__init__()
        self.stages, self.sideways, self.merges = map(nn.ModuleList, (stages, sideways, merges))
        self.head = head

    def forward(self, rgb: Tensor) -> Tensor:
        maps = [(rgb - 0.45) / 0.225]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        level = self.merges[-1](self.sideways[-1](maps.pop()))
        for sideways, merge in zip(self.sideways[-2::-1], self.merges[-2::-1], strict=True):
            enlarged = functional.interpolate(level, scale_factor=2, mode="bilinear")
            level = merge(sideways(maps.pop()) + enlarged)
        return self.head(level)
