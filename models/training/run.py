"""A training run from top to bottom: read, encode, cross-validate, fit on everyone, export, judge."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from models.measurements.versions import current_version
from models.risk.eligibility import exclusions_of
from models.risk.pack import Manifest, Validation
from models.risk.photo.model import PhotoModel
from models.risk.result import condition_name
from models.training.cache import Arrays, RunCache, digest, load_arrays, save_arrays
from models.training.data.encoding import encode
from models.training.data.examples import Examples, read_examples
from models.training.data.study import LeaveOut, Study
from models.training.evaluation import cross_validation
from models.training.evaluation.held_out import Predictions, held_out
from models.training.fitting import packing
from models.training.fitting.learner import Fit, Learner
from models.training.job import ENCODERS, Job, Progress, ProgressTracker
from models.training.methods import METHODS
from models.training.networks.encoders import device
from models.validation.card import trained_card
from models.validation.evaluation import evaluate
from models.validation.figures import Evaluation
from models.validation.statistics import plain_auc
from resources.language import Text, text


def train(
    study: Study,
    job: Job,
    cache: RunCache,
    folder: Path,
    progress: Callable[[Progress], None],
    leave_out: LeaveOut,
) -> tuple[Manifest, Evaluation]:
    """Write the model's files into `folder`. The caller adds the report, and seals the pack."""
    job = replace(job, budget=job.budget or ("full" if device().type == "cuda" else "quick"))
    torch.backends.cudnn.deterministic = True
    tracker = ProgressTracker(job.budget or "quick", progress)
    examples = read_examples(study, cache, tracker, leave_out)
    learned = _learn(examples, job, cache, tracker, folder)
    tracker.advance()
    study, views = examples.study, study.input_spec.layout.views
    colours = examples.appearances(views[0])[:, :3].tolist() if views else []
    # The report's explanations come from the exported files, by the station's own code.
    model = PhotoModel(folder, study.factors)
    evaluation = evaluate(
        held_out(study.cases, study.classes, learned.unseen, colours, learned.embedding, model)
    )
    tracker.advance()
    return _manifest(examples, job, evaluation, learned), evaluation


@dataclass(frozen=True, eq=False)
class _Learned:
    unseen: Predictions
    embedding: NDArray[np.float64] | None
    fitted_auc: float
    key: str


def _learn(examples: Examples, job: Job, cache: RunCache, tracker: ProgressTracker, folder: Path) -> _Learned:
    """Torch's copies of the networks end with this function, before OpenCV loads its own."""
    encoded = encode(examples.rows, examples.study.input_spec.layout, job, cache, tracker)
    learner = Learner(examples, encoded, job, cache, tracker)
    unseen = cross_validate(examples, learner, cache, tracker)
    fit = learner.fit(without=(), variants=True)
    tracker.begin("pack", 2)
    files = packing.export_networks(fit, encoded, folder)
    spec = packing.spec(fit, examples, encoded, unseen, files)
    spec.save(folder)
    fitted = spec.model.probabilities(np.hstack([examples.factors, fit.scores(None)]))
    fitted_auc = plain_auc(examples.outcomes[examples.real], fitted[examples.real])
    return _Learned(unseen.predictions, _embedding(fit, examples), fitted_auc, learner.key)


def cross_validate(
    examples: Examples, learner: Learner, cache: RunCache, tracker: ProgressTracker
) -> cross_validation.OutOfFold:
    tracker.begin("fit", len(cross_validation.HELD_OUT) + 1)  # the last fit is on everyone
    return cross_validation.out_of_fold(examples, partial(_scores_without, learner, cache, tracker))


def _scores_without(
    learner: Learner, cache: RunCache, tracker: ProgressTracker, folds: Sequence[int]
) -> Arrays:
    key = digest("scores", learner.key, folds)
    if (scores := load_arrays(cache, key)) is not None:
        tracker.advance(cached=True)
        return dict(scores)
    fit = learner.fit(folds, variants=len(folds) == 1)
    scores = {variant or cross_validation.OWN: fit.scores(variant) for variant in fit.classifiers}
    save_arrays(cache, key, scores)
    return scores


def _embedding(fit: Fit, examples: Examples) -> NDArray[np.float64] | None:
    """The encoders' view, not the branches': those have learned these very patients' outcomes."""
    means = [branch.mean_tokens for branch in fit.branches.values()]
    return torch.cat(means, 1).numpy()[examples.real] if means else None


def _manifest(examples: Examples, job: Job, evaluation: Evaluation, learned: _Learned) -> Manifest:
    study, name, method = examples.study, condition_name(job.outcome), examples.study.input_spec.method
    views, counts = study.input_spec.layout.views, evaluation.counts
    usable, reason = cross_validation.gate(evaluation, learned.fitted_auc)
    auc, baseline_auc, gain = evaluation.auc, evaluation.baseline_auc, evaluation.gain
    card = trained_card(
        evaluation,
        outcome=name,
        method=_about(study, job),
        source=job.source,
        wanted=study.factors,
        views=views,
        exclusions=exclusions_of(job.outcome),
        attempt=job.attempt,
        practice=job.practice,
    )
    return Manifest(
        id="-".join([*re.findall(r"\w+", job.outcome[:40]), method, str(job.attempt), learned.key[:8]]),
        condition=job.outcome,
        title=text("{condition}, by {method}", condition=name, method=method),
        method=method,
        practice=job.practice,
        attempt=job.attempt,
        classes=study.classes,
        class_shares=tuple(count / sum(counts) for count in counts),
        inputs=study.factors,
        exclusions=exclusions_of(job.outcome),
        views=views,
        calibrated=all(row.calibrated for row in examples.rows),
        measurements_version=current_version() if views else None,
        thresholds=evaluation.thresholds,
        validation=Validation(evaluation.patients, counts[-1], auc, usable, reason, baseline_auc, gain),
        card=card,
    )


def _about(study: Study, job: Job) -> Text:
    about = METHODS[study.input_spec.method].about
    roles = dict.fromkeys(stream.role for stream in study.input_spec.layout.streams)
    names = ", ".join(Path(job.encoders.get(role, ENCODERS[role])).name for role in roles)
    if not roles:
        return text("{about} It was trained without photos.", about=about)
    if job.budget == "full":
        return text("{about} Fine-tuned from {encoders}, whose terms apply.", about=about, encoders=names)
    return text("{about} On the frozen encoders {encoders}, whose terms apply.", about=about, encoders=names)
