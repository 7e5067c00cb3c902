"""How far a network's training has come, kept so that it can be stopped and taken up again."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from models.training.cache import RunCache, digest, load_arrays, save_arrays

INTERVAL_S = 120  # the most work that stopping loses, beside the epoch under way
_PROGRESS = ("steps", "losses", "best_loss", "stale")


@dataclass
class TrainingState:
    steps: int = 0
    losses: list[float] = field(default_factory=list)  # by epoch
    best: dict[str, Tensor] = field(default_factory=dict)
    best_loss: float = math.inf
    stale: int = 0  # epochs since the best

    def keep_if_best(self, held_back_loss: float, model: nn.Module) -> None:
        self.stale += 1
        if held_back_loss < self.best_loss:
            self.best = {name: value.detach().clone() for name, value in model.state_dict().items()}
            self.best_loss, self.stale = held_back_loss, 0


@dataclass
class Checkpoint:
    """Every fit of a branch shares one slot, so the cache holds two checkpoints a branch at most.

    They are written in turn, and the slot names the one that is whole.
    """

    cache: RunCache
    slot: str
    fit: str = ""  # a checkpoint that another fit left in the slot is not resumed
    advance: Callable[[int, bool], None] = lambda epochs, resumed: None
    interval_s: float = INTERVAL_S
    _saved_at: float = field(default_factory=time.monotonic, init=False)

    def load(self, model: nn.Module, optimiser: torch.optim.Optimizer) -> TrainingState | None:
        mark = load_arrays(self.cache, self.slot)
        if mark is None or str(mark["fit"]) != self.fit:
            return None
        turn = int(mark["turn"])
        model.load_state_dict(self._tensors(turn, "model"))
        for key, value in self._tensors(turn, "optimiser").items():
            number, name = key.split(".")
            weights = optimiser.param_groups[0]["params"][int(number)]
            # A fused optimiser needs its moments laid out in memory as the weights are.
            moment = torch.empty_like(weights).copy_(value) if value.dim() else value.to(weights.device)
            optimiser.state[weights][name] = moment
        self.advance(len(mark["losses"]), True)
        return TrainingState(
            best=self._tensors(turn, "best"), **{key: mark[key].tolist() for key in _PROGRESS}
        )

    def epoch_ended(self, state: TrainingState, model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        if time.monotonic() - self._saved_at >= self.interval_s:
            self._save(state, model, optimiser)
            self._saved_at = time.monotonic()
        self.advance(1, False)

    def _save(self, state: TrainingState, model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        earlier = load_arrays(self.cache, self.slot)
        turn = 1 - int(earlier["turn"]) if earlier else 0
        numbered = optimiser.state_dict()["state"].items()
        moments = {f"{number}.{name}": value for number, each in numbered for name, value in each.items()}
        for name, tensors in {"model": model.state_dict(), "best": state.best, "optimiser": moments}.items():
            arrays = {key: value.cpu().numpy() for key, value in tensors.items()}
            save_arrays(self.cache, digest(self.slot, turn, name), arrays)
        mark = {"fit": self.fit, "turn": turn} | {key: getattr(state, key) for key in _PROGRESS}
        save_arrays(self.cache, self.slot, {key: np.array(value) for key, value in mark.items()})

    def _tensors(self, turn: int, name: str) -> dict[str, Tensor]:
        arrays = load_arrays(self.cache, digest(self.slot, turn, name)) or {}
        return {key: torch.from_numpy(array) for key, array in arrays.items()}
