"""One fit of a method to some of the examples: its branches, then its classifiers."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from models.risk.photo.baseline import column_names
from models.risk.photo.layouts import WORDS, EncoderInput
from models.risk.photo.wording import PADDING
from models.subject import VIEWS
from models.training.cache import RunCache, digest
from models.training.data.cohort import hold_back
from models.training.data.encoding import Encoded
from models.training.data.examples import Examples
from models.training.job import Job, ProgressTracker
from models.training.methods import METHODS
from models.training.methods.method import Branch, TrainingSet
from models.training.networks import loop
from models.training.networks.checkpoint import Checkpoint
from models.training.networks.encoders import as_input, device, mean_token

SAMPLE = 64  # training rows from which a branch takes each channel's mean and spread
CHUNK = 64  # rows scored at once
GENTLE_STEPS = 20  # Adam's first steps move every weight by the whole rate, which wrecks a pretrained network


@dataclass(frozen=True, eq=False)
class FittedBranch:
    network: Branch
    encoders: dict[EncoderInput, nn.Module]
    features: Tensor  # of every row
    mean_tokens: Tensor  # likewise, of its first feed
    losses: list[float] = field(default_factory=list)  # by epoch of fine-tuning


@dataclass(frozen=True, eq=False)
class Fit:
    branches: dict[str, FittedBranch]
    classifiers: dict[str | None, nn.Module]  # the method's own under None, and its variants
    rows: Tensor  # what a classifier reads, for every example

    @torch.no_grad()
    def scores(self, variant: str | None) -> NDArray[np.float64]:
        return (
            torch.cat([self.classifiers[variant](part)["scores"] for part in self.rows.split(CHUNK)])
            .double()
            .numpy()
        )


class Learner:
    def __init__(
        self, examples: Examples, encoded: Encoded, job: Job, store: RunCache, clock: ProgressTracker
    ) -> None:
        self._examples, self._encoded, self._job, self._store, self._clock = (
            examples,
            encoded,
            job,
            store,
            clock,
        )
        study = examples.study
        self._method, self._layout = METHODS[study.reading.method], study.reading.layout
        self._outcomes, self._classes = torch.from_numpy(examples.outcomes), len(study.classes)
        self._answers = [
            i for i, name in enumerate(column_names(study.factors)) if name in self._layout.answers
        ]
        self.variants = [name for name in self._layout.variants if name != "body" or self._answers]
        # Whatever would change a fit, so that work is taken up again only where it still holds.
        self.key = digest(
            (study.reading, job.budget, job.seed, job.epochs, encoded.weights, examples.people),
            [(row.key, row.phrases) for row in examples.rows],
            *(examples.outcomes, examples.factors, examples.measured),
        )

    def fit(self, without: Sequence[int], variants: bool) -> Fit:
        """Learn from all but these folds. It is one step on the clock."""
        examples = self._examples
        taught = np.flatnonzero(examples.real & ~np.isin(examples.folds, without))
        held = torch.from_numpy(
            hold_back([examples.people[row] for row in taught], examples.outcomes[taught])
        )
        rows, branches = torch.from_numpy(taught), {}
        for name in self._layout.branches:
            self._seed(without, name)
            branches[name] = self._branch(name, rows, held, digest(self.key, without))
        whole, training_set = self._lesson(branches, rows, held)
        classifiers = {}
        for variant in (None, *(self.variants if variants else ())):
            self._seed(without, variant)
            classifiers[variant] = self._method.classifier(training_set, variant).eval()
        self._clock.advance(0 if self._job.budget == "full" and branches else 1)
        return Fit(branches, classifiers, whole)

    def _seed(self, *what: object) -> None:
        torch.manual_seed(int(digest(self._job.seed, *what)[:12], 16))

    def _branch(self, name: str, rows: Tensor, held: Tensor, fit_key: str) -> FittedBranch:
        feeds = self._layout.branches[name]
        tokens = [self._encoded.tokens[feed] for feed in feeds]
        sample = rows[torch.randperm(len(rows))[:SAMPLE]]
        branch = self._method.branch([each[sample].float() for each in tokens], self._classes)
        criterion = loop.balanced(self._outcomes[rows], self._classes, self._method.smoothing)

        def loss_of(part: Tensor) -> Tensor:
            return branch.loss(criterion, self._outcomes[part], *(each[part].float() for each in tokens))

        loop.fit(branch, loss_of, rows, held, self._method.quick)
        encoders = {feed: self._encoded.encoders[feed.role] for feed in feeds}
        if self._job.budget == "quick":
            return self._described(branch, encoders, tuned=False)
        encoders = {feed: copy.deepcopy(encoder) for feed, encoder in encoders.items()}
        whole = nn.ModuleList([branch, *encoders.values()]).to(device())
        recipe = self._method.full(name)
        epochs = min(recipe.epochs, self._job.epochs or recipe.epochs)
        recipe = replace(recipe, epochs=epochs, gentle_steps=GENTLE_STEPS)
        epoch = 1 / (recipe.epochs * len(self._layout.branches))

        def tuned_loss_of(part: Tensor) -> Tensor:
            fed = (self._through(feed, encoders[feed], part, whole.training) for feed in feeds)
            return branch.loss(criterion, self._outcomes[part].to(device()), *fed)

        slot = digest("checkpoint", self._job.outcome, name)
        checkpoint = Checkpoint(
            self._store, slot, fit_key, lambda n, old: self._clock.advance(n * epoch, old)
        )
        losses = loop.fit(whole, tuned_loss_of, rows, held, recipe, checkpoint)
        self._clock.advance((recipe.epochs - len(losses)) * epoch)
        fitted = replace(self._described(branch, encoders, tuned=True), losses=losses)
        whole.cpu()
        return fitted

    def _through(self, feed: EncoderInput, encoder: nn.Module, rows: Tensor, learning: bool) -> Tensor:
        shown = as_input(self._encoded.shown[feed.part][rows].to(device()))
        if learning and feed.part == WORDS:  # most of a description's tokens are padding
            shown = shown[..., : int((shown[:, 2] != PADDING).sum(1).max())]
        elif learning:
            shown = self._method.augmentation(shown)
        return encoder.eval()(
            shown
        )  # a batch of 32 look-alike tongues would ruin pretrained batch statistics

    @torch.no_grad()
    def _described(
        self, branch: Branch, encoders: dict[EncoderInput, nn.Module], tuned: bool
    ) -> FittedBranch:
        encoders = {feed: encoder for feed, encoder in encoders.items() if feed.at_station}
        features, means = [], []
        for part in torch.arange(len(self._outcomes)).split(CHUNK):
            tokens = [
                self._through(feed, encoder, part, False)
                if tuned
                else self._encoded.tokens[feed][part].float()
                for feed, encoder in encoders.items()
            ]
            features.append(branch(*tokens).cpu())
            means.append(mean_token(tokens[0]).flatten(1).cpu())
        return FittedBranch(branch, encoders, torch.cat(features), torch.cat(means))

    def _lesson(
        self, branches: dict[str, FittedBranch], rows: Tensor, held: Tensor
    ) -> tuple[Tensor, TrainingSet]:
        """Every example's row, and the lesson that the training rows make."""
        named = np.hstack([self._examples.factors[:, self._answers], self._examples.measured])
        whole = torch.cat([torch.tensor(named).float(), *(each.features for each in branches.values())], 1)
        views = [group.view for group in self._layout.measured for _ in group.members]
        first, start, deep = len(self._answers), named.shape[1], {}
        for name, branch in branches.items():
            deep[name] = list(range(start, start := start + branch.features.shape[1]))
        return whole, TrainingSet(
            whole[rows],
            self._outcomes[rows],
            held,
            self._classes,
            list(range(first)),
            {view: [first + i for i, own in enumerate(views) if own == view] for view in VIEWS},
            deep,
            {name: branch.network for name, branch in branches.items()},
            self._job.budget or "quick",
        )
