"""A file as grids of text, before anything is known about what the cells mean."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from resources.files import read_limited
from resources.language import UserError, text

Grid: TypeAlias = list[list[str]]

MAX_BYTES = 100_000_000  # twenty years of a busy clinic is about 30 MB as XLSX
MAX_CELLS = 20_000_000
TOP_ROWS = 50  # titles and notes above the headings never run longer
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # XLSX; XLS and WPS's .et
_ENCODINGS = ["utf_8", "gb18030", "utf_16"]
_DELIMITERS = ",;\t|，"
_EXACT_DIGITS = 15  # a spreadsheet keeps no more of a number


@dataclass(frozen=True)
class Sheet:
    name: str
    grid: Grid  # from row 1 and column A
    merged: dict[tuple[int, int], int] = field(default_factory=dict)  # a cell, and the row that it continues
    # Given a column: by row, the digits that its format shows.
    zero_padding: Callable[[int], dict[int, int]] = lambda column: {}


def read_sheets(path: Path, likelihood: Callable[[Grid], int]) -> list[Sheet]:
    """`likelihood` says how much the top of a grid looks like a table; it chooses a CSV's delimiter."""
    data = read_limited(path, MAX_BYTES, text("There is no table at {path}.", path=str(path)))
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(data, path.name)
    return [Sheet(path.name, _delimited(data, path.name, likelihood))]


def _delimited(data: bytes, name: str, likelihood: Callable[[Grid], int]) -> Grid:
    # No limit on how messy the text may look: ids and paths are not prose.
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf")).best()
    if decoded is None or "\0" in (words := str(decoded)):
        raise _not_a_table(name)
    top = words[:100_000].splitlines()[:TOP_ROWS]
    delimiter = max(_DELIMITERS, key=lambda each: likelihood(list(csv.reader(top, delimiter=each))))
    reader = csv.reader(
        io.StringIO(words, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    grid: Grid = []
    try:
        grid.extend([_as_typed(cell) for cell in cells] for cells in reader)
    except csv.Error:  # read leniently, an open quote would swallow the rows below it
        raise _open_quote(name, len(grid) + 1) from None
    return grid


def _as_typed(cell: str) -> str:
    """Undo the two ways of making a spreadsheet keep text: ="007", and an apostrophe."""
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if re.match(r"'+[-=+@0-9]", cell) else cell


def _workbook(data: bytes, name: str) -> list[Sheet]:
    try:
        zipped = data.startswith(b"PK")
        if zipped:
            _refuse_huge(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [_sheet(book, title) for title in shown]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise _not_a_table(name) from None
    if zipped and b"xl/workbook.xml" in data:
        return [replace(sheet, zero_padding=partial(_zero_padding, data, sheet.name)) for sheet in sheets]
    return sheets


def _refuse_huge(data: bytes, name: str) -> None:
    """Before reading: a sheet is laid out whole, so one stray cell far away takes gigabytes."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > 10 * MAX_BYTES:
            raise UserError(text("{name} is larger than {limit} MB.", name=name, limit=MAX_BYTES // 10**6))
        for part in archive.namelist():
            with archive.open(part) as content:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"', content.read(2000))
            columns = corner and sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1]))
            if corner and columns and columns * int(corner[2]) > MAX_CELLS:
                raise UserError(
                    text(
                        "{name} reaches to cell {cell}, which is too large. Copy the rows into a new file.",
                        name=name,
                        cell=(corner[1] + corner[2]).decode(),
                    )
                )


def _sheet(book: CalamineWorkbook, title: str) -> Sheet:
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    grid = [[_as_text(cell) for cell in cells] for cells in rows]
    merged = {
        (row, left): top
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()
        for row in range(top + 1, min(bottom + 1, len(grid)))
        if left < len(grid[row])
    }
    for (row, left), top in merged.items():  # one patient over several visits
        grid[row][left] = grid[top][left]
    return Sheet(title, grid, merged)


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.{_EXACT_DIGITS}g}"
    if isinstance(cell, CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date) else str(cell).strip()


def _zero_padding(data: bytes, title: str, column: int) -> dict[int, int]:
    """Calamine gives 123 for a cell that shows 000123. Only openpyxl sees the format."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that we do not read
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True)[title]
        sheet.reset_dimensions()
        return {
            row: len(cell.number_format)
            for row, (cell,) in enumerate(sheet.iter_rows(min_col=column + 1, max_col=column + 1))
            if cell.data_type == "n" and set(cell.number_format or "") == {"0"}
        }


def _not_a_table(name: str) -> UserError:
    return UserError(
        text("{name} is not an XLSX, XLS or CSV table, or it is damaged or has a password.", name=name)
    )


def _open_quote(name: str, number: int) -> UserError:
    return UserError(
        text(
            "{name}, row {number}: a quotation mark is out of place or never closed.",
            name=name,
            number=number,
        )
    )
