"""A table's rows with every measurement of their photos, for `measure` and `compare`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.commands.cohort_columns import with_setting_columns
from app.commands.cohort_table import consent_objection
from app.commands.covariate_option import add_covariate_option
from app.commands.photo_options import DISCOLOURED_BY, PhotoOptions
from app.records.visits.cohort import DIAGNOSIS_COLUMNS
from app.research import variables
from app.research.dataset import Dataset
from app.research.variables import VISIT, Variable
from app.screening.result import Shot
from app.screening.screener import Screener
from app.tables.columns import label_of, organ_in
from app.tables.consent import consents
from app.tables.covariates import Covariate, Covariates
from app.tables.reader import read_table
from app.tables.row import Row
from models.intake import Intake, weight_query
from models.risk.result import ORGANS
from models.subject import VIEWS, View
from resources.language import Language, Text, UserError, text

FIRST = (
    Variable("id", label_of("id"), VISIT, "text"),
    Variable("row", text("The row's number in the table"), VISIT),
    Variable("date", label_of("date"), VISIT, "text"),
    Variable("site", label_of("site"), VISIT, "text"),
)
ERROR = Variable("error", text("What could not be read or measured"), VISIT, "text")
_PROGRESS_ROWS = 25
_MOST_TOLD = 20  # rows that are named one by one


class MeasuredTable:
    """A bad photo or diagnosis costs only its own cells. A bad answer may mean that the row is shifted."""

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
        parser.add_argument("table", type=Path, metavar="TABLE")
        add_covariate_option(parser, say)
        PhotoOptions.add_arguments(parser, say)

    def __init__(self, arguments: argparse.Namespace, say: Language) -> None:
        self.as_written = read_table(arguments.table)
        self.table = with_setting_columns(self.as_written, ["site"])
        self._covariates = Covariates(self.table, arguments.covariate)
        self._say, self._options, self._screener = say, PhotoOptions(arguments), Screener()
        self._before = [*FIRST, *variables.patient_variables()]
        self._after = [
            *variables.diagnosis_variables(),
            *variables.finding_variables(reviewed=False),
            *variables.result_variables(),
        ]
        self.refused = self._faulty = 0

    @property
    def variables(self) -> list[Variable]:
        return [*self._before, *self._after]

    def variable_of(self, column: Covariate) -> Variable:
        taken = column.name in {it.name for it in (*self.variables, ERROR)}
        return variables.covariate_variable(column, taken or column.name.startswith(("tongue_", "face_")))

    def measure(self, groups: Sequence[Covariate] = ()) -> Dataset:
        """Without the patients who refused or withdrew consent."""
        print("\n".join(map(self._say, self._covariates.lines(*groups))), file=sys.stderr)
        further = {it.heading: it for it in (*self._covariates.columns, *groups)}.values()
        added = [(self.variable_of(column), column) for column in further]
        dataset = Dataset([*self._before, *(variable for variable, _ in added), *self._after])
        rows, consent = self.table.rows, consents(self.table)
        for done, row in enumerate(rows, 1):
            if objection := consent_objection(consent[row.number]):
                self.refused += 1
                self._tell(text("Left out. {reason}", reason=row.numbered(objection)), self.refused)
            else:
                self._add(dataset, row, {it.name: column.values.get(row.number) for it, column in added})
            if done % _PROGRESS_ROWS == 0 or done == len(rows):
                counts = {"done": done, "total": len(rows), "failed": self._faulty}
                print(self._say("{done} of {total} rows, {failed} with an error", **counts), file=sys.stderr)
        return dataset

    def _add(self, dataset: Dataset, row: Row, own: dict[str, object]) -> None:
        named, faults = {"id": row["id"] or None, "row": row.number}, list[Text]()
        try:
            intake, own["date"] = row.intake(), row.day("date")
        except UserError as error:
            dataset.add(named | self._error(row, [error.message]), Intake(), {}, {})
            return
        if query := weight_query(intake):  # either number may be the wrong one
            intake = replace(intake, weight_kg=None, waist_cm=None)
            faults.append(query)
        for column in DIAGNOSIS_COLUMNS.values():
            try:
                own[column] = diagnosis(row, column)
            except UserError as error:
                faults.append(error.message)
        screening, _ = self._screener.screen(intake, self._shots(row, faults))
        faults += [it.problems[0].advice for it in screening.views.values() if not it.analysed]
        own |= named | {"site": row["site"] or None} | self._error(row, faults)
        dataset.add(own, intake, screening.views, screening.risks)

    def _shots(self, row: Row, faults: list[Text]) -> dict[View, Callable[[], Shot]]:
        shots: dict[View, Callable[[], Shot]] = {}
        for view in VIEWS:
            try:
                if path := row.photo(view):
                    discoloured = [view] if row.yes_no(DISCOLOURED_BY[view]) else []
                    shots[view] = partial(replace, self._options.shots({view: path}, discoloured)[view]())
            except UserError as error:
                faults.append(error.message)
        return shots

    def _error(self, row: Row, faults: list[Text]) -> dict[str, object]:
        if faults:
            self._faulty += 1
            self._tell(row.numbered(faults[0]), self._faulty)
        return {ERROR.name: " ".join(map(self._say, faults)) or None}

    def _tell(self, message: Text, count: int) -> None:
        if count <= _MOST_TOLD:
            print(self._say(message), file=sys.stderr)


def diagnosis(row: Row, column: str) -> bool | str | None:
    if column != "organ":
        return row.yes_no(column)
    if (organ := organ_in(row.checked(column)) if row.filled(column) else None) and organ not in ORGANS:
        raise UserError(
            text(
                "{field} must be one of {choices}, not “{typed}”.",
                field=column,
                choices=" / ".join(ORGANS),
                typed=organ[:30],
            )
        )
    return organ
