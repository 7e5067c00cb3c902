"""Opening a file as sheets. Its content decides its format, whatever it is named."""

import csv
import io
import re
from pathlib import Path

from charset_normalizer import from_bytes

from app.tables.grid import MAX_BYTES, TOP_ROWS, Grid, Sheet, TableError, check_size, not_a_table
from app.tables.headings import HeadingParser
from app.tables.markup import read_markup
from app.tables.workbooks import SIGNATURES, read_workbook
from resources.files import read_limited
from resources.language import text

_ENCODINGS = ["utf_8", "gb18030", "utf_16"]
_DELIMITERS = ",;\t|，"
_MARKUP = re.compile(
    r"\s*(<[?!]|<(html|head|meta|body|table|style|div|workbook)\b|mime-version:)", re.IGNORECASE
)


def read_sheets(path: Path, parser: HeadingParser) -> list[Sheet]:
    data = read_limited(path, MAX_BYTES, text("There is no table at {path}.", path=str(path)))
    if data.startswith(SIGNATURES):
        return read_workbook(data)
    # No limit on how messy the text may look: ids and paths are not prose.
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf")).best()
    if decoded is None or "\0" in (content := str(decoded)):
        raise not_a_table()
    if _MARKUP.match(content):
        return read_markup(content, path.name)
    return [Sheet(path.name, _delimited(content, parser))]


def _delimited(content: str, parser: HeadingParser) -> Grid:
    top = content[:100_000].splitlines()[:TOP_ROWS]
    delimiter = max(_DELIMITERS, key=lambda each: parser.best_count(list(csv.reader(top, delimiter=each))))
    lines = max(content.count("\n"), content.count("\r"), 1)
    check_size(lines, content.count(delimiter) // lines + 1)
    reader = csv.reader(
        io.StringIO(content, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    as_typed = _as_typed if "'" in content or '="' in content else str.strip
    grid: Grid = []
    try:
        grid.extend(list(map(as_typed, cells)) for cells in reader)
    except csv.Error:  # read leniently, an open quote would swallow the rows below it
        raise TableError(
            text(
                "{name}, row {number}: a quotation mark is out of place or never closed.",
                number=len(grid) + 1,
            )
        ) from None
    return grid


def _as_typed(cell: str) -> str:
    """Undo the two ways of making a spreadsheet keep text: ="007", and an apostrophe."""
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if re.match(r"'+[-=+@0-9]", cell) else cell
