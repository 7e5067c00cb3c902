"""XLSX and XLS files. Calamine reads the values; formats, formulas and pictures are read beside it."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from app.tables.grid import MAX_BYTES, Details, Sheet, Span, TableError, not_a_table, shows_more
from app.tables.xlsx import Xlsx
from resources.language import text

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # XLSX; XLS and WPS's .et
SIGNATURES = (_ZIP, _COMPOUND)
_PICTURE_SIGNATURES = (b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1", b"\x89PNG\r\n")
_COMMENT_RECORD = b"\x15\x00\x12\x00\x19\x00"  # the start of an XLS object of the type "note"
_EXACT_DIGITS = 15  # a spreadsheet keeps no more of a number


def read_workbook(data: bytes) -> list[Sheet]:
    with _refusing_damage():
        details = _zipped_details(data) if data.startswith(_ZIP) else partial(_xls_details, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return [_sheet(book, title, partial(_refusing_damage()(details), title)) for title in shown]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ParseError,
        LookupError,
        ValueError,
    ):
        raise not_a_table() from None


def _zipped_details(data: bytes) -> Callable[[str], Details]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > 10 * MAX_BYTES:
        raise TableError(text("{name} is too large once unpacked. Copy the rows into smaller files."))
    if "xl/workbook.xml" not in archive.namelist():  # XLSB
        pictures = any(part.startswith("xl/media/") for part in archive.namelist())
        return lambda title: Details(pictures_somewhere=pictures)
    book = Xlsx(archive)
    book.refuse_huge()
    return book.details


def _sheet(book: CalamineWorkbook, title: str, details: Callable[[], Details]) -> Sheet:
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    merged = [Span(*first, *last) for first, last in sheet.merged_cell_ranges or ()]
    return Sheet(title, [[_as_text(cell) for cell in cells] for cells in rows], merged, details)


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return f"{cell:.{_EXACT_DIGITS}g}"
    if isinstance(cell, CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _xls_details(data: bytes, title: str) -> Details:
    import xlrd

    details = Details(pictures_somewhere=any(signature in data for signature in _PICTURE_SIGNATURES))
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
        codes = {key: it.format_str for key, it in book.format_map.items() if shows_more(it.format_str or "")}
        formats = [codes.get(style.format_key, "") for style in book.xf_list]
        if not any(formats) and _COMMENT_RECORD not in data:
            return details
        sheet = book.sheet_by_name(title)
    except Exception:  # xlrd is the stricter reader, and calamine has read the values
        return details
    details.comments = {cell: note.text for cell, note in sheet.cell_note_map.items()}
    for row in range(sheet.nrows if any(formats) else 0):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_NUMBER and formats[cell.xf_index]:
                details.formats[row, column] = formats[cell.xf_index]
    return details
