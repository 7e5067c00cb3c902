"""A study's cases as numbers. Each photo is read once, and what was read is kept in the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.measurements.versions import current_version
from models.risk.eligibility import photo_objection
from models.risk.photo import wording
from models.risk.photo.baseline import factor_values
from models.risk.photo.familiarity import appearance
from models.risk.photo.layouts import measured_values
from models.risk.photo.pictures import picture, view_of
from models.risk.photo.spec import InputSpec
from models.subject import View
from models.training.cache import RunCache, digest, load_arrays, save_arrays
from models.training.data import perturbation
from models.training.data.cohort import Case, fold_of, patient_ids
from models.training.data.study import LeaveOut, Study
from models.training.job import ProgressTracker
from resources.language import UserError, text


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    key: str  # of its pictures in the cache
    measured: list[float]
    appearances: dict[View, list[float]]
    phrases: list[str]
    calibrated: bool


@dataclass(frozen=True, eq=False)
class Examples:
    """A row for each of the study's cases, then one for each perturbed copy, which is only ever scored."""

    study: Study
    rows: list[Example]
    patients: list[str]
    outcomes: NDArray[np.int64]
    folds: NDArray[np.int64]
    factors: NDArray[np.float64]
    measured: NDArray[np.float64]

    @property
    def real(self) -> NDArray[np.bool_]:
        return np.arange(len(self.rows)) < len(self.study.cases)

    def appearances(self, view: View) -> NDArray[np.float64]:
        return np.array([row.appearances[view] for row in self.rows])[self.real]


def read_examples(study: Study, cache: RunCache, tracker: ProgressTracker, leave_out: LeaveOut) -> Examples:
    input_spec, changes = study.input_spec, len(perturbation.CHANGES)
    tracker.begin("read", len(study.cases) + changes * len(perturbation.sample(study.cases)))
    rows = []
    for case in study.cases:
        try:
            rows.append(_read(case, input_spec, cache, tracker))
        except UnusablePhoto as unusable:
            leave_out(case, unusable.message)
    rows = _of_one_colour_standard(rows, leave_out)
    study = study.within_ranges([row.case for row in rows], leave_out)
    kept = set(study.cases)
    rows = [row for row in rows if row.case in kept]
    sampled = perturbation.sample(study.cases) if input_spec.photos else []
    copies = perturbation.perturbed([study.cases[i] for i in sampled])
    rows += [_read(copy, input_spec, cache, tracker) for copy in copies]
    original = np.r_[np.arange(len(study.cases)), np.repeat(sampled, changes)].astype(int)  # of each row
    patients = patient_ids(study.cases)
    outcomes = np.array([study.classes.index(case.outcome) for case in study.cases])
    return Examples(
        study,
        rows,
        patients,
        outcomes[original],
        np.array([fold_of(patient) for patient in patients])[original],
        np.array([factor_values(study.factors, row.case.intake) for row in rows], float),
        np.array([row.measured for row in rows], float),
    )


class UnusablePhoto(UserError):
    """It costs the cohort one case, where a full disk would stop the run."""


def _read(case: Case, input_spec: InputSpec, cache: RunCache, tracker: ProgressTracker) -> Example:
    views = input_spec.layout.views
    if not views:
        return Example(case, "", [], {}, [], False)
    key = digest("read", current_version(), input_spec.method, [case.sources[view] for view in views])
    read = load_arrays(cache, key)
    tracker.advance(cached=read is not None)
    if read is None:
        try:
            read = _observe(case, input_spec)
        except UserError as error:
            raise UnusablePhoto(error.message) from None
        save_arrays(cache, key, read)
    description = str(read["description"]) if input_spec.words == "findings" else case.intake.description
    appearances = dict(zip(views, read["looks"].tolist(), strict=True))
    phrases = wording.phrases(description) if input_spec.words else []
    return Example(case, key, read["measured"].tolist(), appearances, phrases, bool(read["calibrated"]))


def _observe(case: Case, input_spec: InputSpec) -> dict[str, NDArray[Any]]:
    layout = input_spec.layout
    photos = case.observe(layout.views)
    if reason := photo_objection([photos[view] for view in layout.views]):
        raise UserError(reason)
    return {
        **{part: picture(photos[view_of(part)].subject, part) for part in layout.parts},
        "measured": np.array(measured_values(layout.members, photos), float),
        "looks": np.array([appearance(photos[view]) for view in layout.views]),
        "calibrated": np.array(all(photos[view].calibrated for view in layout.views)),
        "description": np.array(wording.from_findings(photos["tongue"].findings) if input_spec.words else ""),
    }


def _of_one_colour_standard(rows: Sequence[Example], leave_out: LeaveOut) -> list[Example]:
    """Where most photos are calibrated, the pack is one of calibrated photos, and the others stay out."""
    if 2 * sum(row.calibrated for row in rows) <= len(rows):
        return list(rows)
    for row in rows:
        if not row.calibrated:
            leave_out(row.case, text("Its photos are not colour-calibrated, as most of the cohort's are."))
    return [row for row in rows if row.calibrated]
