"""The strip at the left, which leads to every page and says who is logged in."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from app.ui.language.switch import language_button
from app.ui.widgets import ElidedLabel, badge, button, column, icon, label, row
from resources.language import Language


class Rail(QFrame):
    def __init__(
        self, practice: bool, lock: Callable[[], object], switch_language: Callable[[], object], say: Language
    ) -> None:
        super().__init__()
        self.setObjectName("rail")
        self.setFixedWidth(84)
        self.buttons: dict[str, QToolButton] = {}
        self._pages = column(gap=0)  # all must fit in 690 px, in the tallest Chinese font too
        self.user = ElidedLabel("small")
        brand = label("望诊", "title")
        for each in (brand, self.user):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        brand.setFixedHeight(42)
        self.language = language_button(say, switch_language)
        self.help = button(
            say("Help"), role="quiet"
        )  # with no icon, or the rail would not fit a small screen
        self.help.setShortcut("Shift+F1")
        self.help.setToolTip("Shift+F1")
        for small in (self.help, self.language):
            small.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if practice:
            self.user.setParent(self)  # or it would outlive the rail
            self.user.hide()
            mark = row(None, badge(say("PRACTICE"), "warning"), None, gap=0)
            self.setLayout(column(brand, mark, self._pages, None, self.help, self.language, gap=4, margin=4))
        else:
            locking = _button("lock", say("Lock"), "Ctrl+L", lock)
            self.setLayout(
                column(
                    brand, self._pages, None, self.user, locking, self.help, self.language, gap=0, margin=4
                )
            )

    def add(self, key: str, words: str, clicked: Callable[[], object]) -> None:
        made = self.buttons[key] = _button(key, words, f"Ctrl+{len(self.buttons) + 1}", clicked)
        made.setCheckable(True)
        self._pages.addWidget(made)

    def mark(self, shown: str) -> None:
        for key, each in self.buttons.items():
            each.setChecked(key == shown)


def _button(picture: str, words: str, keys: str, clicked: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setText(words)
    made.setIcon(icon(picture))
    made.setIconSize(QSize(20, 20))
    made.setToolTip(keys)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setShortcut(keys)
    made.clicked.connect(lambda: clicked())
    return made
