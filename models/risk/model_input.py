"""What a model is given about one patient, and what it hands back to be scored and explained."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from models.intake import Intake
from models.risk.result import HeatMap, WeightBars
from models.subject import Subject, View
from resources.language import Text, UserError

Rows: TypeAlias = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Observation:
    """One photo, segmented and measured."""

    subject: Subject
    measurements: Mapping[str, float]
    findings: Mapping[str, str | None] = field(default_factory=dict)  # each finding's value by its name
    calibrated: bool = False
    discoloured: bool = False  # a stained tongue, or make-up


Photos: TypeAlias = Mapping[View, Observation]


@dataclass(frozen=True)
class Feature:
    """One line of a decision plot: the columns that SHAP switches on and off together."""

    key: str
    name: Text
    value: Text | None
    columns: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class ModelInput:
    row: Rows  # this patient's columns
    background: Rows  # a few reference patients, one a row
    features: tuple[Feature, ...]  # between them they hold every column once
    predict: Callable[[Rows], Rows]  # rows to rows x classes, calibrated to the cohort's own prevalence
    weights: tuple[WeightBars, ...] = ()
    heat_maps: tuple[HeatMap, ...] = ()
    notes: tuple[Text, ...] = ()


def shown_class(probabilities: Rows) -> int:
    """Of two classes the second, which is the condition; of more, the likeliest."""
    return 1 if len(probabilities) == 2 else int(probabilities.argmax())


class Model(Protocol):
    def warm(self) -> None:
        """Load whatever the first patient would wait for."""

    def prepare(self, intake: Intake, photos: Photos) -> ModelInput:
        """Called only with the inputs and views that the pack lists. May raise `Abstention`."""


class Abstention(UserError):
    """The model has nothing sound to say about this patient."""
