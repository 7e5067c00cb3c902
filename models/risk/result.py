"""What the station says about one condition. All of it can be stored as JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from models.subject import View
from resources.language import Text, text

Status: TypeAlias = Literal["scored", "abstained", "no_model", "measured", "known"]

PRACTICE = "practice"  # the made-up outcome of the practice cohort
CONDITIONS = {
    "fatty_liver": text("Fatty liver"),
    "hypertension": text("Raised blood pressure"),
    "cad": text("Coronary artery disease"),
    "gynaecological": text("Gynaecological disease"),
    "organ": text("Organ group"),
}
ORGANS = {
    "heart_lung": text("Heart and lung"),
    "liver_gallbladder": text("Liver and gallbladder"),
    "spleen_stomach": text("Spleen and stomach"),
    "kidney": text("Kidney"),
}
THRESHOLD_NAMES = {
    "rule_out": text("Rule out (few cases missed)"),
    "youden": text("Balanced (Youden)"),
    "rule_in": text("Rule in (few false alarms)"),
}


@dataclass(frozen=True)
class Contribution:
    feature: str
    name: Text
    value: Text | None  # the patient's, with its unit; None for a group such as a view's deep features
    amount: float  # of probability


@dataclass(frozen=True)
class Explanation:
    """SHAP values: `base` plus the amounts is the probability shown."""

    base: float  # the model's mean over its reference patients
    contributions: tuple[Contribution, ...]  # largest in size first


@dataclass(frozen=True)
class WeightBars:
    """A method's attribution as bars: gate weights, or attention to features or words."""

    title: Text
    bars: tuple[tuple[Text, float], ...]


@dataclass(frozen=True)
class HeatMap:
    """A method's attribution as a coarse grid of 0 to 1, stretched over the subject's square."""

    title: Text
    view: View
    grid: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Risk:
    condition: str
    name: Text
    status: Status
    reason: Text | None = None  # a whole sentence, for every status but "scored"
    model: str | None = None  # the pack's id
    basis: Text | None = None  # which model this is, whether it used the photos, and how well it did
    probability: float | None = None  # with several classes, that of the likeliest
    threshold: float | None = None  # only a clinic's own pack has one
    raised: bool | None = None  # at or over the threshold; of a measured pressure, as triage judged it
    uses_photos: bool = False
    explanation: Explanation | None = None
    notes: tuple[Text, ...] = ()  # shown beside the result: exclusions not asked, why photos were not used
    probabilities: dict[str, float] = field(default_factory=dict, hash=False)  # by class, if more than two
    weights: tuple[WeightBars, ...] = ()
    heat_maps: tuple[HeatMap, ...] = ()
    without_photos: Risk | None = None
    practice: bool = False
    triage_rule: str | None = None  # the code of the rule that judged a measured pressure
    needs_check: bool = False  # the model abstained, but the patient's answers call for the usual check


def condition_name(condition: str) -> Text:
    """A clinic's own study is known by its outcome column."""
    names = {**CONDITIONS, PRACTICE: text("Practice outcome")}
    return names.get(condition) or text("{words}", words=condition)


def class_name(label: str) -> Text:
    return {**ORGANS, "yes": text("yes"), "no": text("no")}.get(label) or text("{words}", words=label)
