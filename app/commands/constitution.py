"""`wangzhen constitution`: every row of a table of answers. A bad row is reported in its place."""

import argparse
import sys
from collections.abc import Iterator

from app.commands.own_output import table_result
from app.commands.result_file import Result, ResultFile, add_table_and_out
from app.tables.answers import AnswerTable
from app.tables.row import Row
from models.constitution.forms import FORM_NAMES, NOT_FOR_CHILDREN, caution, load_form
from models.constitution.scoring import Constitution, measured_answers, score
from models.constitution.types import TYPES
from resources.language import Language, Text, UserError, text

_KEYS = ("id", "name", "error", "form", "constitution", "notes")
_COLUMNS = (*_KEYS, *(f"{name}_{part}" for name in TYPES for part in ("sum", "score", "verdict")))
_MOST_TOLD = 20  # errors on the screen; the file has them all


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    add_table_and_out(parser)
    parser.add_argument(
        "--form", choices=FORM_NAMES, required=True, help=say("the form that the columns q1, q2, … answer")
    )


def run(arguments: argparse.Namespace, say: Language) -> int:
    out = ResultFile(arguments.out, _COLUMNS, table_result([_COLUMNS], [*_KEYS, "types"]), [arguments.table])
    table = AnswerTable(arguments.table, load_form(arguments.form))
    print("\n".join(map(say, table.lines())), file=sys.stderr)
    out.write(_results(table, say), _table_row)
    return 0


def _results(table: AnswerTable, say: Language) -> Iterator[Result]:
    failed, unscored = 0, score(table.form, {}, None)
    for row in table.rows:
        error = None
        try:
            found, notes = _score(table, row)
        except UserError as fault:  # one bad cell may mean that all of the row is shifted, or coded otherwise
            found, notes, error = None, [], say(row.numbered(fault.message))
            if (failed := failed + 1) <= _MOST_TOLD:
                print(error, file=sys.stderr)
        yield {
            "id": table.id_of(row) or None,
            "name": row["name"] or None,
            "error": error,
            "form": table.form.name,
            "constitution": say(found.headline) if found else None,
            "notes": [say(note) for note in notes],
            "types": {name: vars(it) for name, it in (found or unscored).types.items()},
        }
    total = len(table.rows)
    counted = say("{done} of {total} rows, {failed} with an error", done=total, total=total, failed=failed)
    print(counted, file=sys.stderr)


def _score(table: AnswerTable, row: Row) -> tuple[Constitution | None, list[Text]]:
    form, intake = table.form, table.intake(row)
    if intake.is_child:
        return None, [NOT_FOR_CHILDREN]
    given, sex = table.answers(row, intake.sex)
    measured = measured_answers(intake)
    found = score(form, measured | given, sex)
    notes = [doubt] if (doubt := caution(form.name, intake)) else []
    if blank := [topic for topic in form.asked_of(sex) if topic not in found.answers]:
        notes.append(text("Not answered: {columns}.", columns=table.columns_of(blank)))
    if form.one_sex and sex is None:
        notes.append(text("Damp-heat needs the sex, and the answer to that sex's own question."))
    if differing := [topic for topic in measured if given.get(topic, measured[topic]) != measured[topic]]:
        words = table.columns_of(differing)
        notes.append(
            text("Scored as answered, though the measurements say otherwise: {columns}.", columns=words)
        )
    return found, notes


def _table_row(result: Result) -> Result:
    cells = result | {"notes": " ".join(result["notes"])}
    for name, it in result["types"].items():
        cells[f"{name}_sum"], cells[f"{name}_verdict"] = it["sum"], it["verdict"]
        cells[f"{name}_score"] = it["score"] and round(it["score"], 2)
    return cells
