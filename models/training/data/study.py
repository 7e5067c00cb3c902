"""Which cases, risk factors and inputs a run uses, settled before any photo is opened."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from models.intake import FIELDS, weight_query
from models.risk import inputs
from models.risk.eligibility import DIAGNOSES, VIEW_NAMES
from models.risk.pack import Input
from models.risk.photo import wording
from models.risk.photo.layouts import LAYOUTS, METHOD_OF, WORDS
from models.risk.photo.spec import InputSpec
from models.training.data.cohort import Case, classes_of, patients_by_class, shortfall
from models.training.job import Job
from resources.language import Text, UserError, text

LeaveOut: TypeAlias = Callable[[Case, Text], None]
"""Told of each case that is not used, and why."""

RECORDED = 0.9  # share of the cases that must have an input for the model to take it; the others are lost
# Age and sex are what a photo most easily gives away, so the baseline keeps them at a higher price.
_RECORDED = {"age": 0.5, "sex": 0.5}
_DEFINING = {"hypertension": ("systolic", "diastolic")}


@dataclass(frozen=True)
class Study:
    input_spec: InputSpec
    classes: tuple[str, ...]
    factors: tuple[Input, ...]
    cases: tuple[Case, ...]

    def of(self, cases: Sequence[Case]) -> "Study":
        """The same study on these cases alone, if they are enough."""
        _require_enough(cases, self.classes)
        return replace(
            self, cases=tuple(cases), factors=_observed_inputs([f.name for f in self.factors], cases)
        )


def plan(cases: Sequence[Case], job: Job, leave_out: LeaveOut) -> Study:
    classes = classes_of(job.outcome, (case.outcome for case in cases))
    _require_enough(cases, classes)
    method = job.method or METHOD_OF.get(job.outcome) or _method_for(cases)
    if job.outcome == "gynaecological":
        cases = [
            replace(case, intake=replace(case.intake, sex=case.intake.sex or "female")) for case in cases
        ]
    photos = method != "selectornet" or any("tongue" in case.sources for case in cases)
    input_spec = InputSpec(method, photos, _whose_words(method, cases))
    names = list(_factor_names(job.outcome, cases))
    if not photos and not set(names) & set(input_spec.layout.answers):
        raise UserError(text("The cohort has neither tongue photos nor body measurements."))
    for view in input_spec.layout.views:
        if not any(view in case.sources for case in cases):
            raise UserError(
                text(
                    "The method {method} needs {photo}, and no patient has one.",
                    method=method,
                    photo=VIEW_NAMES[view],
                )
            )
    kept = []
    for case in cases:
        if reason := _objection(case, job.outcome, input_spec, names):
            leave_out(case, reason)
        else:
            kept.append(case)
    return Study(input_spec, classes, tuple(Input(name) for name in names), ()).of(kept)


def exclusions(outcome: str) -> tuple[str, ...]:
    """The papers that list exclusions all have pregnancy, and the liver paper's disease is non-alcoholic."""
    return ("pregnant", "alcohol") if outcome == "fatty_liver" else ("pregnant",)


def _require_enough(cases: Sequence[Case], classes: Sequence[str]) -> None:
    if reason := shortfall(patients_by_class(cases, classes)):
        raise UserError(reason)


def _method_for(cases: Sequence[Case]) -> str:
    """For an outcome that has no paper: the method that reads the photos which most cases have."""
    tongue, face = (
        2 * sum(view in case.sources for case in cases) > len(cases) for view in ("tongue", "face")
    )
    return ("gated-fusion" if tongue else "face-regions") if face else "selectornet"


def _whose_words(method: str, cases: Sequence[Case]) -> Literal["physician", "findings"] | None:
    """The same for every case: were only the ill described, the description would tell the outcome."""
    if all(stream.part != WORDS for stream in LAYOUTS[method].streams):
        return None
    described = sum(bool(wording.phrases(case.intake.description)) for case in cases)
    return "physician" if described >= RECORDED * len(cases) else "findings"


def _factor_names(outcome: str, cases: Sequence[Case]) -> Iterator[str]:
    barred = {
        outcome,
        "description",
        *exclusions(outcome),
        *DIAGNOSES.get(outcome, ()),
        *_DEFINING.get(outcome, ()),
    }
    for name in (*FIELDS, *inputs.RATIOS):
        answers = [answer for case in cases if (answer := inputs.value(case.intake, name)) is not None]
        unvarying = name in FIELDS and FIELDS[name].kind == "yes_no" and len(set(answers)) < 2
        if (
            name not in barred
            and not unvarying
            and len(answers) >= _RECORDED.get(name, RECORDED) * len(cases)
        ):
            yield name


def _objection(case: Case, outcome: str, input_spec: InputSpec, names: Sequence[str]) -> Text | None:
    intake, fields = case.intake, inputs.fields_of(names)
    if excluded := [FIELDS[field].label for field in exclusions(outcome) if intake[field]]:
        return text("The model does not apply with: {exclusions}.", exclusions=excluded)
    if outcome == "gynaecological" and intake.sex == "male":
        return text("Does not apply to a man.")
    missing = [FIELDS[field].label for field in fields if intake[field] is None]
    missing += [VIEW_NAMES[view] for view in input_spec.layout.views if view not in case.sources]
    if missing:
        return text("Still needed: {missing}.", missing=missing)
    if input_spec.words == "physician" and not wording.phrases(intake.description):
        return wording.NO_DESCRIPTION
    return weight_query(intake) if "weight" in fields else None


def _observed_inputs(names: Sequence[str], cases: Sequence[Case]) -> tuple[Input, ...]:
    """Each input with the values that these cases have, outside which the model will abstain."""
    factors = []
    for name in names:
        answers = [inputs.value(case.intake, name) for case in cases]
        kind = FIELDS[name].kind if name in FIELDS else "number"
        if kind == "choice":
            factors.append(
                Input(name, choices=tuple(c.value for c in FIELDS[name].choices if c.value in answers))
            )
        else:
            numbers = (float(answer or 0) for answer in answers)
            factors.append(Input(name, inputs.observed_range(numbers) if kind == "number" else None))
    return tuple(factors)
