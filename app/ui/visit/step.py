"""What the steps of a visit have in common."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.ui.visit.current import CurrentVisit
from resources.language import Language


class Step(QWidget):
    """Shows the current visit. It is refreshed before it is seen, and at every change while it is."""

    go_to = Signal(str)  # another step, by its key

    def __init__(self, current: CurrentVisit, say: Language) -> None:
        super().__init__()
        self.current, self.say = current, say
        current.opened.connect(self.reset)
        current.changed.connect(self._refresh_if_shown)

    def reset(self) -> None:
        """Forget the last patient."""
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def enter(self) -> None:
        """Put the cursor where the work begins."""

    def may_leave(self) -> bool:
        return True

    def proceed(self) -> None:
        """The step's main action, which Ctrl+Enter also takes."""
        self.go_to.emit("review")

    def waiting(self) -> str:
        """What stands in the place of results that are not there."""
        return self.say("Analysing…") if self.current.analysing else self.say("No results.")

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()
