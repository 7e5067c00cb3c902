"""The file of a command that gives one result for each row of a table."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from app.commands.result_json import json_line
from app.tables.writer import write_table
from resources.language import UserError, text
from resources.outputs import Recogniser, check_output, writing

Result: TypeAlias = dict[str, Any]


def add_table_and_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv, .xlsx, .jsonl")


class ResultFile:
    def __init__(
        self, path: Path, columns: Sequence[str], ours: Recogniser, inputs: Iterable[Path | None]
    ) -> None:
        """A name that will not do is refused now, before the work."""
        if path.suffix.lower() not in (".csv", ".xlsx", ".jsonl"):
            raise UserError(text("{name} must end in .csv, .xlsx or .jsonl.", name=path.name))
        check_output(path, ours, inputs)
        self._path, self._columns, self._ours = path, columns, ours

    def write(self, results: Iterable[Result], as_row: Callable[[Result], Result]) -> None:
        if self._path.suffix.lower() == ".jsonl":
            with writing(self._path, self._ours) as file:
                file.writelines(f"{json_line(result)}\n".encode() for result in results)
        else:
            write_table(self._path, self._columns, map(as_row, results), self._ours)
