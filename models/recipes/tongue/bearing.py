"""The recipe of the network that tells which way up a tongue lies. See `resources/tongue_bearing/card.md`.

python -m models.recipes.tongue.bearing DATASETS
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torchvision.ops import Conv2dNormActivation

from models.quality.bearing import INPUT_SIDE, WEIGHTS, levelled
from models.recipes.options import recipe_parser
from models.recipes.pictures import read_mask, read_rgb
from models.recipes.tongue.sources import lower_face_boxes, public_sources
from models.segmentation.surface import TONGUE_ROOM
from models.subject import Pixels, Square
from models.training.networks import encoders, loop
from models.training.networks.export import export_onnx

STEPS = 10_000
_BATCH = 64
_SPARE = 1.5  # of the square that the station reads, so that it can be tilted and moved
_KEPT_SIDE = int(INPUT_SIDE * _SPARE)
_MAX_TILT_DEG = 25  # a deviated tongue on a tilted head is still upright


def upright_tongues(datasets: Path) -> Iterator[tuple[str, Pixels]]:
    boxes = lower_face_boxes(datasets)
    for source in public_sources(datasets, Path()):
        if source.held_back or source.mask is None:
            continue
        rgb = read_rgb(source.photo)
        if source.collection == "lower-face":
            x, y, width, height = np.array(boxes[source.photo.stem]) * np.tile(rgb.shape[1::-1], 2)
            box = (x - width / 2, y - height / 2, width, height)
        else:
            box = cv2.boundingRect(read_mask(source.mask, like=rgb))
        yield source.collection, kept_part(rgb, box)


def kept_part(rgb: Pixels, box: tuple[float, float, float, float]) -> Pixels:
    return Square.around(box, rgb.shape).widened(TONGUE_ROOM * _SPARE).cut(rgb, _KEPT_SIDE)


def varied(rgb: Pixels, rng: np.random.Generator) -> Pixels:
    """Still upright: tilted, stretched, cropped, recoloured, and perhaps covered, blurred or mirrored."""
    centre = (_KEPT_SIDE - 1) / 2
    warp = cv2.getRotationMatrix2D(
        (centre, centre), rng.triangular(-_MAX_TILT_DEG, 0, _MAX_TILT_DEG), rng.uniform(0.75, 1.25)
    )
    warp[:, 2] -= centre
    warp *= rng.lognormal(0, 0.12, (2, 1))
    warp[:, 2] += INPUT_SIDE / 2 + rng.normal(0, 0.04 * INPUT_SIDE, 2)
    small = cv2.warpAffine(rgb, warp, (INPUT_SIDE,) * 2)
    mixing = np.eye(3) * rng.uniform(0.6, 1.2, 3) + rng.normal(0, 0.12, (3, 3))
    small = cv2.transform(small, np.full((3, 3), 1 / 3) if rng.random() < 0.1 else mixing)
    small = cv2.LUT(small, (255 * np.linspace(0, 1, 256) ** rng.lognormal(0, 0.35)).astype(np.uint8))
    if rng.random() < 0.4:
        corner, size = rng.integers(-8, INPUT_SIDE - 8, 2), rng.integers(8, int(INPUT_SIDE * 0.6), 2)
        cv2.rectangle(small, corner.tolist(), (corner + size).tolist(), rng.integers(0, 256, 3).tolist(), -1)
    cropped = rng.choice([0.1, 0.4, 1])
    for _ in range(4):  # the picture's edge may lie on any side, and must not give the answer away
        small = np.ascontiguousarray(np.rot90(small))
        if rng.random() < cropped:
            small[: rng.integers(2, INPUT_SIDE // 4)] = 0
    if rng.random() < 0.3:
        small = cv2.GaussianBlur(small, (0, 0), rng.uniform(0.3, 1.2))
    return small[:, :: rng.choice([-1, 1])]


def network() -> nn.Module:
    sizes = ((3, 16, 2), (16, 32, 2), (32, 32, 1), (32, 48, 2), (48, 64, 2))
    layers = [Conv2dNormActivation(before, after, stride=stride) for before, after, stride in sizes]
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.2), nn.Linear(64 * (INPUT_SIDE // 16) ** 2, 4))


def main() -> None:
    parser = recipe_parser(__doc__, WEIGHTS)
    parser.add_argument("--steps", type=int, default=STEPS)
    options = parser.parse_args()
    train_bearing(upright_tongues(options.datasets), options.steps, options.out)


def train_bearing(upright: Iterable[tuple[str, Pixels]], steps: int, out: Path) -> None:
    """From each tongue's instrument and its `kept_part`."""
    collections, tongues = zip(*upright, strict=True)
    shares = np.array([1 / collections.count(name) for name in collections])  # each instrument counts alike
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    device = encoders.device()
    model = network().to(device)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)

    def steps_from(first: int) -> loop.Steps:
        for _ in range(first, steps):
            chosen = rng.choice(len(tongues), _BATCH, p=shares / shares.sum())
            turns = rng.integers(4, size=_BATCH)
            batch = [
                levelled(np.rot90(varied(tongues[n], rng), k)) for n, k in zip(chosen, turns, strict=True)
            ]
            logits = model(torch.from_numpy(np.stack(batch)).to(device))
            loss = nn.functional.cross_entropy(logits, torch.from_numpy(turns).to(device))
            yield schedule.get_last_lr()[0], loss
            schedule.step()

    loop.train(model, optimiser, steps_from, epoch_steps=1000, log_as="bearing")
    export_onnx(model, {"rgb": torch.randn(1, 3, INPUT_SIDE, INPUT_SIDE)}, ("logits",), out)


if __name__ == "__main__":
    main()
