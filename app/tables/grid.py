"""A sheet as a grid of text, before anything is known about what its cells mean."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from resources.language import UserError, text

Grid: TypeAlias = list[list[str]]
Cell: TypeAlias = tuple[int, int]  # row and column, from 0

MAX_BYTES = 100_000_000  # twenty years of a busy clinic is about 30 MB as XLSX
MAX_CELLS = 20_000_000
TOP_ROWS = 50  # titles and notes above the headings never run longer


class TableError(UserError):
    """A fault of the whole file. `read_table` fills in the `{name}` of its message."""


class Span(NamedTuple):
    """Merged cells, with both ends."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Details:
    """What a workbook says about its cells besides their values."""

    formats: dict[Cell, str] = field(default_factory=dict)  # of numbers, where `shows_more`
    uncalculated: set[Cell] = field(default_factory=set)  # formulas
    pictures: set[Cell] = field(default_factory=set)
    pictures_somewhere: bool = False  # in a format that does not readily say where
    comments: dict[Cell, str] = field(default_factory=dict)
    prompts: dict[int, str] = field(default_factory=dict)  # by column, what pops up as a cell is filled in


@dataclass(frozen=True)
class Sheet:
    name: str
    grid: Grid  # from row 1 and column A
    merged: list[Span] = field(default_factory=list)
    details: Callable[[], Details] = Details  # slow, so read for the patients' sheet alone

    def __post_init__(self) -> None:
        """A cell that is merged downwards holds for each of its rows: one patient over several visits."""
        for top, left, bottom, _ in self.merged:
            if top < len(self.grid) and left < len(self.grid[top]):
                for cells in self.grid[top + 1 : bottom + 1]:
                    cells += [""] * (left + 1 - len(cells))
                    cells[left] = self.grid[top][left]


def shows_more(number_format: str) -> bool:
    """Whether it shows more than the number: 000000, 0"斤", or [=1]"是";[=2]"否"."""
    return bool(re.fullmatch("00+", number_format)) or "斤" in number_format or "[=" in number_format


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def address(cell: Cell) -> str:
    return f"{column_letters(cell[1])}{cell[0] + 1}"


def check_size(rows: int, columns: int) -> None:
    """A sheet is laid out whole, so one stray cell far away would take gigabytes."""
    if rows * columns > MAX_CELLS:
        raise TableError(
            text(
                "{name} reaches to cell {cell} or beyond, which is over {limit} million cells. "
                "Copy the rows into smaller files.",
                cell=address((rows - 1, columns - 1)),
                limit=MAX_CELLS // 10**6,
            )
        )


def not_a_table() -> TableError:
    return TableError(text("{name} is not an XLSX, XLS or CSV table, or it is damaged or has a password."))
