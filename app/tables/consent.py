"""What a table says of each patient's consent. Training, evaluation and the import follow this one rule."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from app.tables.columns import CONSENTS, plain
from app.tables.row import Row
from resources.language import Text, UserError, text

if TYPE_CHECKING:  # the records open without the readers of spreadsheets
    from app.tables.reader import Table

PURPOSE_COLUMNS = ("consent", "training_consent", "sharing_consent", "face_consent")
_SEEMS_CONSENT = re.compile(
    "同意|知情|授权|许可|撤回|撤销|拒绝|退出|用于|愿意?参[加与]|(?:ai|模型)训练"
    "|(?<![a-z])(?:train(?:ing)?|icf)(?![a-z])|consent|withdr|opt.?(?:out|in)|refus|permission|agree"
)
_ABOUT_FORM = re.compile("编号|版本|签字人|签署人|见证|医[生师]|number|version|witness")
_TO_TREATMENT = re.compile("(?:手术|麻醉|输血|治疗)(?:知情)?同意")
_REFUSAL = re.compile(  # in a column of remarks
    "已撤回|(?<!未)撤[回销]了?(?:知情)?同意|(?:拒绝|不同意)(?:拍照|用于|训练|共享|对外提供)"
    "|withdrew consent|consent withdrawn"
)


@dataclass(frozen=True)
class Statement:
    given: bool
    day: date | None
    row: int


@dataclass(frozen=True)
class TableConsent:
    """None is where the table says nothing."""

    photos: Statement | None = None
    training: Statement | None = None
    sharing: Statement | None = None
    faces: Statement | None = None
    unclear: Text | None = None  # a cell that could not be read; no "yes" is then reported

    @property
    def statements(self) -> tuple[Statement | None, ...]:
        return self.photos, self.training, self.sharing, self.faces

    @classmethod
    def of(cls, statements: Iterable[Statement | None], unclear: Text | None = None) -> TableConsent:
        photos, training, sharing, faces = statements
        return cls(photos, training, sharing, faces, unclear)


def consents(table: Table) -> dict[int, TableConsent]:
    """By row number, the decision that counts for that row's patient, whichever of their rows it is in."""
    _refuse_unread(table)
    by_patient: dict[object, list[TableConsent]] = defaultdict(list)
    refusals_by_name: dict[str, list[tuple[Row, TableConsent]]] = defaultdict(list)
    for row in table.rows:
        own = stated(row)
        by_patient[_patient(row)].append(own)
        refused = [None if it is None or it.given else it for it in own.statements]
        if row["name"] and any(refused):
            refusals_by_name[_folded(row["name"])].append((row, TableConsent.of(refused)))

    @cache
    def of_patient(patient: str | int, name: str) -> TableConsent:
        # Unless both have record numbers, a namesake's refusal may be this patient's.
        namesakes = [it for row, it in refusals_by_name[name] if isinstance(patient, int) or not row["id"]]
        return _combine([*by_patient[patient], *namesakes], date.today())

    return {row.number: of_patient(_patient(row), _folded(row["name"])) for row in table.rows}


def stated(row: Row) -> TableConsent:
    """What one row says by itself. To refuse one purpose, or to withdraw, is to refuse those after it."""
    answers: dict[str, bool | None] = {}
    unclear = None
    for column in CONSENTS:
        try:
            answers[column] = row.yes_no(column)
        except UserError as error:
            unclear = row.numbered(error.message)
    for heading, cell in row.cells.items():
        if heading not in row.headings and _REFUSAL.search(cell.lower()):
            remark = text(
                "“{heading}” says “{typed}”. Record a refusal under "
                "同意拍照, 同意用于训练 or 撤回同意, and remove the remark.",
                heading=heading[:60],
                typed=cell[:60],
            )
            unclear = unclear or row.numbered(remark)
    said = [False if answers.get("withdrawn") else answers.get("consent")]
    for column in PURPOSE_COLUMNS[1:]:
        said.append(False if said[-1] is False else answers.get(column))
    if row.flaw and any(given is not None for given in said):
        unclear = unclear or row.numbered(row.flaw)

    def statement(given: bool | None) -> Statement | None:
        return None if given is None or (given and unclear) else Statement(given, _day(row), row.number)

    return TableConsent.of(map(statement, said), unclear)


def latest(statements: Iterable[Statement], today: date) -> Statement | None:
    """A refusal stands unless both are dated, and consent was given on a later day that has come."""

    def weight(statement: Statement) -> tuple[date, bool]:
        if not statement.given:
            return statement.day or date.max, True
        return statement.day if statement.day and statement.day <= today else date.min, False

    return max(statements, key=weight, default=None)


def _combine(rows: list[TableConsent], today: date) -> TableConsent:
    unclear = next((it.unclear for it in rows if it.unclear), None)

    def in_force(statements: Iterable[Statement | None]) -> Statement | None:
        return latest((it for it in statements if it and not (it.given and unclear)), today)

    return TableConsent.of(map(in_force, zip(*(it.statements for it in rows), strict=True)), unclear)


def _day(row: Row) -> date | None:
    try:
        return row.day("consent_date") or row.day("date")
    except UserError:
        return None


def _patient(row: Row) -> str | int:
    """The record number, or else the number of the row."""
    return _folded(row["id"]) or row.number


def _folded(typed: str) -> str:
    return plain(typed).replace(" ", "")


def _refuse_unread(table: Table) -> None:
    for column in table.readings:
        typed = _TO_TREATMENT.sub("", plain(column.written))
        seems = column.name is None and _SEEMS_CONSENT.search(typed) and not _ABOUT_FORM.search(typed)
        if seems and any(row.filled(column.written) for row in table.rows):
            raise UserError(
                text(
                    "The column “{heading}” seems to be about consent, but is not understood. Head it "
                    "consent, training_consent, sharing_consent, face_consent or withdrawn "
                    "(同意拍照, 同意用于训练, 同意对外提供, 同意对外提供面部照片, 撤回同意), or delete it.",
                    heading=column.written[:60],
                )
            )
