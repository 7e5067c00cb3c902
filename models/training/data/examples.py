"""A study's cases as numbers. Each photo is read once, and what was read is kept in the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.measurements import VERSION
from models.risk.photo import wording
from models.risk.photo.baseline import factor_values
from models.risk.photo.familiarity import look
from models.risk.photo.layouts import measured_values
from models.risk.photo.pictures import picture, view_of
from models.risk.photo.spec import InputSpec
from models.subject import View
from models.training.cache import RunCache, digest, keep, recall
from models.training.data import perturbation
from models.training.data.cohort import Case, fold_of, persons
from models.training.data.study import LeaveOut, Study
from models.training.job import ProgressTracker
from resources.language import UserError, text


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    key: str  # of its pictures in the store
    measured: list[float]
    looks: dict[View, list[float]]
    phrases: list[str]
    calibrated: bool


@dataclass(frozen=True, eq=False)
class Examples:
    """A row for each of the study's cases, then one for each perturbed copy, which is only ever scored."""

    study: Study
    rows: list[Example]
    original: NDArray[np.int64]  # the row that each is a copy of, or itself
    people: list[str]
    outcomes: NDArray[np.int64]
    folds: NDArray[np.int64]
    factors: NDArray[np.float64]
    measured: NDArray[np.float64]

    @property
    def real(self) -> NDArray[np.bool_]:
        return self.original == np.arange(len(self.rows))

    def looks(self, view: View) -> NDArray[np.float64]:
        return np.array([row.looks[view] for row in self.rows])[self.real]


def read_examples(study: Study, store: RunCache, clock: ProgressTracker, leave_out: LeaveOut) -> Examples:
    reading, changes = study.reading, len(perturbation.CHANGES)
    clock.begin("read", len(study.cases) + changes * len(perturbation.sample(study.cases)))
    rows = []
    for case in study.cases:
        try:
            rows.append(_read(case, reading, store, clock))
        except UnusablePhoto as unusable:
            leave_out(case, unusable.message)
    rows = _of_one_colour_standard(rows, leave_out)
    study = study.of([row.case for row in rows])
    sampled = perturbation.sample(study.cases) if reading.photos else []
    rows += [
        _read(copy, reading, store, clock)
        for copy in perturbation.perturbed([study.cases[i] for i in sampled])
    ]
    original = np.r_[np.arange(len(study.cases)), np.repeat(sampled, changes)].astype(int)
    people = persons(study.cases)
    outcomes = np.array([study.classes.index(case.outcome) for case in study.cases])
    return Examples(
        study,
        rows,
        original,
        people,
        outcomes[original],
        np.array([fold_of(person) for person in people])[original],
        np.array([factor_values(study.factors, row.case.intake) for row in rows], float),
        np.array([row.measured for row in rows], float),
    )


class UnusablePhoto(UserError):
    """It costs the cohort one case, where a full disk would stop the run."""


def _read(case: Case, reading: InputSpec, store: RunCache, clock: ProgressTracker) -> Example:
    views = reading.layout.views
    if not views:
        return Example(case, "", [], {}, [], False)
    key = digest("read", VERSION, reading.method, [case.sources[view] for view in views])
    read = recall(store, key)
    clock.advance(recalled=read is not None)
    if read is None:
        try:
            read = _observe(case, reading)
        except UserError as error:
            raise UnusablePhoto(error.message) from None
        keep(store, key, read)
    description = str(read["description"]) if reading.words == "findings" else case.intake.description
    looks = dict(zip(views, read["looks"].tolist(), strict=True))
    phrases = wording.phrases(description) if reading.words else []
    return Example(case, key, read["measured"].tolist(), looks, phrases, bool(read["calibrated"]))


def _observe(case: Case, reading: InputSpec) -> dict[str, NDArray[Any]]:
    layout = reading.layout
    photos = case.observe(layout.views)
    if any(photos[view].discoloured for view in layout.views):
        raise UserError(text("A stained tongue or a face with make-up is not trained on."))
    return {
        **{part: picture(photos[view_of(part)].subject, part) for part in layout.parts},
        "measured": np.array(measured_values(layout.members, photos), float),
        "looks": np.array([look(photos[view]) for view in layout.views]),
        "calibrated": np.array(all(photos[view].calibrated for view in layout.views)),
        "description": np.array(wording.from_findings(photos["tongue"].findings) if reading.words else ""),
    }


def _of_one_colour_standard(rows: Sequence[Example], leave_out: LeaveOut) -> list[Example]:
    """Where most photos are calibrated, the pack is one of calibrated photos, and the others stay out."""
    if 2 * sum(row.calibrated for row in rows) <= len(rows):
        return list(rows)
    for row in rows:
        if not row.calibrated:
            leave_out(row.case, text("Its photos are not colour-calibrated, as most of the cohort's are."))
    return [row for row in rows if row.calibrated]
