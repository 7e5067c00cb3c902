"""Dates as people write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from itertools import permutations

from resources.language import UserError, text

_TIME = r"(?:[ T]?\s*\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(
    rf"(\d{{4}})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)\s*[日号]?{_TIME}|(\d{{4}})(\d\d)(\d\d)"
)
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_MONTH_NAMED = tuple(
    re.compile(rf"{one}[-., ]+{other}[-., ]+(?P<year>\d{{4}}){_TIME}", re.IGNORECASE)
    for one, other in permutations((r"(?P<day>\d\d?)", _MONTH))
)
_SPREADSHEET_EPOCH = date(1899, 12, 30)  # a date that lost its format shows as days since then


def parse_day(typed: str, serial: bool = True) -> date:
    """2026-03-05, 2026/3/5, 2026年3月5日, 20260305 or 5 Mar 2026. `serial`: or a count of days."""
    plain = unicodedata.normalize("NFKC", typed[:50]).strip()
    with suppress(ValueError):
        if parts := _YEAR_FIRST.fullmatch(plain):
            return date(*(int(part) for part in parts.groups() if part))
        for pattern in _MONTH_NAMED:
            if parts := pattern.fullmatch(plain):
                return date(int(parts["year"]), _MONTHS.index(parts["month"].lower()) + 1, int(parts["day"]))
        if serial and re.fullmatch(r"\d{5}(\.\d+)?", plain):
            return _SPREADSHEET_EPOCH + timedelta(days=int(float(plain)))
        if parts := _YEAR_LAST.fullmatch(plain):
            first, second, year = map(int, parts.groups())
            if first == second or max(first, second) > 12:  # otherwise day and month cannot be told apart
                return date(year, min(first, second), max(first, second))
    raise UserError(text("“{typed}” is not a clear date. Write it as 2026-03-05.", typed=typed[:30]))
