"""A nurse's two photos in the real window, with the practice camera: from the Photos step to the review."""

import time

from PySide6.QtWidgets import QApplication

from app.capture.flow import Stage
from app.ui.launch import open_window
from resources.language import Language
from tests.app.ui.driver import Driver, until
from tests.benchmarks.pulse import Pulse

ROUNDS = 5


def arm(seat, name):
    """Two keys: no to the questions, and yes to the name."""
    seat.open_new(name)
    seat.go_to("photos")
    page = seat.photos.capture
    until(lambda: page.state.stage is Stage.CONFIRM)
    seat.window.activateWindow()
    for button in (page.questions.all_no, page.controls.confirm):
        until(button.hasFocus)
        seat.press("Return")
    return page


def main():
    seat, warmed = Driver(open_window(QApplication([]), None, Language("en"))), []
    seat.window.warmed.connect(lambda: warmed.append(True))
    until(lambda: warmed)
    seat.ready()
    for number in range(ROUNDS):
        arm(seat, f"Patient {number}")
        pulse, start = Pulse("shooting"), time.monotonic()
        until(lambda: seat.visit.step == "review")
        pulse.report(f"Confirmed to both saved, {time.monotonic() - start:.1f} s")
    seat.close()


if __name__ == "__main__":
    main()
