"""What calamine does not report of an XLSX file: its size before it is laid out, and its cells' `Details`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from app.tables.grid import Cell, Details, check_size, shows_more

_CHUNK_BYTES = 1 << 20
_ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]+)")
_ADDRESS_ATTRIBUTE = re.compile(rb"r=.([A-Z]{0,3})([0-9]+)")
_MORE_THAN_VALUES = re.compile(rb"f>|f t=| vm=| prompt=")


class Xlsx:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.lower(): name for name in archive.namelist()}
        book, parts = self._xml("xl/workbook.xml"), self._related("xl/workbook.xml")
        self._sheets = {
            sheet.attrib["name"]: parts[next(value for key, value in sheet.items() if key.endswith("}id"))][1]
            for sheet in book.iterfind(".//{*}sheet")
            if sheet.get("state", "visible") == "visible"
        }
        # A program that writes formulas without calculating them asks the spreadsheet to do so.
        self._to_calculate = any(
            it.get("fullCalcOnLoad") in ("1", "true") for it in book.iterfind("{*}calcPr")
        )
        self._plain_sheets = set(self._sheets.values())  # of values alone

    def refuse_huge(self) -> None:
        """A streamed file declares no size, so its rows are measured as they are unpacked."""
        spent = 0
        for part in self._sheets.values():
            rows = columns = 0
            for row in self._rows(part):
                last_value = max(row.rfind(b"v>"), row.rfind(b"is>"))
                if last_value >= 0:
                    found = _ADDRESS_ATTRIBUTE.match(row, row.rfind(b" r=", 0, last_value) + 1)
                    rows = max(rows, int(found[2])) if found else rows + 1
                    if found and found[1]:
                        width = _column(found[1].decode()) + 1
                    else:  # cells need no address
                        width = row.count(b"</c>") + row.count(b"<c/>") or row.count(b":c>") // 2
                    columns = max(columns, width)
                    check_size(rows + spent // (columns or 1), columns)
            spent += rows * columns

    def details(self, title: str) -> Details:
        part, details = self._sheets[title], Details()
        formats = self._formats_by_style()
        if formats or part not in self._plain_sheets:
            self._read_cells(part, formats, details)
        for kind, target in self._related(part).values():
            if kind == "drawing":
                drawing = self._xml(target)
                details.pictures |= {
                    _anchor(it)
                    for it in drawing.iterfind(".//{*}from/..")
                    if it.find(".//{*}pic") is not None
                }
                details.pictures_somewhere = drawing.find("{*}absoluteAnchor/{*}pic") is not None
            elif kind == "comments":
                details.comments = {
                    _cell(it.attrib["ref"]): "".join(it.itertext())
                    for it in self._xml(target).iterfind(".//{*}comment")
                }
        return details

    def _rows(self, part: str) -> Iterator[bytes]:
        """The sheet's XML, cut at the end of each row. Parsing it would take fifty times as long."""
        rest = b""
        with self._archive.open(self._names[part.lower()]) as content:
            while chunk := content.read(_CHUNK_BYTES):
                if part in self._plain_sheets and _MORE_THAN_VALUES.search(rest[-8:] + chunk):
                    self._plain_sheets.remove(part)
                *rows, rest = (rest + chunk).split(b"row>")
                yield from rows
                if len(rest) > 100 * _CHUNK_BYTES:
                    raise ValueError("a row without an end")

    def _read_cells(self, part: str, formats: dict[str, str], details: Details) -> None:
        zeros: dict[int, set[Cell]] = defaultdict(set)
        calculated = set()
        for cell, element in self._cells(part, details.prompts):
            if element.get("s") in formats and element.get("t", "n") == "n":
                details.formats[cell] = formats[element.attrib["s"]]
            namespace = element.tag.removesuffix("c")
            formula, value = element.findtext(namespace + "f"), element.findtext(namespace + "v")
            if (element.get("vm") and element.get("t") == "e") or "DISPIMG(" in (formula or ""):  # Excel; WPS
                details.pictures.add(cell)
            elif formula is None:
                continue
            elif not value and element.get("t") not in ("str", "inlineStr"):
                details.uncalculated.add(cell)
            elif self._to_calculate and value in ("0", "", None):
                zeros[cell[1]].add(cell)
            else:
                calculated.add(cell[1])
        details.uncalculated.update(*(cells for column, cells in zeros.items() if column not in calculated))

    def _cells(self, part: str, prompts: dict[int, str]) -> Iterator[tuple[Cell, Element]]:
        """The prompts follow the cells, and are gathered in the same pass."""
        row = -1
        with self._archive.open(self._names[part.lower()]) as content:
            for _, element in iterparse(content):
                if element.tag.endswith("}row"):
                    row, column = int(element.get("r", row + 2)) - 1, -1
                    for cell in element:
                        letters = cell.get("r", "").rstrip("0123456789")
                        column = _column(letters) if letters else column + 1
                        yield (row, column), cell
                    element.clear()
                elif prompt := element.get("prompt"):
                    for area in element.get("sqref", "").split():
                        ends = [_column(letters) for letters in re.findall("[A-Z]{1,3}", area)]
                        prompts |= dict.fromkeys(range(ends[0], ends[-1] + 1), prompt)

    def _formats_by_style(self) -> dict[str, str]:
        if "xl/styles.xml" not in self._names:
            return {}
        styles = self._xml("xl/styles.xml")
        formats = {it.get("numFmtId"): it.get("formatCode", "") for it in styles.iterfind(".//{*}numFmt")}
        return {
            str(index): code
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if shows_more(code := formats.get(style.get("numFmtId"), ""))
        }

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one refers to."""
        folder, name = posixpath.split(part)
        listing = f"{folder}/_rels/{name}.rels"
        return {
            it.attrib["Id"]: (
                posixpath.basename(it.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, it.attrib["Target"])).lstrip("/"),
            )
            for it in (self._xml(listing) if listing.lower() in self._names else ())
        }

    def _xml(self, part: str) -> Element:
        return fromstring(self._archive.read(self._names[part.lower()]))


def _anchor(anchor: Element) -> Cell:
    return int(anchor.findtext("{*}from/{*}row", "0")), int(anchor.findtext("{*}from/{*}col", "0"))


def _cell(address: str) -> Cell:
    if not (parts := _ADDRESS.match(address)):
        raise ValueError(address)
    return int(parts[2]) - 1, _column(parts[1])


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
