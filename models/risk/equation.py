"""A pack whose model is a logistic equation over the patient's answers."""

from collections.abc import Iterable

import msgspec
import numpy as np
from msgspec import Struct

from models.intake import Intake
from models.risk import inputs
from models.risk.model_input import ModelInput, Photos, Rows
from models.risk.pack import Pack
from resources.language import Text, text

METHOD = "equation"
FILE = "equations.json"


class Equation(Struct, frozen=True):
    """A column is an input (`age`), or 1 for one of its answers (`sex=male`). A term is their product."""

    intercept: float
    terms: dict[str, float]  # coefficient by term, such as "age*sex=male"
    background: tuple[tuple[float, ...], ...] = ()  # reference patients, in the order of `columns`

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for term in self.terms for column in term.split("*")))

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(column.partition("=")[0] for column in self.columns))

    def rows(self, patients: Iterable[Intake]) -> Rows:
        columns = [column.partition("=") for column in self.columns]
        return np.array([[_cell(p, name, answer) for name, _, answer in columns] for p in patients])

    def products(self, rows: Rows) -> Rows:
        columns = self.columns
        factors = ([columns.index(column) for column in term.split("*")] for term in self.terms)
        return np.column_stack([rows[:, numbers].prod(axis=1) for numbers in factors])

    def predict(self, rows: Rows) -> Rows:
        log_odds = self.intercept + self.products(rows) @ np.array(list(self.terms.values()))
        yes = 1 / (1 + np.exp(-log_odds))
        return np.column_stack([1 - yes, yes])


def _cell(intake: Intake, name: str, answer: str) -> float:
    given = inputs.value(intake, name)
    assert given is not None
    return float(given == answer) if answer else float(given)


class EquationModel:
    """Uses the first of the pack's equations for which every answer is there."""

    def __init__(self, pack: Pack) -> None:
        self._equations = msgspec.json.decode((pack.folder / FILE).read_bytes(), type=tuple[Equation, ...])

    def warm(self) -> None:
        """Nothing is left to load."""

    def prepare(self, intake: Intake, photos: Photos) -> ModelInput:
        def unanswered(equation: Equation) -> list[str]:
            return [name for name in equation.inputs if inputs.value(intake, name) is None]

        equation = next(equation for equation in self._equations if not unanswered(equation))
        features = tuple(inputs.features([column.partition("=")[0] for column in equation.columns], intake))
        notes: tuple[Text, ...] = ()
        if lacking := [inputs.label(name) for name in unanswered(self._equations[0])]:
            values = {"used": [feature.name for feature in features], "lacking": lacking}
            notes = (
                text("The basic equation ({used}) was used; the full one also needs: {lacking}.", **values),
            )
        row, background = equation.rows([intake])[0], np.array(equation.background)
        return ModelInput(row, background, features, equation.predict, notes=notes)
