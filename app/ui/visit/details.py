"""The first step: the form."""

from dataclasses import replace

from app.ui.visit.current import CurrentVisit
from app.ui.visit.form import PatientForm
from app.ui.visit.step import Step
from app.ui.widgets import column
from resources.language import Language


class DetailsStep(Step):
    def __init__(self, current: CurrentVisit, say: Language) -> None:
        super().__init__(current, say)
        self.form = PatientForm(say)
        self.form.edited.connect(self._edited)
        self.form.submitted.connect(self.proceed)
        self.setLayout(column(self.form))

    def reset(self) -> None:
        self.form.show_patient(self.current.intake)

    def refresh(self) -> None:
        if replace(self.current.intake, description=None) != self.form.read()[0]:
            self.form.show_patient(self.current.intake)
        self.form.set_editable(self.current.may_edit())

    def enter(self) -> None:
        self.form.focus_first_gap()

    def may_leave(self) -> bool:
        return self.form.check()

    def proceed(self) -> None:
        self.go_to.emit(self.current.next_step)

    def _edited(self) -> None:
        self.current.edit_intake(replace(self.form.read()[0], description=self.current.intake.description))
