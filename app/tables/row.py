"""One row, with its cells read as answers, dates and photos."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from app.tables.days import parse_day
from app.tables.headings import Heading
from app.tables.photo_paths import PhotoPaths
from models.patient import FIELDS, YES_NO, Patient, parse_patient
from resources.language import Text, UserError, text

_VERBATIM = ("name", "description", "guardian", "tongue", "face", "veins")


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]
    headings: dict[str, Heading]
    photo_paths: PhotoPaths
    flaw: Text | None = None  # of the row as a whole; `patient` raises it

    def __getitem__(self, column: str) -> str:
        """Empty where the cell, or the column, is."""
        cell = self.cells.get(column, "")
        if not cell or column in _VERBATIM:
            return cell
        cell = unicodedata.normalize("NFKC", cell).strip()
        return self.headings[column].codes.get(cell, cell)

    def patient(self) -> Patient:
        if self.flaw:
            raise UserError(self.flaw)
        if re.fullmatch(r"\d(\.\d+)?[eE]\+\d+", self["id"]):
            raise UserError(
                text(
                    "The spreadsheet rounded the record number to {typed}. Store it as text.",
                    typed=self["id"],
                )
            )
        answers = {
            name: self._number(name) if FIELDS[name].kind == "number" else self[name] for name in FIELDS
        }
        if "/" in (both := self["blood_pressure"]) and not (answers["systolic"] or answers["diastolic"]):
            answers["systolic"], answers["diastolic"] = both.split("/", 1)
        elif re.search(r"\d", both) and not answers["systolic"]:
            raise UserError(text("Blood pressure must be written as 120/80, not “{typed}”.", typed=both[:30]))
        return parse_patient(answers)

    def photo(self, view: str) -> Path | None:
        return self.photo_paths.find(self[view]) if self[view] else None

    def yes_no(self, column: str) -> bool | None:
        if not (cell := self[column].lower()):
            return None
        for choice in YES_NO:
            if cell in (choice.value, *choice.spellings):
                return choice.value == "yes"
        raise UserError(
            text(
                "{field} must be one of {choices}, not “{typed}”.",
                field=column,
                choices="yes / no",
                typed=cell[:30],
            )
        )

    def day(self, column: str) -> date | None:
        return parse_day(self[column]) if self[column] else None

    def problem(self, error: UserError) -> Text:
        return text("Row {number}: {problem}", number=self.number, problem=error.message)

    def _number(self, column: str) -> str:
        """With the unit of its heading, unless it has its own."""
        cell = re.sub(
            r"^(\d+),(\d\d?)(?!\d)", r"\1.\2", self[column]
        )  # a decimal comma, as semicolon files have
        if not re.fullmatch(r"[0-9]+\.?[0-9]*([eE]\+?0?[0-3])?", cell):
            return cell
        unit = self.headings[column].unit
        if unit in ("m", "米") and FIELDS[column].attribute.endswith("_cm"):
            return f"{float(cell) * 100:g}"
        return f"{float(cell):g} {unit}"
