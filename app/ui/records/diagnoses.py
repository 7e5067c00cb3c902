"""Entering what a reference test showed, so that the clinic's models can learn from the visit."""

from collections.abc import Callable
from datetime import date

from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from app.records.entities import Diagnosis, Visit
from app.records.records import Records
from app.records.visits.cohort import NEAR_DAYS, outcomes
from app.tables.days import parse_day
from app.ui.dialogs import Dialog
from app.ui.records.forms import line
from app.ui.widgets import combo, label, sentence_case
from models.risk.result import CONDITIONS, class_name
from resources.language import Language


class DiagnosesDialog(Dialog):
    def __init__(
        self, parent: QWidget, records: Records, say: Language, visit: Visit, then: Callable[[Visit], object]
    ) -> None:
        self._records, self._visit = records, visit
        self.rows: dict[str, tuple[QComboBox, QLineEdit, QLineEdit]] = {}
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, title in enumerate((say("Result"), say("Kind of test"), say("Date of the test")), 1):
            grid.addWidget(label(title, "muted"), 0, place)
        for number, (condition, name) in enumerate(CONDITIONS.items(), 1):
            self.rows[condition] = _row(say, condition, visit.diagnoses.get(condition))
            for place, widget in enumerate((label(say(name)), *self.rows[condition])):
                widget.setAccessibleName(say(name))
                grid.addWidget(widget, number, place)
        grid.setColumnMinimumWidth(2, 240)
        about = say(
            "For the visit of {day}. Only a test within {days} days of it is learned from, and only with the "
            "patient's consent to training. “Not known” is never read as “no”.",
            day=f"{visit.opened_at:%Y-%m-%d}",
            days=NEAR_DAYS,
        )
        who = label(say(visit.patient.identity.summary(date.today())), "strong")
        title, parts = say("Reference diagnoses"), (who, label(about, "muted", True), grid)
        super().__init__(parent, say, title, *parts, action=say("Save"), gather=self._saving, then=then)

    def _saving(self) -> Callable[[], Visit]:
        entered = {
            condition: Diagnosis(value.currentData(), source.text(), parse_day(day.text(), serial=False))
            if value.currentData()
            else None
            for condition, (value, source, day) in self.rows.items()
        }
        changed = {name: it for name, it in entered.items() if it != self._visit.diagnoses.get(name)}
        return lambda: self._records.cohort.set_diagnoses(self._visit.id, changed)


def _row(say: Language, condition: str, known: Diagnosis | None) -> tuple[QComboBox, QLineEdit, QLineEdit]:
    names = {outcome: sentence_case(say(class_name(outcome))) for outcome in outcomes(condition)}
    value = combo({"": say("Not known"), **names})
    value.setCurrentIndex(value.findData(known.value if known else ""))
    source = line(known.source if known else "", say("Such as ultrasound"))
    return value, source, line(str(known.day) if known else "", say("Year-month-day"))
