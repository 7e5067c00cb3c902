"""Why a view is left out."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from app.ui.dialogs import Dialog
from app.ui.widgets import ChoiceButtons, named
from models.subject import View
from resources.language import Language, Text, text

_REASONS: dict[View, Text] = {
    "tongue": text("The patient cannot put the tongue out"),
    "face": text("The face is covered by a dressing"),
}
VEINS_SKIPPED = text("Left out by the nurse")  # they are optional, so no reason is asked


class SkipDialog(Dialog):
    def __init__(self, parent: QWidget, view: View, say: Language, then: Callable[[Text], object]) -> None:
        usual = (text("The patient declined"), _REASONS[view], text("The camera is out of order"))
        reasons = ChoiceButtons({reason: say(reason) for reason in usual}, upright=True)
        own = named(QLineEdit(maxLength=100, placeholderText=say("Another reason")), say("Another reason"))
        title = say("Why is the tongue skipped?") if view == "tongue" else say("Why is the face skipped?")
        super().__init__(parent, say, title, reasons, own, action=say("Skip"))
        self.reasons, self.own = reasons, own
        reasons.chosen.connect(own.clear)
        reasons.chosen.connect(self._enable)
        own.textEdited.connect(lambda: reasons.set_value(None))
        own.textEdited.connect(self._enable)
        self.accepted.connect(lambda: then(reasons.value() or text("{words}", words=own.text().strip())))
        self._enable()

    def _enable(self) -> None:
        self.action.setEnabled(bool(self.reasons.value() or self.own.text().strip()))
