"""A nurse's two photos in the real window, with the practice camera: from the Photos step to the review."""

import time
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.records.entries import Consent, Identity
from app.shooting.flow import Stage
from app.ui.launch import open_window
from resources.language import Language

ROUNDS = 5


def main():
    window, warmed = open_window(QApplication([]), None, Language("en")), []
    window.warmed.connect(lambda: warmed.append(True))
    _wait(lambda: warmed and window.workspace.built)
    for number in range(ROUNDS):
        _time_a_visit(window, f"Patient {number}")
    window.close()


def _time_a_visit(window, name):
    arm(window, name)
    beats_s = _wait(lambda: window.workspace.visit.step == "review")
    stall_ms = 1e3 * max(later - earlier for earlier, later in pairwise(beats_s))
    print(f"confirmed to both saved: {beats_s[-1] - beats_s[0]:.1f} s; longest stall {stall_ms:.0f} ms")


def arm(window, name):
    """Two keys: no to the questions, and yes to the name."""
    workspace, records = window.workspace, window.records
    visit = records.visits.open(records.patients.register(Identity(name), Consent(photos=True)).id)
    workspace.open_visit(visit.id)
    _wait(lambda: workspace.current.visit and workspace.current.visit.id == visit.id)
    workspace.visit.go_to("photos")
    page = workspace.visit.photos.capture
    _wait(lambda: page.sight.stage is Stage.CONFIRM)
    window.activateWindow()
    for button in (page.questions.all_no, page.controls.confirm):
        _wait(button.hasFocus)
        QTest.keyClick(button, Qt.Key.Key_Return)
    return page


def _wait(condition, limit_s=180):
    """Returns the times at which the window was free."""
    loop, beats_s = QEventLoop(), [time.monotonic()]

    def beat():
        beats_s.append(time.monotonic())
        if condition() or beats_s[-1] - beats_s[0] > limit_s:
            timer.stop()
            loop.quit()

    timer = QTimer(interval=5, timeout=beat)
    timer.start()
    loop.exec()
    assert beats_s[-1] - beats_s[0] <= limit_s, "waited in vain"
    return beats_s


if __name__ == "__main__":
    main()
