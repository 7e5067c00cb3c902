"""A row's ID card number and order number, which a spreadsheet spoils if it takes them for numbers."""

from __future__ import annotations

import re
from datetime import date
from typing import TYPE_CHECKING

from app.records.entities import Identity
from app.records.id_card import read_id_card
from app.records.patients.identifiers import with_id_card
from app.tables.columns import label_of
from app.tables.row import Row
from models.intake import Intake
from resources.language import UserError, text

if TYPE_CHECKING:  # the records open without the readers of spreadsheets
    from app.tables.reader import Table

_EXPONENT = re.compile(r"\d([.,]\d+)?[eE]\+?\d+")
_ZEROED = re.compile(r"\d{15}000")  # a spreadsheet keeps 15 digits


def unrounded(row: Row, column: str) -> str:
    if not row.filled(column):
        return ""
    cell = row.checked(column)
    if _EXPONENT.fullmatch(cell) and (column == "id_card" or "+" in cell):
        raise _rounded(column)
    return cell


def keeps_whole_cards(table: Table) -> bool:
    """One rounded number in eleven still passes its check, so only the other rows can vouch for it."""
    return any(re.fullmatch(r"\d{18}", it["id_card"]) and it["id_card"][-3:] != "000" for it in table.rows)


def id_card_in(row: Row, inputs: Intake, day: date | None, whole_cards: bool) -> str:
    """It must agree with the row's sex and birth, and with its age on `day`. A masked number is none."""
    cell = unrounded(row, "id_card").lstrip("'")
    if not cell or "*" in cell or cell == "无":
        return ""
    if _ZEROED.fullmatch(cell) and not whole_cards:
        raise _rounded("id_card")
    sex = "female" if inputs.pregnant else inputs.sex
    written = Identity("", sex=sex, born=row.day("born"), id_card=read_id_card(cell).number)
    if day and inputs.age_years is not None:
        with_id_card(written.aged(inputs.age_years, day))
    return with_id_card(written).id_card


def _rounded(column: str) -> UserError:
    return UserError(
        text(
            "{field}: the spreadsheet has rounded it, and its last digits are lost. Store the column as "
            "text, and enter it again.",
            field=label_of(column),
        )
    )
