"""The options and the training loop of the networks that label pixels."""

import argparse
import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, Dataset

from models.recipes.cpu_speed import has_bfloat16, quick_depthwise
from models.recipes.warm_start import warm_start
from models.training.networks import encoders
from resources.files import make_folder, replacing

Draw: TypeAlias = Callable[[Generator, int], Sequence[np.ndarray]]
"""For this step, one picture and then its targets."""

_WARM_UP = 0.03  # of the run
_CHECKPOINT_STEPS = 250
_SAMPLE = 64  # pictures from which a warm start takes its batch statistics


def recipe_parser(about: str | None, work: Path, steps: int, batch: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("datasets", type=Path, help="the folder that holds tongue/ and face/")
    parser.add_argument(
        "--things",
        type=Path,
        default=Path("/usr/share/tuxpaint/stamps"),
        help="cut-out PNGs that are not tongues (default: Debian's tuxpaint-stamps-default)",
    )
    parser.add_argument("--box-masks", type=Path, default=Path("build/tongue/box-masks"))
    parser.add_argument("--work", type=Path, default=work, help="for checkpoints")
    parser.add_argument("--start", type=Path, help="go on from these weights, such as the shipped ones")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--rate", type=float, default=2e-3, help="the peak learning rate")
    parser.add_argument("--minutes", type=float, default=math.inf, help="end sooner than the steps would")
    return parser


class _Batches(Dataset):
    """Step n always gives the same batch, so a resumed run sees what an unbroken one would."""

    def __init__(self, draw: Draw, size: int) -> None:
        self._draw, self._size = draw, size

    def __getitem__(self, step: int) -> tuple[np.ndarray, ...]:
        rng = np.random.default_rng(step)
        return tuple(map(np.stack, zip(*(self._draw(rng, step) for _ in range(self._size)), strict=True)))


def fit(
    network: torch.nn.Module,
    draw: Draw,
    loss: Callable[..., torch.Tensor],
    checkpoint: Path,
    options: argparse.Namespace,
) -> None:
    """Train on a GPU if there is one, going on from the checkpoint if there is one.

    `loss` takes the logits and the targets. The rate runs down over the steps or the minutes.
    cuDNN's `benchmark` stays off: on an H100 it spent minutes tuning the depthwise filters.
    """
    device, steps = encoders.device().type, options.steps
    cv2.setNumThreads(0)  # the workers are the parallelism, and OpenCV's pool does not survive a fork
    if options.start:
        warm_start(network, options.start, _Batches(draw, _SAMPLE)[0][0])
    network.to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    first = _resume(checkpoint, network, optimiser, device) if checkpoint.exists() else 0
    workers = (os.cpu_count() or 1) - 1
    batches = DataLoader(
        _Batches(draw, options.batch), None, sampler=range(first, steps), num_workers=workers
    )
    start, losses = time.monotonic(), []
    with nullcontext() if device == "cuda" else quick_depthwise(network):
        for step, (pictures, *targets) in enumerate(batches, first + 1):
            done = max(step / steps, (time.monotonic() - start) / 60 / options.minutes)
            optimiser.param_groups[0]["lr"] = options.rate * max(min(step / (_WARM_UP * steps), 1 - done), 0)
            with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16(device)):
                logits = network(pictures.to(device).permute(0, 3, 1, 2) / 255)
            error = loss(logits.float(), *(target.to(device) for target in targets))
            optimiser.zero_grad()
            error.backward()
            optimiser.step()
            losses.append(error.detach())
            if step % _CHECKPOINT_STEPS == 0 or done >= 1:
                _save(checkpoint, network, optimiser, step)
                print(f"step {step}, {done:.0%} done: loss {torch.stack(losses).mean():.4f}", file=sys.stderr)
                losses = []
            if done >= 1:
                return


def _resume(checkpoint: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer, device: str) -> int:
    saved = torch.load(checkpoint, map_location=device, weights_only=True)
    network.load_state_dict(saved["network"])
    optimiser.load_state_dict(saved["optimiser"])
    return saved["step"]


def _save(checkpoint: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer, step: int) -> None:
    make_folder(checkpoint.parent)
    with replacing(checkpoint) as partial:
        torch.save(
            {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, partial
        )
