"""Refitting the grades to the clinic's physicians, with the agreement before and after."""

import math
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from app.clinic.grades import adopt_grades, propose_grades
from app.records.visits.remeasured import outdated_visit_ids
from app.station.station import CurrentLogin
from app.ui import theme
from app.ui.background import Background
from app.ui.dialogs import confirm
from app.ui.page import RecordsPage
from app.ui.records.listing import Listing
from app.ui.widgets import Banner, button, column, label, row
from models.findings.assessor import Assessor
from models.findings.clinic_grades import ClinicGrades
from models.findings.face_population import MIN_FACES, Population
from models.findings.refit import MIN_PATIENTS, PhysicianAgreement, Refit, grades_of
from models.findings.vocabulary import ITEMS
from resources.language import Language, text


class GradesPanel(RecordsPage):
    changed = Signal()  # the assessor has other grades now

    def __init__(self, login: CurrentLogin, assessor: Assessor, say: Language) -> None:
        super().__init__(login, say)
        self._assessor = assessor
        self._proposed = ClinicGrades()
        self.counting = Background.with_banner(self, self.banner, say)  # so that no button waits for it
        self.in_use = label(role="strong", wrap=True)
        self.waiting = Banner()
        self.faces = label(role="strong", wrap=True)
        self.compare = button(say("Compare with signed visits"), self._compare)
        self.adopt = button(say("Use the better grades"), lambda: self._adopt(self._proposed), "primary")
        self.restore = button(say("Go back to the bundled grades"), self._ask_restore)

        columns = {
            say("Finding"): 220,
            say("Photos"): 170,
            say("Patients"): 90,
            say("Agreement before"): 160,
            say("Agreement after"): 160,
            say("Verdict"): 100,
        }
        unasked = say("Compare with signed visits to see how often the station and the physicians agree.")
        self.table = Listing(say("Agreement with the physicians"), columns, unasked)

        about = say(
            "Grades can be refitted to this instrument from the findings that physicians confirmed or "
            "changed, for patients who agreed to training. Agreement after is measured on patients left out "
            "of the fit."
        )
        about_faces = say(
            "The station collects them by itself from signed visits: one calibrated face without make-up for "
            "each patient who agreed to training. Today's faces count from tomorrow."
        )
        buttons = row(self.compare, self.adopt, None, self.restore)
        parts = (self.in_use, label(about, "muted", wrap=True), buttons, (self.table, 1))
        of_faces = (self.faces, label(about_faces, "muted", wrap=True))
        self.setLayout(column(self.banner, self.waiting, *parts, *of_faces, gap=12, margin=theme.GAP))
        self.background.busy_changed.connect(lambda: self._show_state())

    def showEvent(self, event: QShowEvent) -> None:
        self._show_state()
        self._count()

    def hideEvent(self, event: QHideEvent) -> None:
        self.background.drop("compare")

    def _show_state(self) -> None:
        say, grades, idle = self._say, self._assessor.grades, not self.background.busy
        items = [ITEMS[name].title for name in dict.fromkeys(own.name for own in grades.in_use)]
        words = text("The clinic's own grades are in use for: {items}", items=items)
        lines = [say(line) for line in (words if items else None, grades.why_set_aside) if line]
        self.in_use.setText(" ".join(lines) or say("The bundled grades are in use."))
        self.compare.setEnabled(idle)
        self.adopt.setEnabled(idle and bool(self._proposed.grades) and self._proposed != grades)
        self.restore.setEnabled(idle and bool(grades.grades))

    def _count(self) -> None:
        self.counting.run(partial(outdated_visit_ids, self.records.store), self._show_waiting, key="waiting")
        self.counting.run(self.records.visits.face_population, self._show_faces, key="faces")

    def _show_waiting(self, visit_ids: list[str]) -> None:
        words = self._say(
            "Visits still to be measured for this version: {count}. They do not count here yet, "
            "so refit the grades when none is left.",
            count=len(visit_ids),
        )
        self.waiting.tell(words if visit_ids else "", "info")

    def _show_faces(self, population: Population) -> None:
        count = len(population)
        if count >= MIN_FACES:
            words = text("Complexion and lips are judged against {count} of the clinic's faces.", count=count)
        else:
            words = text(
                "Complexion and lips are left open until the clinic has {needed} faces. It has {count}.",
                needed=MIN_FACES,
                count=count,
            )
        self.faces.setText(self._say(words))

    def _compare(self) -> None:
        self.banner.clear()
        self._count()
        self.background.run(partial(propose_grades, self.records), self._list, key="compare")

    def _list(self, refits: list[Refit]) -> None:
        self._proposed = grades_of(refits)
        self.table.fill(sorted(refits, key=lambda each: each.own is None), partial(_cells, self._say))
        if not refits and self.waiting.isHidden():
            self.banner.tell(
                self._say("No signed visit has findings that a physician confirmed or changed."), "info"
            )
        self._show_state()

    def _adopt(self, grades: ClinicGrades) -> None:
        def done(_: None) -> None:
            self.banner.tell(self._say("Done. Reports that are already signed stay as they are."), "good")
            self.changed.emit()

        self.background.run(partial(adopt_grades, self.records, self._assessor, grades), done)

    def _ask_restore(self) -> None:
        title = self._say("Go back to the bundled grades")
        words = self._say("The clinic's own grades are dropped. They can be refitted at any time.")
        confirm(self, self._say, title, words, title, lambda: self._adopt(ClinicGrades()))


def _cells(say: Language, refit: Refit) -> list[str]:
    if refit.after is None:
        verdict = text("Needs {count} patients for each of two values", count=MIN_PATIENTS)
    else:
        verdict = (
            text("Better when refitted") if refit.own else text("Not clearly better: the bundled grade stays")
        )
    photos = text("with calibration") if refit.calibrated else text("without calibration")
    return [
        say(ITEMS[refit.name].title),
        say(photos),
        str(refit.patients),
        _figure(refit.before),
        _figure(refit.after),
        say(verdict),
    ]


def _figure(agreement: PhysicianAgreement | None) -> str:
    if agreement is None:
        return "–"
    return f"{agreement.share:.0%}" + ("" if math.isnan(agreement.kappa) else f"   κ {agreement.kappa:z.2f}")
