"""The one training loop of the five methods."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.networks.checkpoint import Checkpoint, TrainingState

Criterion: TypeAlias = Callable[[Tensor, Tensor], Tensor]

STEPS_AN_EPOCH = 6  # where a recipe names no batch; a CPU spends more on many small steps than on the sums
BATCH_LIMITS = (16, 256)
WARM_UP = 0.03  # of the steps


@dataclass(frozen=True)
class Schedule:
    optimiser: Callable[[Iterable[Tensor]], torch.optim.Optimizer]
    epochs: int
    patience: int | None = None  # epochs without a lower held-back loss; None learns from every row
    batch: int | None = None
    warm_up: float = WARM_UP
    gentle_steps: int = 1  # the rate also rises over this many, however short the run


def adamw(rate: float, decay: float = 0.0) -> Callable[[Iterable[Tensor]], torch.optim.Optimizer]:
    return partial(torch.optim.AdamW, lr=rate, weight_decay=decay, fused=True)


def balanced(outcomes: Tensor, classes: int, smoothing: float = 0.0) -> Criterion:
    """Cross-entropy in which each class weighs N / (classes x Nc)."""
    weights = len(outcomes) / (classes * torch.bincount(outcomes, minlength=classes).clamp(min=1))

    def criterion(logits: Tensor, wanted: Tensor) -> Tensor:
        each = functional.cross_entropy(logits, wanted, label_smoothing=smoothing, reduction="none")
        return (each * weights.to(each.device)[wanted]).mean()

    return criterion


def fit(
    model: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    rows: Tensor,
    held: Tensor,
    schedule: Schedule,
    checkpoint: Checkpoint | None = None,
) -> list[float]:
    """Train on these row numbers, and return each epoch's loss. `held` marks those that tell when to stop.

    The model is left at its best epoch, which may be the one before the first.
    """
    rows, held = (rows[~held], rows[held]) if schedule.patience else (rows, rows[:0])
    batch = schedule.batch or min(max(len(rows) // STEPS_AN_EPOCH, BATCH_LIMITS[0]), BATCH_LIMITS[1])
    steps, seed = max(round(len(rows) / batch), 1), int(torch.randint(2**31, ()))
    optimiser = schedule.optimiser(model.parameters())
    (group,) = optimiser.param_groups
    peak = group["lr"]

    def judge(course: TrainingState) -> None:
        with torch.no_grad():
            model.eval()
            loss = sum(float(loss_of(part)) * len(part) for part in held.split(batch) if len(part))
        course.judged(loss / len(held) if len(held) else None, model)

    if (course := checkpoint.load(model, optimiser) if checkpoint else None) is None:
        judge(course := TrainingState())
    while (epoch := len(course.losses)) < schedule.epochs and course.stale < (schedule.patience or math.inf):
        torch.manual_seed(seed + epoch)  # so that a resumed run goes on exactly as an unbroken one
        model.train()
        total = 0.0
        for step, part in enumerate(rows[torch.randperm(len(rows))].tensor_split(steps)):
            done = epoch * steps + step
            group["lr"] = peak * _one_cycle((done + 0.5) / (schedule.epochs * steps), schedule.warm_up)
            group["lr"] *= min((done + 1) / schedule.gentle_steps, 1)
            optimiser.zero_grad()
            (loss := loss_of(part)).backward()
            optimiser.step()
            total += loss.item() / steps
        course.losses.append(total)
        judge(course)
        if checkpoint:
            checkpoint.epoch_ended(course, model, optimiser)
    if course.best:
        model.load_state_dict(course.best)
    model.eval().zero_grad()
    return course.losses


def _one_cycle(done: float, warm_up: float) -> float:
    return (
        done / warm_up if done < warm_up else (1 + math.cos(math.pi * (done - warm_up) / (1 - warm_up))) / 2
    )
