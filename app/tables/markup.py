"""HTML and Excel 2003 XML, which hospital systems export under the name .xls."""

import io
import re
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, ParseError, iterparse

from app.tables.grid import Cell, Details, Grid, Sheet, Span, TableError, check_size, not_a_table, shows_more
from resources.language import text

_SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{_SPREADSHEET}}}"
_MOST_MERGED = 10_000  # rows or columns


def read_markup(content: str, name: str) -> list[Sheet]:
    if re.search(r"<(\w+:)?Workbook\b", content[:5000]) and _SPREADSHEET in content[:5000]:
        try:
            return _read_xml(content.lstrip())
        except (ParseError, ValueError):
            raise not_a_table() from None
    page = _Page()
    if not content.lstrip().lower().startswith("mime"):
        page.feed(content)
        page.close()
    if page.open_tables:  # cut short
        raise not_a_table()
    if not page.sheets or "<frameset" in content:
        raise TableError(
            text("{name} is a web page or XML with no table in it. Open it in Excel, and save it as XLSX.")
        )
    return [*page.sheets, Sheet(name, [[" ".join(page.outside)]])]


class _Builder:
    """A sheet, from cells that come one by one and may span others."""

    def __init__(self) -> None:
        self.grid: Grid = []
        self.details = Details()
        self._merged, self._width = list[Span](), 1
        self._open: list[Span] = []  # those that reach down to the current row
        self._column = 0

    def start_row(self, row: int | None = None) -> None:
        row = max(len(self.grid), row or 0)
        check_size(row + 1, self._width)
        self.grid += [[] for _ in range(row + 1 - len(self.grid))]
        self._open = sorted((span for span in self._open if span.bottom >= row), key=lambda span: span.left)
        self._column = 0

    def add(self, content: str, down: int, across: int, column: int | None = None) -> Cell:
        if not self.grid:
            self.start_row()
        row, cells = len(self.grid) - 1, self.grid[-1]
        col = max(self._column, column or 0)
        for span in self._open:
            col = span.right + 1 if span.left <= col <= span.right else col
        down, across = (min(max(count, 0), _MOST_MERGED) for count in (down, across))
        self._column = col + across + 1
        if self._column > self._width:
            self._width = self._column
            check_size(row + 1, self._width)
        cells += [""] * (col - len(cells)) + [content.strip()] + [""] * across
        if down or across:
            self._merged.append(Span(row, col, row + down, col + across))
            self._open += self._merged[-1:] if down else []
        return row, col

    def sheet(self, title: str) -> Sheet:
        return Sheet(title, self.grid, self._merged, lambda: self.details)


def _read_xml(content: str) -> list[Sheet]:
    sheets, builder, formats = [], _Builder(), {}
    for _, element in iterparse(io.StringIO(content)):
        if element.tag == f"{_SS}Style":
            code = "".join(it.get(f"{_SS}Format", "") for it in element.iterfind(f"{_SS}NumberFormat"))
            formats[element.get(f"{_SS}ID")] = code if shows_more(code) else ""
        elif element.tag == f"{_SS}Row":
            builder.start_row(_count(element, "Index") - 1)
            for cell in element.iterfind(f"{_SS}Cell"):
                _add_xml_cell(builder, cell, formats.get(cell.get(f"{_SS}StyleID"), ""))
            element.clear()
        elif element.tag == f"{_SS}Worksheet":
            if "Hidden" not in element.findtext(".//{*}Visible", ""):
                sheets.append(builder.sheet(element.get(f"{_SS}Name", "")))
            builder = _Builder()
    return sheets


def _add_xml_cell(builder: _Builder, element: Element, number_format: str) -> None:
    data, comment = element.find(f"{_SS}Data"), element.find(f"{_SS}Comment")
    content = "" if data is None else "".join(data.itertext())
    spans = _count(element, "MergeDown"), _count(element, "MergeAcross")
    cell = builder.add(content, *spans, _count(element, "Index") - 1)
    if element.get(f"{_SS}Formula") and data is None:
        builder.details.uncalculated.add(cell)
    if number_format and data is not None and data.get(f"{_SS}Type") == "Number":
        builder.details.formats[cell] = number_format
    if comment is not None:
        builder.details.comments[cell] = "".join(comment.itertext())


def _count(element: Element, attribute: str) -> int:
    return int(element.get(_SS + attribute, 0))


class _Table(_Builder):
    """An HTML table, in which a cell need not be closed."""

    def __init__(self) -> None:
        super().__init__()
        self.content: list[str] | None = None  # of the cell that is open
        self.spans, self.has_picture = (0, 0), False

    def end_cell(self) -> None:
        if self.content is not None:
            cell = self.add(" ".join("".join(self.content).split()), *self.spans)
            if self.has_picture:
                self.details.pictures.add(cell)
        self.content, self.has_picture = None, False


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[Sheet] = []
        self.open_tables: list[_Table] = []
        self.outside: list[str] = []  # titles and notes

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.open_tables.append(_Table())
        if not self.open_tables:
            return
        table = self.open_tables[-1]
        if tag in ("tr", "td", "th"):
            table.end_cell()
        if tag == "tr":
            table.start_row()
        elif tag in ("td", "th"):
            spans = {
                key: int(value) - 1 for key, value in attrs if value and value.isdecimal() and len(value) < 9
            }
            table.content, table.spans = [], (spans.get("rowspan", 0), spans.get("colspan", 0))
        elif tag in ("img", "v:imagedata"):
            table.has_picture = True
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if self.open_tables and tag in ("td", "th", "tr", "table"):
            self.open_tables[-1].end_cell()
            if tag == "table":
                self.sheets.append(self.open_tables.pop().sheet(str(len(self.sheets) + 1)))

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            content = self.open_tables[-1].content if self.open_tables else None
            if content is not None:
                content.append(data)
            elif not data.isspace():
                self.outside.append(data)
