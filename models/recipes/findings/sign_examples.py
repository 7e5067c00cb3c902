"""What the sign network learns from: several augmented copies of each tongue."""

import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn import functional

from models.findings.signs import SIGNS, STATION_COPIES, network_inputs
from models.findings.vocabulary import ITEMS
from models.measurements.image import SCALE
from models.recipes.findings.sign_network import SignNetwork
from models.recipes.findings.tongues import fold_of, masked_tongue, photos_of, tonguexpert_labels

COPIES = 10  # of each tongue, beginning with the station's


@dataclass(frozen=True)
class SignExamples:
    features: torch.Tensor  # tongues x copies x channels x side x side, from the layers that are not trained
    windows: torch.Tensor  # tongues x copies x 1 x side x side
    grades: torch.Tensor  # tongues x signs: 0 none, 1 light, 2 severe
    manual: torch.Tensor  # tongues x signs: labelled by the set's authors, not by their model
    folds: torch.Tensor  # tongues


def prepare(datasets: Path) -> SignExamples:
    """Labelled tongues only. Two copies of an unlabelled one agree best if all its set scores alike."""
    labels = tonguexpert_labels(datasets)
    photos = photos_of(datasets, "tonguexpert")
    network = SignNetwork().eval()
    torch.manual_seed(0)
    features, windows = zip(*(_copies_of(photo, network) for photo in photos.values()), strict=True)
    rows = [labels[name] for name in photos]
    return SignExamples(
        torch.stack(features),
        torch.stack(windows),
        torch.tensor([[_grade(row, sign) for sign in SIGNS] for row in rows]),
        torch.tensor([[bool(row[sign]) for sign in SIGNS] for row in rows]),
        torch.tensor([fold_of(row["id"]) for row in rows]),
    )


def _grade(row: dict[str, str], sign: str) -> int:
    return ITEMS[sign].values.index(row[sign] or row[f"predicted_{sign}"])


@torch.no_grad()
def _copies_of(photo: Path, network: SignNetwork) -> tuple[torch.Tensor, torch.Tensor]:
    plain = [torch.from_numpy(blob) for blob in network_inputs(masked_tongue(photo))]
    changed = augmented(*(each[:1].expand(COPIES - STATION_COPIES, -1, -1, -1) for each in plain))
    rgb, windows = (torch.cat(both) for both in zip(plain, changed, strict=True))
    with torch.autocast("cpu", torch.bfloat16):
        return network.features(rgb.contiguous(memory_format=torch.channels_last), windows), windows


def augmented(rgb: torch.Tensor, windows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Another framing, lamp, lens and camera for each tongue."""

    def between(low: float, high: float, channels: int = 1) -> torch.Tensor:
        return torch.empty(len(rgb), channels, 1, 1).uniform_(low, high)

    def resized(image: torch.Tensor, side: int) -> torch.Tensor:
        return functional.interpolate(image, (side, side), mode="bilinear")

    angle, scale = between(-1, 1) * math.radians(12), between(0.92, 1.1)
    across, down = scale * between(0.95, 1.05) * between(-1, 1).sign(), scale * between(0.95, 1.05)
    to_x = (across * angle.cos(), -down * angle.sin(), between(-0.05, 0.05))
    to_y = (across * angle.sin(), down * angle.cos(), between(-0.05, 0.05))
    matrix = torch.cat([*to_x, *to_y], 1).view(-1, 2, 3)
    picture, windows = (
        functional.grid_sample(
            layer, functional.affine_grid(matrix + shift, list(layer.shape), False), align_corners=False
        )
        for layer, shift in ((rgb, 0), (windows, torch.randn_like(matrix) * 0.008))  # a mask is never exact
    )

    soft = resized(resized(picture, SCALE // 2), SCALE)
    picture = torch.lerp(picture, soft, between(-0.8, 0.6))  # from sharpened to blurred
    shading = resized(picture.mean(1, keepdim=True), 16).clamp(min=0) + 0.1
    picture = picture * resized(shading / 0.65, SCALE) ** between(-0.3, 0.1)  # a softer or harder lamp
    from_top = torch.linspace(0, 1, SCALE)[:, None]
    lip_shadow = torch.sigmoid((between(0.1, 0.4) - from_top) * 18) * between(-0.7, 0.7).clamp(min=0)
    lamp = resized(torch.randn(len(rgb), 1, 4, 4) * 0.06 + 1, SCALE) * (1 - lip_shadow)
    picture = torch.lerp(picture.mean(1, keepdim=True), picture, between(0.6, 1.25)).clamp(min=0)
    picture = picture ** between(0.7, 1.2) * lamp * between(0.55, 1.25) * between(0.93, 1.07, 3)
    return (picture + torch.randn_like(lamp) * between(-0.01, 0.015).clamp(min=0)).clamp(0, 1), windows
