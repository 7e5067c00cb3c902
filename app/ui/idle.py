"""Noticing that nobody is at the station."""

import time

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QWindow

_ACTIVITY = (
    QEvent.Type.KeyPress,
    QEvent.Type.KeyRelease,  # while Chinese is typed, the input method keeps every press to itself
    QEvent.Type.MouseButtonPress,
    QEvent.Type.Wheel,
    QEvent.Type.TouchBegin,
)


class IdleWatch(QObject):
    """It watches the windows and not the application, whose every event would then wait for Python."""

    idle = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.limit_s = float("inf")
        self.least_s = 0.0  # while the screen shows nothing that a longer wait would put at risk
        self._last = time.time()  # not monotonic, which stands still while the computer sleeps
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self.watch)

    def watch(self, window: QWindow | None) -> None:
        if window is not None:
            window.installEventFilter(self)

    def touch(self) -> None:
        self._last = time.time()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _ACTIVITY:
            self.touch()
        return False

    def _look(self) -> None:
        if abs(time.time() - self._last) > max(self.limit_s, self.least_s):
            self.touch()
            self.idle.emit()
