"""`wangzhen screen --pdf`: the report, as a draft."""

import sys
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

from app.commands.own_output import SCREEN_CREATOR, is_screen_report
from app.report import Report
from app.report.patient.frame import unprintable
from app.report.visit import render_pdf
from app.screening.result import Examination, Screening
from models.subject import View
from resources.language import Language
from resources.outputs import check_output, write_output


class DraftReport:
    def __init__(self, path: Path, inputs: Iterable[Path | None], name: str, number: str) -> None:
        """A `path` that cannot be written is refused now, before any photo is read."""
        check_output(path, is_screen_report, inputs)
        self._path, self._name, self._number = path, name, number

    def write(self, screening: Screening, examinations: Mapping[View, Examination], say: Language) -> None:
        tongue, unusual = examinations.get("tongue"), None
        if tongue and tongue.subject and (place := tongue.unusual_place):
            unusual = tongue.subject.rgb, place[1]
        report = Report(
            screening,
            examinations,
            datetime.now(),
            name=self._name,
            record_number=self._number,
            unusual=unusual,
        )
        write_output(self._path, render_pdf(report, say, SCREEN_CREATOR), is_screen_report)
        if missing := unprintable(report, say):
            print(say("No installed font has {characters}.", characters=missing), file=sys.stderr)
