"""Columns that the station has no use for, but without which the gate could be fooled."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from app.tables.columns import key, plain
from app.tables.days import parse_day
from app.tables.reader import Table
from app.tables.row import Row
from resources.language import UserError

_OF_PHOTOS = "采集|拍摄|拍照|摄片|photo|capture|acquisition"
_OF_VISITS = (
    "就诊|检查|体检|门诊|初诊|访视|调查|入组|入院|visit|exam|examination|survey|enroll?ment|admission"
)
_WHOSE = f"(?:{_OF_PHOTOS}|{_OF_VISITS}|舌象|舌诊|图像|照片|所在|所属|来源|研究|study|source)*"
_NAMED = "(?:名称?|编?号|编码|代码|型号|序列号|name|id|code|no|number|model|serial)*"
_PLACE = (
    "分?院区?|医院|分?中心|(?:医疗)?机构|地点|站点|site|cent(?:er|re)|hospital|clinic|campus|branch|location"
)
_HEADINGS = {
    "site": re.compile(f"{_WHOSE}(?:{_PLACE}){_NAMED}"),
    "camera": re.compile(f"{_WHOSE}(?:照?相机|仪器?|设备|camera|device|instrument){_NAMED}"),
    "calibration": re.compile(f"{_WHOSE}(?:(?:校准|校色|标定)(?:批次)?|批次|calibration|batch){_NAMED}"),
}
# The day of the photos comes before that of the visit.
_DAYS = [
    re.compile(f"{_WHOSE}(?:{event})(?:日期|时间|date|time)+|dateof(?:{event})")
    for event in (_OF_PHOTOS, _OF_VISITS)
]
_BMI = re.compile("(?:bmi值?|体重指数|体质量?指数|身体质量指数|bodymassindex)+(?:kgm2)?")
_REMARK = re.compile(r"\([^()]*\)")  # a unit, a legend or a format
_BMI_RANGE = 10, 80


def with_setting_columns(table: Table, kinds: Iterable[str] = _HEADINGS) -> Table:
    """Reads 院区 as a site, and so on. Several columns of one kind, as 医院 and 院区, are read together."""
    found = {name: _ignored(table, _HEADINGS[name]) for name in kinds}
    if not any(row.filled("date") for row in table.rows):
        dated = (it for pattern in _DAYS for it in _ignored(table, pattern) if _has_days(table, it))
        found["date"] = [it] if (it := next(dated, None)) else []
    names = {heading: name for name, headings in found.items() for heading in headings}

    def joined(row: Row) -> Row:
        cells = {
            name: " / ".join(row[it] for it in (name, *headings) if row.filled(it))
            for name, headings in found.items()
            if headings
        }
        return replace(row, cells=row.cells | cells)

    readings = (it if it.name else replace(it, name=names.get(it.written)) for it in table.readings)
    return replace(table, readings=tuple(readings), rows=tuple(map(joined, table.rows)))


def bmi_column(table: Table) -> str | None:
    """Many a study's table has it in place of the height and weight."""
    return next((it for it in _ignored(table, _BMI) if any(stated_bmi(row, it) for row in table.rows)), None)


def stated_bmi(row: Row, heading: str) -> float | None:
    """None for anything else, such as what a formula gives where the height is missing."""
    number = re.match(r"[0-9]+(?:\.[0-9]+)?", row[heading].replace(",", "."))
    return float(number[0]) if number and _BMI_RANGE[0] <= float(number[0]) <= _BMI_RANGE[1] else None


def _ignored(table: Table, pattern: re.Pattern[str]) -> list[str]:
    unread = (it.written for it in table.readings if not it.name)
    return [it for it in unread if pattern.fullmatch(key(_REMARK.sub("", plain(it))))]


def _has_days(table: Table, heading: str) -> bool:
    """A column 采集时间 may hold only the time of day."""
    for row in table.rows:
        with suppress(UserError):
            return bool(parse_day(row[heading]))
    return False
