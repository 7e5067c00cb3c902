"""Ignored columns that may hold what must not be missed: a pressure, chest pain or a pregnancy."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.tables.columns import PRESSURES, ColumnReading, answer_in, label_of, plain
from app.tables.grid import TableError
from app.tables.row import Row
from models.intake import Intake, split_pressure, typed_pressure
from models.triage import emergency
from resources.language import text

_SIGNS = {
    "diastolic": "舒[张張]|低[压壓]|(?<![a-z])(?:db?p|dia|diabp|diastolic|szy|ap_lo|bpxo?di)(?![a-z])",
    "systolic": "(?<![高低])血[压壓]|收[缩縮]|高[压壓]|mmhg|pressure"
    "|(?<![a-z])(?:s?bp|sp|nibp|sys|sysbp|systolic|ssy|ap_hi|bpxo?sy)(?![a-z])",
    "chest_pain": "胸.{0,3}痛|心绞痛|心前区|chest|angina",
    "pregnant": "孕|妊娠|pregnan|gestation",
}
_NOT_THIS_VISIT = re.compile("家族|父|母|配偶|亲属|史|既往|孕前|目标|family|father|mother|history|target")
_ANOTHER_MEASURE = re.compile(
    "眼压|(?<!动)脉压|平均动脉压|分压|静脉压|肺动脉|踝|[左右]室|内径|杂音|[张缩]功能|身高/体重|孕酮|孕激素|孕/?产(?!妇)|胸痛中心"
    "|intraocular|pulse.?pressure|pulmonary|ankle|murmur|height/weight"
)
_SURELY_PRESSURE = re.compile("(?:收缩压|舒张压)(?!.*(?:差|日期|时间|分级))")
_NOT_THE_INPUT = re.compile(  # but a fact about it
    "日期|时间|年限|年数|次数|孕次|避孕|不孕|备孕|药|分级|等级|差|计|糖尿病|高血压"
    "|date|time|years|count|medic|drug|grade|pulse|x.?ray"
)
_HINTS_PREGNANCY = re.compile("预产期|尿.?hcg|due.?date")
_PREGNANT_CELL = re.compile(r"孕产?妇|妊娠期?|怀孕|已孕|pregnant|(?:怀?孕|妊娠) ?[0-9+]+ ?周.*")
_PRESSURE_NAMES = ("血压", "收缩压", "舒张压")  # as cells, in a table with a row for each measurement


def refuse_unread(columns: Iterable[tuple[ColumnReading, list[str]]], rows: Sequence[Row]) -> None:
    """Each ignored column comes with its cells. It stays ignored unless it might change a row's triage."""
    for column, cells in columns:
        heading = plain(column.written)
        if _NOT_THIS_VISIT.search(heading) or _ANOTHER_MEASURE.search(heading):
            continue
        distinct = set(cells)
        resembled = _resembles(heading, distinct)
        hints = {cell: hint for cell in distinct if (hint := _hint(heading, cell))}
        for row, cell in zip(rows, cells, strict=True) if resembled or hints else ():
            if cell in hints and _hides_emergency(hints[cell], row):
                field = hints[cell]
            else:
                field = resembled if cell and resembled and _matters(resembled, cell, row) else ""
            if field:
                raise TableError(
                    text(
                        "{name}: the column “{heading}” is not understood, "
                        "and row {number} has “{cell}” in it. "
                        "If that is the patient's own at this visit, "
                        "move it to a column headed “{usual}”; "
                        "if not, delete the column.",
                        heading=column.written[:60],
                        number=row.number,
                        cell=cell[:30],
                        usual=label_of("blood_pressure" if split_pressure(cell) else field),
                    )
                )


def _resembles(heading: str, cells: set[str]) -> str:
    if any(_is_reading(cell) for cell in cells if "/" in cell or "／" in cell):
        return "systolic"
    if _NOT_THE_INPUT.search(heading) and not _SURELY_PRESSURE.search(heading):
        return ""
    return next((field for field, sign in _SIGNS.items() if re.search(sign, heading)), "")


def _hint(heading: str, cell: str) -> str:
    """The input that a cell speaks of, under a heading such as 特殊人群 or 项目."""
    if _PREGNANT_CELL.fullmatch(cell) or (
        _HINTS_PREGNANCY.search(heading) and answer_in("", cell) not in ("", "no")
    ):
        return "pregnant"
    return "blood_pressure" if cell in _PRESSURE_NAMES else ""


def _hides_emergency(hint: str, row: Row) -> bool:
    if hint == "blood_pressure":
        return not row.headings.keys() & PRESSURES
    intake = row.readable_intake()
    return (
        intake.pregnant is None and not emergency(intake) and bool(emergency(replace(intake, pregnant=True)))
    )


def _is_reading(cell: str) -> bool:
    both = re.fullmatch(r"([0-9]{2,3}) ?/ ?([0-9]{2,3}) ?(mmhg)?", plain(cell))
    return both is not None and 40 <= int(both[2]) <= int(both[1]) - 20


def _matters(field: str, cell: str, row: Row) -> bool:
    if field == "pregnant":
        return answer_in(field, cell) not in ("", "no") and not answer_in(field, row[field])
    if field == "chest_pain":
        answer, own = answer_in(field, cell), answer_in(field, row[field])
        return answer not in ("", "none") and cell != "0" and (not own or answer == "unstable" != own)
    high, low = typed_pressure({field: cell})
    if not (high or low):
        return False
    if not any(name in row.headings for name in (field, "blood_pressure")):
        return True
    intake = row.readable_intake()
    other = Intake(intake.age_years, pregnant=intake.pregnant, systolic_mmhg=high, diastolic_mmhg=low)
    return emergency(other) is not None and emergency(intake) is None
