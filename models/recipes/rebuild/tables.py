"""A clinic's CSV files."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from models.recipes.saved_files import plain, read_table
from resources.files import cause_of
from resources.language import Text, UserError, text


def read_rows(
    path: Path, name: str, needed: Collection[str], problems: list[Text], others: Mapping[str, str] = {}
) -> dict[int, dict[str, str]]:
    """By line. A table that cannot be used has none. `others` gives the column of each further heading."""
    known = {**others, **{column: column for column in needed}}
    try:
        headings, rows = read_table(path, lambda cell: _heading(cell) in known)
    except (OSError, UserError) as error:
        problems.append(unreadable(name, error))
        return {}
    columns = [known.get(_heading(heading)) for heading in headings]
    if faults := list(_heading_faults(name, headings, columns, needed, known)):
        problems += faults
        return {}
    read = {}
    for line, cells in rows.items():
        if any(cells[len(headings) :]):
            problems.append(at_line(name, line, text("It has more cells than there are headings.")))
        else:
            read[line] = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
    return read


def _heading(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", plain(cell))


def _heading_faults(
    name: str,
    headings: list[str],
    columns: list[str | None],
    needed: Collection[str],
    known: Mapping[str, str],
) -> Iterator[Text]:
    if lacking := [column for column in needed if column not in columns]:
        yield text("{path} lacks the columns {columns}.", path=name, columns=", ".join(lacking))
    for column in dict.fromkeys(filter(None, columns)):
        if columns.count(column) > 1:
            yield text("{path} has more than one column for {column}.", path=name, column=column)
    # If “pregnant (y/n)” were passed over, a model would learn from patients whom it is not for.
    absent = {word: column for word, column in known.items() if column not in (*needed, *columns)}
    for heading, understood in zip(headings, columns, strict=True):
        if not understood and (meant := [it for word, it in absent.items() if word in _heading(heading)]):
            yield text(
                "{path}: the column “{heading}” is not understood. If it means {column}, call it that. "
                "Otherwise delete it.",
                path=name,
                heading=heading,
                column=meant[0],
            )


def unreadable(name: str, error: OSError | UserError) -> Text:
    if isinstance(error, FileNotFoundError):
        return text("{path} is missing.", path=name)
    if isinstance(error, UserError):
        return text("{name}: {value}", name=name, value=error.message)
    return text("{path} cannot be read: {cause}.", path=name, cause=cause_of(error))


def at_line(name: str, line: int, problem: Text) -> Text:
    return text("{path}, line {line}: {problem}", path=name, line=line, problem=problem)


def not_a_choice(column: str, typed: str, choices: Iterable[str]) -> Text:
    return text(
        "{field} must be one of {choices}, not “{typed}”.",
        field=column,
        choices=", ".join(choices),
        typed=typed,
    )
