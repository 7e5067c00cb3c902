"""Legends and units that are given outside the headings: in a title, a note, a comment or another sheet."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from app.tables.columns import (
    CHOICE_COLUMNS,
    YES_NO_COLUMNS,
    ColumnReading,
    Columns,
    answer_in,
    plain,
    same_unit,
)
from app.tables.grid import Grid, TableError
from app.tables.headings import HeadingParser
from app.tables.legends import SEPARATOR, mentions_0_or_1, seems_legend, seems_yes_no_legend
from resources.language import text

NOTE = re.compile(
    r"\W*(备注|注释?|(?:填表|填写|编码|代码|赋值)?说明|编码|代码|赋值"
    r"|notes?|source|legend|key|codes?|coding)\s*[0-9]?\s*[:：]",
    re.I,
)
_NUMBERING = re.compile(r"(?:^|(?<=[\s;:]))\(?[0-9]{1,2}[.、)]\s*$")
_JOINING = re.compile(rf"(?:{SEPARATOR}|[和及与]|and)*")
_ABOUT_COLUMN = re.compile(rf"{SEPARATOR}*(?:等?(?:各|一)?[列栏项]中?|中|均|的)*")
_ABOUT_TABLE = re.compile(r"^\W*(?:本?表[中内]|其中)")
_COUNTED_IN = re.compile(r"^\W*[为以按用是](\w{1,4}?)(?:计算?|为单位|记录|填写)?\W*$")  # 体重以斤计
_JIN = re.compile("(?<!公)斤")
_MOST_ROWS = 500


def sheet_as_note(grid: Grid) -> str:
    """As one text, since a list of codes may give each its own row, or its own column."""
    lines = []
    across: dict[int, str] = {}  # 是 and 否, or 0 and 1, as the headings of the list
    for cells in grid[:_MOST_ROWS]:
        answers = {col: cell for col, cell in enumerate(cells) if cell.isdigit() or answer_in("", cell)}
        paired = list(cells)
        for col in answers.keys() & across.keys():
            if cells[col].isdigit() != across[col].isdigit():
                paired[col] = f"{across[col]}={cells[col]};"
        if not across and len(set(answers.values())) > 1 and len({*map(str.isdigit, answers.values())}) == 1:
            across = answers
        lines.append(" ".join(paired))
    return " ".join(lines)


def with_notes(columns: Columns, notes: Iterable[str], coded: set[int], parser: HeadingParser) -> Columns:
    """`coded` are the columns of yes and no that hold numbers, which a note might turn round."""
    columns, notes = dict(columns), list(notes)
    general, doubtful = [], []
    for note in notes:
        for named, remark in _remarks(plain(note), columns):
            if not named:
                general.append(remark)
            for col in named:
                if not _add(columns, col, remark, parser) and _is_doubtful(columns[col], remark):
                    doubtful.append(remark)
    unexplained = [col for col in coded if not columns[col].legend]
    for remark in filter(seems_legend, general):  # 注：1=是，2=否
        added = [_add(columns, col, remark, parser) for col in unexplained]
        if not all(added) and mentions_0_or_1(remark):
            doubtful.append(remark)
    if doubtful and unexplained:
        raise TableError(
            text(
                "{name}: the note “{note}” seems to explain codes, but is not certain. "
                "Put each legend in its heading, such as 糖尿病(1=是, 0=否).",
                note=doubtful[0].strip()[:60],
            )
        )
    in_jin = next(filter(_JIN.search, notes), None)
    if in_jin and any(column.name == "weight" and not column.unit for column in columns.values()):
        raise TableError(
            text(
                "{name}: “{note}” may be the unit of weight. "
                "Put the unit in the heading, as 体重(斤) or 体重(kg).",
                note=in_jin.strip()[:60],
            )
        )
    return columns


def _remarks(note: str, columns: Columns) -> Iterator[tuple[list[int], str]]:
    """What the note says of which columns. A remark runs to the next heading, or the end of its sentence."""
    stems = {_stem(column): col for col, column in columns.items() if len(_stem(column)) > 1}
    mention = "|".join(
        rf"(?<![a-z]){re.escape(stem)}(?![a-z])" if stem.isascii() else re.escape(stem)
        for stem in sorted(stems, key=len, reverse=True)
    )
    for sentence in NOTE.sub("。", note).split("。"):
        first, *parts = re.split(f"({mention or '$^'})", sentence)
        yield [], _ABOUT_TABLE.sub("", _NUMBERING.sub("", first))
        named = []
        for stem, remark in zip(parts[::2], parts[1::2], strict=True):
            named.append(stems[stem])
            if not _JOINING.fullmatch(remark):  # 糖尿病、高血压：1=是，2=否
                yield named, _ABOUT_COLUMN.sub("", _NUMBERING.sub("", remark), count=1)
                named = []


def _stem(column: ColumnReading) -> str:
    return re.split(r"[(\[【]", plain(column.written))[0].strip("*#: ").removeprefix("是否")


def _add(columns: Columns, col: int, remark: str, parser: HeadingParser) -> bool:
    """Whether the remark was understood."""
    column = columns[col]
    if column.name == "weight":
        remark = _COUNTED_IN.sub(r"\1", remark)
    read = parser.qualified(ColumnReading(column.written, column.name or "ignored"), remark)
    stray_legend = read.legend and column.name not in CHOICE_COLUMNS and "=" not in remark
    if read.name is None or read.unclear or stray_legend:
        return False
    if column.name is None:
        return True
    clash = any(column.legend.get(code, answer) != answer for code, answer in read.legend.items())
    if clash or not same_unit(column.name, column.unit, read.unit):
        raise TableError(
            text("{name}: “{heading}” is explained twice, in different ways.", heading=column.written[:60])
        )
    columns[col] = replace(column, unit=column.unit or read.unit, legend=column.legend | read.legend)
    return True


def _is_doubtful(column: ColumnReading, remark: str) -> bool:
    """Of a remark that was not understood: whether it may say what a 0 or a 1 means."""
    return mentions_0_or_1(remark) and (column.name in YES_NO_COLUMNS or seems_yes_no_legend(remark))
