import os
import subprocess
import sys

FAULTY_STEP = """
from unittest.mock import Mock
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from app.ui.visit.step import Step

class Faulty(Step):
    def refresh(self):
        max([])

application = QApplication([])
step = Faulty(Mock(), Mock())
QTimer.singleShot(0, lambda: step.show())
QTimer.singleShot(0, application.quit)
application.exec()
"""


def test_an_error_while_a_step_is_shown_is_reported_and_the_station_lives(pytestconfig):
    ran = subprocess.run(
        [sys.executable, "-c", FAULTY_STEP],
        cwd=pytestconfig.rootpath,
        env={**os.environ, "QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0
    assert "ValueError" in ran.stderr
