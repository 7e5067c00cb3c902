"""How far a network's training has come, kept so that fine-tuning can be stopped and taken up again."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from models.training.cache import RunCache, digest, load_arrays, save_arrays

INTERVAL_S = 120  # the most work that stopping loses, beside the epoch under way


@dataclass
class TrainingState:
    losses: list[float] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)
    best_loss: float = math.inf
    stale: int = 0  # epochs since the best

    def judged(self, held_back_loss: float | None, model: nn.Module) -> None:
        if held_back_loss is None:
            return
        self.stale += 1
        if held_back_loss < self.best_loss:
            self.best = {name: value.detach().clone() for name, value in model.state_dict().items()}
            self.best_loss, self.stale = held_back_loss, 0


class Checkpoint:
    """Every fit of a branch shares one slot, so the store holds two checkpoints a branch at most.

    They are written in turn, and the slot names the one that is whole.
    """

    def __init__(self, cache: RunCache, slot: str, fit: str, advance: Callable[[int, bool], None]) -> None:
        """`advance` is told of epochs, and whether they were recalled."""
        self._cache, self._slot, self._fit, self._advance = cache, slot, fit, advance
        self._saved_at = time.monotonic()

    def load(self, model: nn.Module, optimiser: torch.optim.Optimizer) -> TrainingState | None:
        mark = load_arrays(self._cache, self._slot)
        if mark is None or str(mark["fit"]) != self._fit:
            return None
        turn = int(mark["turn"])
        model.load_state_dict(self._tensors(turn, "model"))
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in self._tensors(turn, "optimiser").items():
            number, name = key.split(".")
            state[int(number)][name] = value
        optimiser.state.update({optimiser.param_groups[0]["params"][n]: each for n, each in state.items()})
        for parameter, each in optimiser.state.items():
            each.update({name: value.to(parameter.device) for name, value in each.items()})
        self._advance(len(mark["losses"]), True)
        return TrainingState(
            mark["losses"].tolist(), self._tensors(turn, "best"), float(mark["best_loss"]), int(mark["stale"])
        )

    def epoch_ended(self, course: TrainingState, model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        if time.monotonic() - self._saved_at >= INTERVAL_S:
            self._save(course, model, optimiser)
            self._saved_at = time.monotonic()
        self._advance(1, False)

    def _save(self, course: TrainingState, model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        earlier = load_arrays(self._cache, self._slot)
        turn = 1 - int(earlier["turn"]) if earlier else 0
        state = optimiser.state_dict()["state"]
        moments = {f"{number}.{name}": value for number in state for name, value in state[number].items()}
        for name, tensors in {"model": model.state_dict(), "best": course.best, "optimiser": moments}.items():
            save_arrays(
                self._cache, digest(self._slot, turn, name), {k: v.cpu().numpy() for k, v in tensors.items()}
            )
        mark = {
            "fit": self._fit,
            "turn": turn,
            "losses": course.losses,
            "best_loss": course.best_loss,
            "stale": course.stale,
        }
        save_arrays(self._cache, self._slot, {name: np.array(value) for name, value in mark.items()})

    def _tensors(self, turn: int, name: str) -> dict[str, Tensor]:
        arrays = load_arrays(self._cache, digest(self._slot, turn, name)) or {}
        return {key: torch.from_numpy(array) for key, array in arrays.items()}
