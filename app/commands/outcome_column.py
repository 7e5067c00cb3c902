"""Which column of a cohort's table holds the reference diagnosis, and of which condition."""

import re
from collections.abc import Collection
from pathlib import Path

from app.tables.reader import Table, read_table
from models.intake import FIELDS
from models.risk.eligibility import GRADE, condition_of
from models.risk.result import CONDITIONS, ORGANS
from models.training.data.cohort import YES_NO
from resources.language import UserError, text


def read_with_outcome(path: Path, heading: str) -> tuple[Table, str]:
    """A condition's name also finds its one diagnosis under another heading, such as NAFLD.

    That comes before the column `hypertension`, which beside it is what the patient already knew.
    """
    table = read_table(path, (heading,))
    column, condition = table.column(heading), condition_of(heading)
    if condition in CONDITIONS and (column is None or column in FIELDS):
        diagnoses = [
            name
            for name in table.columns
            if name not in FIELDS and condition_of(name) == condition and any(it[name] for it in table.rows)
        ]
        if len(diagnoses) == 1:
            table = read_table(path, diagnoses)
            column = table.column(diagnoses[0])
    if column is None:
        raise UserError(text("{table} has no column {column}.", table=path.name, column=heading))
    return table, column


def outcome_of(column: str, labels: Collection[str]) -> str:
    """A condition's key, unless the column holds grades or other labels of its own."""
    condition = condition_of(column)
    usual = set(labels) <= set(ORGANS if condition == "organ" else YES_NO)
    return condition if usual and not re.search(GRADE, column, re.IGNORECASE) else column
