"""The training loop of the networks that label pixels."""

import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from models.training.cpu_speed import has_bfloat16

_PEAK_RATE = 2e-3
_WARM_UP = 0.03  # of the run
_CHECKPOINT_STEPS = 250


class _Batches(Dataset):
    """Step n always gives the same batch, so a resumed run sees what an unbroken one would."""

    def __init__(self, draw: Callable[[int], tuple[np.ndarray, ...]]) -> None:
        self._draw = draw

    def __getitem__(self, step: int) -> tuple[np.ndarray, ...]:
        return self._draw(step)


def fit(
    network: torch.nn.Module,
    draw: Callable[[int], tuple[np.ndarray, ...]],
    loss: Callable[..., torch.Tensor],
    steps: int,
    checkpoint: Path,
    workers: int,
    limit_s: float = math.inf,
) -> None:
    """Train on a GPU if there is one, going on from the checkpoint if there is one.

    `draw(step)` gives a batch of pictures, then the targets that `loss(logits, *targets)` takes. On a machine
    too slow for the steps, the learning rate runs down over `limit_s` instead.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    cv2.setNumThreads(0)  # the workers are the parallelism, and OpenCV's pool does not survive a fork
    network.to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    batches = DataLoader(_Batches(draw), None, sampler=range(first, steps), num_workers=workers)
    start, losses = time.monotonic(), []
    for step, (pictures, *targets) in enumerate(batches, first + 1):
        done = max(step / steps, (time.monotonic() - start) / limit_s)
        optimiser.param_groups[0]["lr"] = _PEAK_RATE * max(min(step / (_WARM_UP * steps), 1 - done), 0)
        with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16(device)):
            logits = network(pictures.to(device).permute(0, 3, 1, 2) / 255)
        error = loss(logits.float(), *(target.to(device) for target in targets))
        optimiser.zero_grad()
        error.backward()
        optimiser.step()
        losses.append(error.detach())
        if step % _CHECKPOINT_STEPS == 0 or done >= 1:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(f"step {step}, {done:.0%} done: loss {torch.stack(losses).mean():.4f}", file=sys.stderr)
            losses = []
        if done >= 1:
            return
