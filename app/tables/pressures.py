"""Blood pressure as check-up forms lay it out: with the arm in its heading, or in two cells under one."""

import re
from dataclasses import replace
from itertools import takewhile

from app.tables.body import Body
from app.tables.columns import PRESSURES, Columns, plain
from app.tables.headings import HeadingParser

_HOW_TAKEN = re.compile(
    r"[左右]侧?(?:上?臂|上肢|手)?|坐位|体检|无创|结果|\b(?:left|right)(?: arm)?|\bni(?=bp)"
)


def with_only_pressure(columns: Columns, parser: HeadingParser) -> Columns:
    """右上臂血压 is the visit's pressure if the table has no other."""
    found = {}
    for col, column in columns.items():
        if column.name in PRESSURES:
            return columns
        read = parser.read(_HOW_TAKEN.sub("", plain(column.written)))
        if not column.name and read.name in PRESSURES:
            found[col] = replace(read, written=column.written)
    names = sorted(str(column.name) for column in found.values())
    return columns | found if names in (["blood_pressure"], ["diastolic", "systolic"]) else columns


def join_halves(body: Body, columns: Columns, width: int) -> None:
    """130 and 85, or 130, / and 85, in cells that share the heading 血压."""
    for col in (col for col, column in columns.items() if column.name == "blood_pressure"):
        unheaded = len([*takewhile(lambda right: right not in columns, range(col + 1, min(col + 3, width)))])
        for cells in body.values() if unheaded else ():
            parts = cells[col : col + unheaded + 1]
            if both := re.fullmatch(r"([0-9.]+) (?:/ )?([0-9.]+)", plain(" ".join(parts))):
                cells[col : col + len(parts)] = [f"{both[1]}/{both[2]}", *[""] * (len(parts) - 1)]
