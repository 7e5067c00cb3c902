"""What the tongue map learns from: varied copies of each tongue, some with a rare sign painted on."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from models.measurements.colour import Plane
from models.measurements.tongue_map import window_of
from models.recipes import painting
from models.recipes.cpu_speed import half_precision
from models.recipes.findings.labels import Answers
from models.recipes.findings.network import FrontLayers
from models.recipes.findings.targets import coating_outline, cut_targets, layer_targets, painted
from models.recipes.findings.variation import photographed, reframed
from models.subject import Subject
from models.training.networks import encoders

UNKNOWN = 255  # in a layer's target, whose other values run from 0 to FULL
FULL = 250
PAINTED_SHARE = 0.25  # of a tongue's copies, which come last
_DISTRACTED = 0.25  # of the copies


@dataclass(frozen=True)
class Examples:
    """Of one instrument. Each tensor is tongues x copies x ..."""

    names: list[str]
    fine: Tensor  # with the next, the output of the layers that are not trained
    coarse: Tensor
    windows: Tensor
    cuts: Tensor
    layers: Tensor

    @property
    def plain_copies(self) -> int:
        return _plain(self.cuts.shape[1])


def prepare(tongues: Iterable[tuple[str, Subject]], labels: Mapping[str, Answers], copies: int) -> Examples:
    device = encoders.device()
    front, names, rows = FrontLayers().to(device), [], []
    for name, tongue in tongues:
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        made = [_copy(rng, tongue, labels[name], copy >= _plain(copies)) for copy in range(copies)]
        rgb, windows, cuts, layers = (torch.from_numpy(np.stack(each)) for each in zip(*made, strict=True))
        with half_precision():
            fine, coarse = front(rgb.to(device).permute(0, 3, 1, 2) / 255, windows.to(device) / 255)
        names.append(name)
        rows.append((fine.bfloat16().cpu(), coarse.bfloat16().cpu(), windows, cuts, layers))
    return Examples(names, *map(torch.stack, zip(*rows, strict=True)))


def _plain(copies: int) -> int:
    return round(copies * (1 - PAINTED_SHARE))


def _copy(rng: Generator, tongue: Subject, answers: Answers, paint: bool) -> tuple[np.ndarray, ...]:
    rgb, mask = reframed(rng, tongue)
    places: dict[str, Plane] = {}
    if paint:
        rgb, answers, places = painted(rng, rgb, mask, answers)
    places["coating"] = cv2.max(coating_outline(rgb, mask, answers), places.get("grey_black", 0))
    if rng.random() < _DISTRACTED:
        rgb, _ = painting.harmless(rgb, mask, rng)
    cuts = cut_targets(answers)
    layers = np.nan_to_num(layer_targets(cuts, places) * FULL, nan=UNKNOWN).astype(np.uint8)
    return photographed(rng, rgb, mask), window_of(mask)[None], cuts, layers
