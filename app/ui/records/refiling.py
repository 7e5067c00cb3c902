"""The dialogs that merge, move and erase."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.records.entities import Patient, Visit, VisitSummary
from app.records.records import Records
from app.station.station import CurrentLogin
from app.ui.dialogs import Dialog
from app.ui.records.finder import Finder
from app.ui.records.forms import form, line
from app.ui.widgets import Banner, label
from resources.language import Language, UserError, text


class OtherPatientDialog(Dialog):
    """Choose a second patient. `act` is given their id, off the window's thread."""

    def __init__(
        self,
        parent: QWidget,
        login: CurrentLogin,
        say: Language,
        words: tuple[str, str, str],  # title, explanation, action
        act: Callable[[str], Any],
        then: Callable[[Any], object],
    ) -> None:
        self._act = act
        self.finder = Finder(parent, login, say)
        self.finder.matches.setMinimumSize(520, 220)
        parts = label(words[1], wrap=True), self.finder.line, self.finder.matches
        super().__init__(
            parent, say, words[0], *parts, action=words[2], gather=self._chosen, then=then, role="danger"
        )
        self.finder.setParent(self)
        self.finder.failed.connect(self.complain)
        self.finder.chosen.connect(self.finder.point_at)
        self.finder.line.setFocus()

    def _chosen(self) -> Callable[[], Any]:
        if (other := self.finder.matches.current()) is None:
            raise UserError(text("Choose a patient from the list."))
        return partial(self._act, other.id)


def ask_merge(
    parent: QWidget, login: CurrentLogin, say: Language, kept: Patient, then: Callable[[Patient], object]
) -> None:
    explanation = say(
        "Choose the duplicate. Its visits move to {patient}, and its signed reports must be signed again.",
        patient=kept.identity.summary(date.today()),
    )
    words = say("Merge a duplicate"), explanation, say("Merge")
    dialog = OtherPatientDialog(
        parent, login, say, words, partial(login.records.refiling.merge, kept.id), then
    )
    dialog.finder.left_out = kept.id
    dialog.finder.suggest = lambda records: records.patients.likely_duplicates(kept.identity)
    dialog.finder.refresh()
    dialog.open()


def ask_move(
    parent: QWidget, login: CurrentLogin, say: Language, visit: VisitSummary, then: Callable[[Visit], object]
) -> None:
    explanation = say(
        "Choose whose visit this really is. Its results are computed again, and it must be signed again."
    )
    title = say("Move the visit of {time}", time=f"{visit.opened_at:%Y-%m-%d %H:%M}")
    move = partial(login.records.refiling.move_visit, visit.id)
    dialog = OtherPatientDialog(parent, login, say, (title, explanation, say("Move")), move, then)
    dialog.finder.left_out = visit.patient.id
    dialog.open()


def ask_erasure(
    parent: QWidget, records: Records, say: Language, patient: Patient, then: Callable[[None], object]
) -> None:
    number, warning = line(hint=say("Type it to confirm")), Banner()
    warning.tell(
        say(
            "Every visit, photo and report goes for good, from the backups too. While the law requires the "
            "record to be kept (15 years for outpatients in China), freeze it instead."
        )
    )

    def gather() -> Callable[[], None]:
        if number.text().strip().casefold() != patient.identity.record_number.casefold():
            raise UserError(text("That is not this patient's record number."))
        return partial(records.refiling.erase, patient.id)

    who = label(say(patient.identity.summary(date.today())), "strong", wrap=True)
    parts = who, warning, form((say("Record number"), number))
    title = say("Erase the patient")
    Dialog(parent, say, title, *parts, action=say("Erase"), gather=gather, then=then, role="danger").open()
