"""Giving one of the five answers, by a button or by its key."""

import sys
import unicodedata
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QStyle, QStyleOptionButton, QWidget

from app.ui import theme
from app.ui.widgets import column, row
from models.constitution.types import ANSWER_NAMES

BACK_KEYS = (Qt.Key.Key_Backspace, Qt.Key.Key_Up, Qt.Key.Key_Left)
_PAD_WITHOUT_NUM_LOCK = (
    Qt.Key.Key_End,
    Qt.Key.Key_Down,
    Qt.Key.Key_PageDown,
    Qt.Key.Key_Left,
    Qt.Key.Key_Clear,
)
_COMMANDS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


def answer_of(event: QKeyEvent) -> int | None:
    """Also a full-width digit, and the number pad's keys with Num Lock off."""
    if event.modifiers() & _COMMANDS:
        return None
    on_pad = event.modifiers() & Qt.KeyboardModifier.KeypadModifier and sys.platform != "darwin"
    if on_pad and event.key() in _PAD_WITHOUT_NUM_LOCK:
        return _PAD_WITHOUT_NUM_LOCK.index(Qt.Key(event.key())) + 1
    digit = unicodedata.digit(event.text(), 0) if len(event.text()) == 1 else event.key() - Qt.Key.Key_0
    return digit if digit in ANSWER_NAMES else None


class AnswerButtons(QWidget):
    chosen = Signal(int)

    def __init__(self, large: bool = False) -> None:
        """`large` is for the patient."""
        super().__init__()
        self.buttons = {value: _AnswerButton(value, large) for value in ANSWER_NAMES}
        for value, each in self.buttons.items():
            each.clicked.connect(lambda _, value=value: self.chosen.emit(value))
        self.setLayout((column if large else row)(*self.buttons.values(), gap=10 if large else 6))

    def offer(self, answers: Sequence[str], given: int | None) -> None:
        for (value, each), words in zip(self.buttons.items(), answers, strict=True):
            each.setText(words)
            each.setChecked(value == given)


class _AnswerButton(QPushButton):
    """Its words wrap, as a clinic's own may be long. It never takes the keys from the questionnaire."""

    def __init__(self, value: int, large: bool) -> None:
        super().__init__()
        self._value, self._large = value, large
        self.setProperty("role", "patient" if large else "answer")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A patient's double click, or a trembling finger, must not answer the next question too."""
        if not self._large:
            super().mouseDoubleClickEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        option.text = ""  # type: ignore[attr-defined]
        if self._large:  # the pointer stays where it last answered, which must not look like a choice
            option.state &= ~QStyle.StateFlag.State_MouseOver  # type: ignore[attr-defined]
        ink = theme.CARD if self.isChecked() else theme.INK if self.isEnabled() else theme.MUTED
        across = Qt.AlignmentFlag.AlignLeft if self._large else Qt.AlignmentFlag.AlignHCenter
        flags, font = across | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, self.font()
        area = self.rect().adjusted(*((28, 2, -12, -2) if self._large else (4, 2, -4, -2)))
        words = f"{self._value}{'     ' if self._large else '  '}{self.text()}"
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)
            painter.setPen(QColor(ink))
            while font.pixelSize() > 9 and painter.boundingRect(area, flags, words).height() > area.height():
                font.setPixelSize(font.pixelSize() - 1)
                painter.setFont(font)
            painter.drawText(area, flags, words)
