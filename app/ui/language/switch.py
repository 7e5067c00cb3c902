"""When the pages may be built again, and the button that asks for it."""

from collections.abc import Callable

from PySide6.QtCore import QLibraryInfo, QLocale, QObject, Qt, QTimer, QTranslator
from PySide6.QtWidgets import QApplication, QDialog, QPushButton, QWidget

from app.ui.background import is_at_work
from app.ui.widgets import button, named, tooltip
from resources.language import Language, Text, text

_LOOK_MS = 10
_MOST_LOOKS = 500  # five seconds: an analysis or a self-check ends in that time


def other_language(say: Language) -> Language:
    return Language("en" if say.code == "zh" else "zh")


def language_button(say: Language, clicked: Callable[[], object]) -> QPushButton:
    """It is worded in the language that it leads to, for someone who cannot read the present one."""
    other = other_language(say)
    made = named(button("中文" if other.code == "zh" else "English", clicked, "quiet"), say("Language"))
    made.setToolTip(tooltip(other(text("Switch the window's language"))))
    return made


def translate_qt(application: QApplication, say: Language) -> None:
    """Qt's own file and print dialogs, and the menus of its text boxes."""
    for installed in application.findChildren(QTranslator):
        application.removeTranslator(installed)
        installed.deleteLater()
    if say.code == "zh":
        translator = QTranslator(application)
        translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        application.installTranslator(translator)
    # A desktop's own dialogs speak the desktop's language, whatever the window's.
    foreign = say.code == "zh" and not "".join(QLocale.system().uiLanguages()).startswith("zh")
    application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs, foreign)


class LanguageSwitch(QObject):
    """Waits for a moment at which no answer is on its way to a page, since the page is about to go.

    A widget whose work would be cut short has an `obstacle_to_switching`, which returns the reason or None.
    """

    def __init__(
        self, window: QWidget, switch: Callable[[], object], refuse: Callable[[Text], object]
    ) -> None:
        super().__init__(window)
        self._window, self._switch, self._refuse = window, switch, refuse
        self._looks = 0
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._look)

    def request(self) -> None:
        if not self._timer.isActive():
            self._looks = 0
            self._timer.start()

    def cancel(self) -> None:
        self._timer.stop()

    def _look(self) -> None:
        self._looks += 1
        at_work = is_at_work(self._window)
        if at_work and 1 < self._looks < _MOST_LOOKS:
            return
        obstacle = self._obstacle()
        if at_work and self._looks >= _MOST_LOOKS:
            obstacle = obstacle or text("The station is still at work. Try again in a moment.")
        if obstacle:
            self._timer.stop()
            self._refuse(text("The language was not switched. {cause}", cause=obstacle))
        elif not at_work:
            self._timer.stop()
            self._switch()

    def _obstacle(self) -> Text | None:
        for widget in self._window.findChildren(QWidget):
            if isinstance(widget, QDialog) and widget.isVisible():
                return text("Close the dialog first.")
            if hasattr(widget, "obstacle_to_switching") and (obstacle := widget.obstacle_to_switching()):
                return obstacle
        return None
