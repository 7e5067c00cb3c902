"""`wangzhen batch`: every row of a table. A bad row is reported in its place, and the rest go on."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from app.commands.own_output import batch_result
from app.commands.photo_options import DISCOLOURED_BY, PhotoOptions, require_analysed
from app.commands.result_file import ResultFile, add_table_and_out
from app.commands.result_json import refused_json, screening_json, triage_json
from app.screening.screener import Screener
from app.screening.unusual import ASK_PHYSICIAN
from app.tables.reader import read_table
from app.tables.row import Row
from models.findings.vocabulary import ITEMS
from models.risk.result import CONDITIONS
from models.subject import VIEWS
from models.triage import triage
from resources.language import Language, UserError

_PROGRESS_ROWS = 25
_COLUMNS = (
    *("id", "name", "error", "emergency", "query"),
    *(f"{key}_{part}" for key in CONDITIONS for part in ("status", "probability", "reason", "notes")),
    *(f"{view}_{part}" for view in VIEWS for part in ("calibrated", "problems", "lab_l", "lab_a", "lab_b")),
    *(name for name, item in ITEMS.items() if item.source in VIEWS),
    "alerts",
    *(f"{key}_next_step" for key in CONDITIONS),
    "tongue_unusual",
    *(f"{key}_model" for key in CONDITIONS),
)


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    add_table_and_out(parser)
    PhotoOptions.add_arguments(parser, say)


def run(arguments: argparse.Namespace, say: Language) -> int:
    out = ResultFile(
        arguments.out, _COLUMNS, batch_result(_COLUMNS), [arguments.table, arguments.calibration]
    )
    table = read_table(arguments.table)
    print("\n".join(map(say, table.lines())), file=sys.stderr)
    for row in table.rows:  # first, so that neither a long wait nor a failure hides one
        if emergency := triage(row.readable_intake()).emergency:
            print(say(row.numbered(emergency)), file=sys.stderr)
    out.write(_results(table.rows, Screener(), PhotoOptions(arguments), say), _table_row)
    return 0


def _results(
    rows: Sequence[Row], screener: Screener, options: PhotoOptions, say: Language
) -> Iterator[dict[str, Any]]:
    failed = 0
    for done, row in enumerate(rows, 1):
        found = triage(row.readable_intake())  # it stands whatever else is wrong with the row
        result: dict[str, Any] = {"id": row["id"] or None, "name": row["name"] or None, "error": None}
        result |= triage_json(found, say)
        try:
            _screen(row, screener, options, result, say)
        except UserError as error:
            failed += 1
            result["error"] = say(row.numbered(error.message))
            print(result["error"], file=sys.stderr)
        if done % _PROGRESS_ROWS == 0 or done == len(rows):
            counts = {"done": done, "total": len(rows), "failed": failed}
            print(say("{done} of {total} rows, {failed} with an error", **counts), file=sys.stderr)
        yield result


def _screen(
    row: Row, screener: Screener, options: PhotoOptions, result: dict[str, Any], say: Language
) -> None:
    """Adds to `result`, where an unusual tongue stays even if a photo is then refused."""
    intake, paths = row.intake(), {view: path for view in VIEWS if (path := row.photo(view))}
    discoloured = [view for view, column in DISCOLOURED_BY.items() if row.yes_no(column)]
    screening, _ = screener.screen(intake, options.shots(paths, discoloured))
    if screening.unusual:
        print(say(row.numbered(ASK_PHYSICIAN)), file=sys.stderr)
    result |= refused_json(screening, say)
    require_analysed(screening, paths)
    result |= screening_json(screening, say)


def _table_row(result: dict[str, Any]) -> dict[str, Any]:
    cells = result | {"alerts": " ".join(alert["message"] for alert in result["alerts"])}
    for key, risk in result.get("risks", {}).items():
        cells |= {f"{key}_{part}": value for part, value in risk.items()}
        cells[f"{key}_model"] = risk["model"] if risk["status"] == "scored" else None
        cells[f"{key}_notes"] = " ".join(risk["notes"])
    for view in VIEWS:
        if measured := result.get(view):
            cells[f"{view}_calibrated"] = "yes" if measured["calibrated"] else "no"
            cells[f"{view}_problems"] = " ".join(problem["code"] for problem in measured["problems"])
            cells |= {f"{view}_lab_{axis}": value for axis, value in zip("lab", measured["lab"], strict=True)}
            cells |= {name: finding["value"] for name, finding in measured["findings"].items()}
    if tongue := result.get("tongue"):
        cells["tongue_unusual"] = "yes" if tongue["unusual"] else "no"
    return {column: cells.get(column) for column in _COLUMNS}
