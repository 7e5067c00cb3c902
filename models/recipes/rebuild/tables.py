"""A clinic's CSV files."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from resources.language import Text, text


def read_rows(
    path: Path, name: str, needed: Iterable[str], problems: list[Text]
) -> dict[int, dict[str, str]]:
    """By line. A table that cannot be used has none."""
    try:
        data = path.read_bytes()
        try:
            words = data.decode("utf-8-sig")
        except UnicodeDecodeError:  # as a Chinese Excel saves it
            words = data.decode("gb18030")
        table = csv.DictReader(io.StringIO(words, newline=""), restval="")
        rows = [
            (table.line_num, {key.strip(): it.strip() for key, it in row.items() if key}) for row in table
        ]
    except (OSError, ValueError, csv.Error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        problems.append(text("{path} cannot be read: {cause}.", path=name, cause=cause))
        return {}
    if lacking := [column for column in needed if column not in map(str.strip, table.fieldnames or ())]:
        problems.append(text("{path} lacks the columns {columns}.", path=name, columns=", ".join(lacking)))
        return {}
    return {line: row for line, row in rows if any(row.values())}


def at_line(name: str, line: int, problem: Text) -> Text:
    return text("{path}, line {line}: {problem}", path=name, line=line, problem=problem)


def not_a_choice(column: str, typed: str, choices: Iterable[str]) -> Text:
    return text(
        "{field} must be one of {choices}, not “{typed}”.",
        field=column,
        choices=", ".join(choices),
        typed=typed,
    )
