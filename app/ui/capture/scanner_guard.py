"""A barcode scanner types a number and then Enter. That Enter must not confirm whoever is on the screen."""

import math
import time

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from app.ui.widgets import ENTER

AFTER_TYPING_S = 1.0  # a scanner's Enter follows within milliseconds


class ScannerGuard(QObject):
    def __init__(self, parent: QWidget, *buttons: QWidget) -> None:
        super().__init__(parent)
        self._typed_s = -math.inf
        for button in buttons:
            button.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in ENTER:
                return time.monotonic() - self._typed_s < AFTER_TYPING_S
            if event.text().isalnum():
                self._typed_s = time.monotonic()
        return False
