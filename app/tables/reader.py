"""Finding the table within a file: its sheet, its headings and its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from app.tables.headings import UNITS, Heading, Headings, key
from app.tables.photo_paths import PhotoPaths
from app.tables.row import Row
from app.tables.sheets import TOP_ROWS, Grid, Sheet, read_sheets
from resources.language import UserError, text

_TOTAL = re.compile(
    r"(合\s*计|总\s*计|小\s*计|平均值?|totals?|average)\s*[:：]?$|制表人?\s*[:：]", re.IGNORECASE
)
_NOTE = re.compile(r"(备注|注|说明|notes?|source)\s*[:：]|#\s", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]  # ours where we know them, or else as written
    rows: tuple[Row, ...]

    def column(self, heading: str) -> str | None:
        """The column that a user means by this heading, such as `fatty_liver` for 脂肪肝."""
        meant = key(Headings().read(heading).name)
        return next((name for name in self.columns if key(name) == meant), None)


def read_table(path: Path, wanted: Iterable[str] = ()) -> Table:
    """`wanted` names further columns, which are then found however their headings are spelled."""
    known = Headings(wanted)

    def likelihood(grid: Grid) -> int:
        return max(map(known.count, grid[:TOP_ROWS]), default=0)

    sheet = _only_sheet(read_sheets(path, likelihood), likelihood, path.name)
    top = max(range(len(sheet.grid[:TOP_ROWS])), key=lambda index: known.count(sheet.grid[index]))
    headings = _headings(sheet.grid[top], known, path.name)
    _restore_zeros(sheet, top, headings)
    body = list(_body(sheet.grid, top))
    if body and _holds_units(body[0][1]):
        units = body.pop(0)[1]
        headings = {
            at: replace(it, unit=it.unit or key("".join(units[at : at + 1]))) for at, it in headings.items()
        }
    if not body:
        raise UserError(text("{name} has headings but no rows.", name=path.name))

    by_name = {heading.name: heading for heading in headings.values()}
    named = [{it.name: cells[at] for at, it in headings.items() if at < len(cells)} for _, cells in body]
    paths = PhotoPaths(
        path.parent, (row.get(view, "") for row in named for view in ("tongue", "face", "veins"))
    )
    shifted = text("It has more cells than there are headings, so its values may be in the wrong columns.")
    width = len(sheet.grid[top])
    rows = (
        Row(number, row, by_name, paths, shifted if any(cells[width:]) else None)
        for (number, cells), row in zip(body, named, strict=True)
    )
    return Table(tuple(by_name), tuple(rows))


def _only_sheet(sheets: list[Sheet], likelihood: Callable[[Grid], int], name: str) -> Sheet:
    scores = [likelihood(sheet.grid) for sheet in sheets]
    if not any(scores):
        raise UserError(text("{name} has no row of headings, such as id, tongue, age or 姓名.", name=name))
    # A cover or a legend names a column or two; a second sheet of patients must not be dropped in silence.
    likely = [sheet for sheet, score in zip(sheets, scores, strict=True) if 2 * score > max(scores)]
    filled = [sheet for sheet in likely if sum(map(any, sheet.grid)) > 1] or likely[:1]
    if len(filled) > 1:
        titles = ", ".join(sheet.name for sheet in filled)
        raise UserError(
            text(
                "{name} has patients on several sheets ({sheets}). Put them on one.", name=name, sheets=titles
            )
        )
    return filled[0]


def _headings(cells: list[str], known: Headings, name: str) -> dict[int, Heading]:
    headings = {at: known.read(cell) for at, cell in enumerate(cells) if cell}
    counts = Counter(heading.name for heading in headings.values() if heading.known)
    if twice := [cells[at] for at, heading in headings.items() if counts[heading.name] > 1]:
        raise UserError(
            text("{name} has the same column more than once: {columns}.", name=name, columns=", ".join(twice))
        )
    return headings


def _restore_zeros(sheet: Sheet, top: int, headings: dict[int, Heading]) -> None:
    column = next((at for at, heading in headings.items() if heading.name == "id"), None)
    if column is not None and any(
        "".join(cells[column : column + 1]).isdigit() for cells in sheet.grid[top:]
    ):
        padding = sheet.zero_padding(column)
        padding |= {
            row: padding[top] for (row, at), top in sheet.merged.items() if at == column and top in padding
        }
        for row, digits in padding.items():
            if row < len(sheet.grid) and sheet.grid[row][column].isdigit():
                sheet.grid[row][column] = sheet.grid[row][column].zfill(digits)


def _body(grid: Grid, top: int) -> Iterator[tuple[int, list[str]]]:
    """Without empty rows, totals, notes, and the headings repeated on each printed page."""
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        filled = [cell for cell in cells if any(map(str.isalnum, cell))]
        note = len(filled) == 1 and _NOTE.match(filled[0])
        if filled and cells != grid[top] and not note and not _TOTAL.match(filled[0]):
            yield number, cells


def _holds_units(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and all(re.fullmatch(UNITS, key(cell)) for cell in cells if key(cell))
