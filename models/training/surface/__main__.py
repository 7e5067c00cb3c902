"""Train the surface reader of one view: `python -m models.training.surface DATASETS face`."""

import argparse
import math
import os
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np
import torch

from models.segmentation.surface import WEIGHTS
from models.subject import VIEWS
from models.training.cpu_speed import quick_depthwise
from models.training.pixel_loop import fit
from models.training.surface.examples import write_examples
from models.training.surface.network import SurfaceNetwork, surface_loss
from models.training.surface.scenes import Scenes
from models.training.tongue import looks
from models.training.tongue.box_masks import make_box_masks
from models.training.tongue.fit import export
from models.training.warm_start import warm_start


def _batch(scenes: Scenes, size: int, step: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(step)
    return tuple(map(np.stack, zip(*(scenes.draw(rng) for _ in range(size)), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, help="the folder that holds tongue/ and face/")
    parser.add_argument("view", choices=VIEWS)
    parser.add_argument(
        "--things", type=Path, default=Path("/usr/share/tuxpaint/stamps"), help="cut-out PNGs"
    )
    parser.add_argument("--box-masks", type=Path, default=Path("build/tongue/box-masks"))
    parser.add_argument("--work", type=Path, default=Path("build/surface"), help="for cuts and checkpoints")
    parser.add_argument("--start", type=Path, help="go on from these weights, such as the shipped ones")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=math.inf, help="finish within this time")
    parser.add_argument("--workers", type=int, default=(os.cpu_count() or 1) - 1)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()

    examples = arguments.work / "examples"
    if not examples.exists():
        make_box_masks(arguments.datasets, arguments.box_masks)
        write_examples(arguments.datasets, arguments.box_masks, examples)
    scenes = Scenes(arguments.view, examples, looks.load_things(arguments.things))
    draw = partial(_batch, scenes, arguments.batch)
    checkpoint = arguments.work / f"{arguments.view}.pt"
    torch.manual_seed(0)
    network = SurfaceNetwork(pretrained=not checkpoint.exists())
    if arguments.start:
        warm_start(network, arguments.start, _batch(scenes, 64, 0)[0])
    with nullcontext() if torch.cuda.is_available() else quick_depthwise(network.stages):
        fit(network, draw, surface_loss, arguments.steps, checkpoint, arguments.workers, arguments.seconds)
    export(network, arguments.out / f"{arguments.view}.onnx")


if __name__ == "__main__":
    main()
