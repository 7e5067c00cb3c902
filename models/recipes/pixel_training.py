"""The options, training and export of the networks that label pixels."""

import argparse
import math
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, default_collate

from models.recipes.cpu_speed import half_precision, quick_depthwise
from models.recipes.options import STAMPS, recipe_parser
from models.recipes.warm_start import warm_start
from models.training.cache import FolderCache
from models.training.networks import encoders, loop
from models.training.networks.checkpoint import Checkpoint
from models.training.networks.export import export_onnx

Draw: TypeAlias = Callable[[Generator, int], Sequence[np.ndarray]]
"""For this step, one picture and then its targets."""

_CHECKPOINT_STEPS = 250
_SAMPLE = 64  # pictures from which a warm start takes its batch statistics


@dataclass(frozen=True)
class PixelRun:
    work: Path  # for checkpoints
    steps: int
    batch: int
    rate: float = 2e-3
    minutes: float = math.inf
    start: Path | None = None

    @classmethod
    def of(cls, options: argparse.Namespace) -> "PixelRun":
        return cls(*(getattr(options, field.name) for field in fields(cls)))


def pixel_parser(about: str | None, out: Path, work: Path, steps: int, batch: int) -> argparse.ArgumentParser:
    parser = recipe_parser(about, out)
    parser.add_argument(
        "--things",
        type=Path,
        default=STAMPS,
        help="cut-out PNGs that are not tongues (default: Debian's tuxpaint-stamps-default)",
    )
    parser.add_argument("--box-masks", type=Path, default=Path("build/tongue/box-masks"))
    parser.add_argument("--work", type=Path, default=work, help="for checkpoints")
    parser.add_argument("--start", type=Path, help="go on from these weights, such as the shipped ones")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--rate", type=float, default=PixelRun.rate, help="the peak learning rate")
    parser.add_argument(
        "--minutes", type=float, default=PixelRun.minutes, help="end sooner than the steps would"
    )
    return parser


def _batch(draw: Draw, size: int, step: int) -> list[torch.Tensor]:
    """Step n always gives the same batch, so a resumed run sees what an unbroken one would."""
    rng = np.random.default_rng(step)
    return default_collate([draw(rng, step) for _ in range(size)])


def trained(
    build: Callable[[bool], torch.nn.Module],
    draw: Draw,
    loss: Callable[..., torch.Tensor],
    name: str,
    options: PixelRun,
) -> torch.nn.Module:
    """Train on a GPU if there is one, going on from the checkpoint of this name if there is one.

    `build` is told whether to fetch pretrained weights. `loss` takes the logits and the targets.
    The rate runs down over the steps or the minutes.
    cuDNN's `benchmark` stays off: on an H100 it spent minutes tuning the depthwise filters.
    """
    device, steps, cache = encoders.device().type, options.steps, FolderCache(options.work)
    cv2.setNumThreads(0)  # the workers are the parallelism, and OpenCV's pool does not survive a fork
    torch.manual_seed(0)
    network = build(cache.get(name) is None)
    if options.start:
        warm_start(network, options.start, _batch(draw, _SAMPLE, 0)[0].numpy())
    network.to(device, memory_format=torch.channels_last)

    def steps_from(first: int) -> loop.Steps:
        start, workers = time.monotonic(), (os.cpu_count() or 1) - 1
        batch_of = partial(_batch, draw, options.batch)
        batches = DataLoader(range(first, steps), batch_size=None, collate_fn=batch_of, num_workers=workers)
        for step, (pictures, *targets) in enumerate(batches, first + 1):
            done = max(step / steps, (time.monotonic() - start) / 60 / options.minutes)
            with half_precision():
                logits = network(pictures.to(device).permute(0, 3, 1, 2) / 255)
            rate = options.rate * max(min(step / (loop.WARM_UP * steps), 1 - done), 0)
            yield rate, loss(logits.float(), *(target.to(device) for target in targets))
            if done >= 1:
                return

    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    checkpoint = Checkpoint(cache, name, interval_s=0)
    with quick_depthwise(network):
        loop.train(network, optimiser, steps_from, _CHECKPOINT_STEPS, checkpoint, log_as=name)
    cv2.setNumThreads(-1)  # its default
    return network


def export_for_any_size(network: torch.nn.Module, path: Path) -> None:
    """The large tensors are stored at half precision, to halve the file."""
    export_onnx(network, {"rgb": torch.rand(1, 3, 256, 256)}, ("logits",), path)
    model = onnx.load(path)
    for value in (*model.graph.input, *model.graph.output):
        for axis in (2, 3):
            value.type.tensor_type.shape.dim[axis].dim_param = f"{value.name}_{axis}"
    for tensor in model.graph.initializer:
        weights, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if weights.size > 4096:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    onnx.save(model, path)
