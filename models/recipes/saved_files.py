"""Text files as Notepad, Excel and WPS save them."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from resources.language import UserError, text

_DELIMITERS = ",;\t|，"
_TOP_ROWS = 50  # where the headings may be


def read_text(path: Path) -> str:
    data = path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "gb18030"):
        try:
            if "\0" not in (words := data.decode(encoding)):
                return words
        except UnicodeDecodeError:
            continue
    raise UserError(text("It is not text in UTF-8 or GBK. Save a workbook as CSV."))


def plain(cell: str) -> str:
    """Letter case and full-width signs make no difference."""
    return unicodedata.normalize("NFKC", cell).strip().casefold()


def read_table(path: Path, is_heading: Callable[[str], bool]) -> tuple[list[str], dict[int, list[str]]]:
    """The headings, and the rows below them by line, each at least as wide. Titles and empty rows go."""
    lines = io.StringIO(read_text(path), newline="").readlines()
    tops = (
        (sum(map(is_heading, cells)), -number, delimiter)
        for delimiter in _DELIMITERS
        for number, line in enumerate(islice(lines, _TOP_ROWS))
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    )
    found, above, delimiter = max(tops, default=(0, 0, ""))
    if not found:
        return [], {}
    reader = csv.reader(lines[-above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = {}, 1 - above
    try:
        for cells in reader:
            rows[line], line = [cell.strip() for cell in cells], reader.line_num + 1 - above
    except csv.Error:  # read leniently, an open quote would swallow the rows below it
        raise UserError(
            text("A quotation mark in line {line} is out of place or never closed.", line=line)
        ) from None
    headings = rows.pop(1 - above)
    return headings, {
        line: cells + [""] * (len(headings) - len(cells))
        for line, cells in rows.items()
        if any(cells) and cells != headings
    }
