"""`wangzhen batch`: every row of a table. A bad row is reported in its place, and the rest go on."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from app.commands.common import (
    DISCOLOURED_BY,
    add_photo_options,
    chosen_calibration,
    require_analysed,
    shots_of,
)
from app.commands.own_output import batch_result
from app.commands.result_json import json_line, screening_json, triage_json
from app.screening.screener import Screener
from app.tables import Row, read_table, write_table
from devices.calibration import Calibration
from models.findings.vocabulary import ITEMS
from models.risk.result import CONDITIONS
from models.subject import VIEWS
from models.triage import triage, valid_answers
from resources.language import Language, UserError, text
from resources.outputs import check_output, writing

_PROGRESS_ROWS = 25
_COLUMNS = (
    *("id", "name", "error", "emergency", "query"),
    *(f"{key}_{part}" for key in CONDITIONS for part in ("status", "probability", "reason", "notes")),
    *(f"{view}_{part}" for view in VIEWS for part in ("calibrated", "problems", "lab_l", "lab_a", "lab_b")),
    *(name for name, item in ITEMS.items() if item.source in VIEWS),
    "alerts",
    *(f"{key}_next_step" for key in CONDITIONS),
)


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv, .xlsx, .jsonl")
    add_photo_options(parser, say)


def run(arguments: argparse.Namespace, say: Language) -> int:
    out: Path = arguments.out
    if out.suffix.lower() not in (".csv", ".xlsx", ".jsonl"):
        raise UserError(text("{name} must end in .csv, .xlsx or .jsonl.", name=out.name))
    ours = batch_result(_COLUMNS)
    check_output(out, ours, [arguments.table, arguments.calibration])
    table = read_table(arguments.table)
    rows = table.rows
    print("\n".join(map(say, table.lines())), file=sys.stderr)
    screener, calibration = Screener(), chosen_calibration(arguments)
    screened = (_screen(row, screener, calibration, arguments.despite_quality, say) for row in rows)
    results = _with_progress(screened, len(rows), say)
    if out.suffix.lower() == ".jsonl":
        with writing(out, ours) as file:
            file.writelines(f"{json_line(result)}\n".encode() for result in results)
    else:
        write_table(out, _COLUMNS, map(_flat, results), ours)
    return 0


def _screen(
    row: Row, screener: Screener, calibration: Calibration | None, despite_quality: bool, say: Language
) -> dict[str, Any]:
    result: dict[str, Any] = {"id": row["id"] or None, "name": row["name"] or None, "error": None}
    found = triage(valid_answers(row.answers()))  # it stands whatever else is wrong with the row
    result |= triage_json(found, say)
    if found.emergency:
        print(say(row.problem(UserError(found.emergency))), file=sys.stderr)
    try:
        intake = row.intake()
        paths = {view: path for view in VIEWS if (path := row.photo(view))}
        discoloured = [view for view, column in DISCOLOURED_BY.items() if row.yes_no(column)]
        screening, _ = screener.screen(intake, shots_of(paths, calibration, despite_quality, discoloured))
        require_analysed(screening, paths)
    except UserError as error:
        return result | {"error": say(row.problem(error))}
    return result | screening_json(screening, say)


def _with_progress(results: Iterable[dict[str, Any]], total: int, say: Language) -> Iterator[dict[str, Any]]:
    failed = 0
    for done, result in enumerate(results, 1):
        if result["error"]:
            failed += 1
            print(result["error"], file=sys.stderr)
        if done % _PROGRESS_ROWS == 0 or done == total:
            line = say(
                "{done} of {total} rows, {failed} with an error", done=done, total=total, failed=failed
            )
            print(line, file=sys.stderr)
        yield result


def _flat(result: dict[str, Any]) -> dict[str, Any]:
    cells = result | {"alerts": " ".join(alert["message"] for alert in result["alerts"])}
    for key, risk in result.get("risks", {}).items():
        cells |= {f"{key}_{part}": value for part, value in risk.items()}
        cells[f"{key}_notes"] = " ".join(risk["notes"])
    for view in VIEWS:
        if seen := result.get(view):
            cells[f"{view}_calibrated"] = "yes" if seen["calibrated"] else "no"
            cells[f"{view}_problems"] = " ".join(problem["code"] for problem in seen["problems"])
            cells |= {f"{view}_lab_{axis}": value for axis, value in zip("lab", seen["lab"], strict=True)}
            cells |= {name: finding["value"] for name, finding in seen["findings"].items()}
    return {column: cells.get(column) for column in _COLUMNS}
