"""Registering a patient, and correcting who they are."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from app.records.entities import Consent, Identity, Patient
from app.records.records import Records
from app.tables.days import parse_day
from app.ui.dialogs import Dialog
from app.ui.records.consent import ConsentFields
from app.ui.records.finder import people_listing, person_cells
from app.ui.records.forms import form, line
from app.ui.widgets import ENTER, Banner, ChoiceButtons, button, column, label, panel, row, sentence_case
from models.intake import FIELDS, parse_answer
from resources.language import Language, UserError, text


class IdentityFields(QWidget):
    edited = Signal()

    def __init__(self, say: Language, given: Identity) -> None:
        super().__init__()
        self._given = given
        age = given.age_on(date.today())
        self._born_shown = "" if age is None else str(given.born if given.born_exact else age)
        self.name = line(given.name)
        self.sex = ChoiceButtons(
            {it.value: sentence_case(say(it.label)) for it in FIELDS["sex"].choices}, given.sex
        )
        self.born = line(self._born_shown, say("45, or 1981-03-05"))
        self.number = line(given.record_number, say("Scan it, or leave it to the station"))
        self.phone = line(given.phone, say("Optional"))
        titles = say("Name"), say("Sex"), say("Age or date of birth"), say("Record number"), say("Phone")
        fields = self.name, self.sex, self.born, self.number, self.phone
        self.setLayout(column(form(*zip(titles, fields, strict=True)), None))
        self.setFocusProxy(self.name)
        self.sex.chosen.connect(self.edited)
        for each in (self.name, self.born, self.phone):
            each.textChanged.connect(self.edited)

    def value(self) -> Identity:
        identity = replace(
            self._given,
            name=self.name.text(),
            record_number=self.number.text(),
            sex=self.sex.value(),
            phone=self.phone.text(),
        )
        typed = self.born.text().strip()
        if typed == self._born_shown:  # an age typed long ago must not be counted again from today
            return identity
        if sum(map(str.isdigit, typed)) > len("120."):
            return replace(identity, born=parse_day(typed, serial=False), born_exact=True)
        years = parse_answer("age", typed)
        return replace(identity, born=None) if years is None else identity.aged(float(years), date.today())


class Registration(Dialog):
    """It answers with the new patient, or with the known one whom the nurse recognised."""

    def __init__(
        self, parent: QWidget, records: Records, say: Language, typed: str, then: Callable[[Patient], object]
    ) -> None:
        self._records = records
        scanned = any(map(str.isdigit, typed))
        self.identity = IdentityFields(say, Identity("", typed) if scanned else Identity(typed))
        self.consent = ConsentFields(say, Consent())
        self.duplicates = people_listing(say)
        self.duplicates.setFixedHeight(124)
        self.known = button(say("It is this patient"), lambda: self.succeed(self.duplicates.current()))
        warning = Banner(self.known)
        warning.tell(say("Someone like this is already registered."), "warning")
        self._warning = panel(column(warning, self.duplicates))
        self._warning.hide()
        self.identity.setFixedWidth(440)
        self.consent.setFixedWidth(420)
        consent = column(label(say("Consent"), "strong"), (self.consent, 1))
        parts = row(self.identity, consent, gap=28), self._warning
        action = say("Register and start the visit")
        super().__init__(
            parent, say, say("New patient"), *parts, action=action, gather=self._registering, then=then
        )
        self.duplicates.chosen.connect(self.succeed)
        self.duplicates.pointed.connect(lambda patient: self.known.setEnabled(patient is not None))
        self.identity.edited.connect(self._look_for_duplicates)
        (self.identity.sex if typed and not scanned else self.identity).setFocus()
        self._look_for_duplicates()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.identity.number.hasFocus():
            self.focusNextChild()  # a scanner ends with Enter, and the form is not finished
        else:
            super().keyPressEvent(event)

    def _look_for_duplicates(self) -> None:
        with suppress(UserError):  # a date that is half typed
            look = partial(self._records.patients.likely_duplicates, self.identity.value())
            self.background.run(look, self._warn, key="duplicates")

    def _warn(self, people: list[Patient]) -> None:
        warned = bool(self.duplicates.things)
        self.duplicates.fill(people, partial(person_cells, self._say))
        self._warning.setVisible(bool(people))
        say = self._say
        self.action.setText(
            say("Register as a different person") if people else say("Register and start the visit")
        )
        if warned and not people:
            self.adjustSize()

    def _registering(self) -> Callable[[], Patient | list[Patient]]:
        identity, consent, warned = self.identity.value(), self.consent.value(), self.duplicates.things
        if identity.name.strip() and identity.born is None:
            raise UserError(text("Give the age: a child under 14 needs a guardian's consent."))

        def register() -> Patient | list[Patient]:
            alike = self._records.patients.likely_duplicates(identity)
            if any(patient not in warned for patient in alike):  # a quick typist outran the warning
                return alike
            return self._records.patients.register(identity, consent if consent.photos else None)

        return register

    def succeed(self, answer: object) -> None:
        if isinstance(answer, list):
            self.action.setEnabled(True)
            self._warn(answer)
        else:
            super().succeed(answer)


def ask_correction(
    parent: QWidget, records: Records, say: Language, patient: Patient, then: Callable[[Patient], object]
) -> None:
    title, fields = say("Correct the details"), IdentityFields(say, patient.identity)
    note = label(
        say("A change to anything but the phone supersedes this patient's signed reports."), "muted", True
    )

    def gather() -> Callable[[], Patient]:
        return partial(records.refiling.correct, patient.id, fields.value())

    Dialog(parent, say, title, fields, note, action=say("Save"), gather=gather, then=then).open()
