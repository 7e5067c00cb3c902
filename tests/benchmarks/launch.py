"""Launch to a usable window, beside a bare PySide6 window that imports pyqtgraph. Each is a new process."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from app.records.entities import Settings
from app.records.records import create_records
from tests.app.ui.driver import PASSWORD, give_camera_folder

ROUNDS = 5
TYPING_S = 2  # a quick name and password
_START = """
import os, sys, time
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget
def reach(holds):
    while not holds():
        loop = QEventLoop(); QTimer.singleShot(5, loop.quit); loop.exec()
    application.processEvents()
    print(time.time(), flush=True)
application = QApplication([])
"""
_BARE = """
import pyqtgraph
window = QWidget(); window.showMaximized()
reach(window.windowHandle().isExposed)
"""
_OURS = """
import app.cli
from pathlib import Path
from app.ui.launch import open_window
from resources.language import Language
window = open_window(application, Path(sys.argv[1]) if sys.argv[1:] else None, Language("zh"))
"""
_CLINIC = f"""
reach(window.windowHandle().isExposed)
typed = time.time() + float(sys.argv[2]); reach(lambda: time.time() >= typed)
window.login_page.sheet.name.setEditText("Li"); window.login_page.sheet.secret.setText("{PASSWORD}")
window.login_page.sheet.action.click()
reach(lambda: window.workspace)
"""
_PRACTICE = "reach(lambda: window.workspace and window.workspace.current.examined)\n"


def moments(program, *arguments):
    """Seconds from starting the process to each moment that it reaches."""
    start = time.time()
    command = [sys.executable, "-c", _START + program + "window.close()", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return [float(line) - start for line in lines]


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "data"
        create_records(data, Settings("Clinic"), "Li", PASSWORD)[0].close()
        give_camera_folder(data)
        rounds = []
        for _ in range(ROUNDS + 1):
            login, entered, listed = moments(_OURS + _CLINIC, data, str(TYPING_S))
            at_once = moments(_OURS + _CLINIC, data, "0")[-1]
            rounds.append([*moments(_BARE), login, listed - entered, at_once, *moments(_OURS + _PRACTICE)])
    bare, *ours = map(statistics.median, zip(*rounds[1:], strict=True))
    titles = (
        "Login, ready to type",
        "From the password to today's list",
        "Today's list, with no time spent typing",
        "Practice, a whole visit analysed",
    )
    for title, seconds in zip(titles, ours, strict=True):
        print(f"{title}: {seconds * 1e3:.0f} ms, baseline {bare * 1e3:.0f} ms, {seconds / bare:.2f}x")


if __name__ == "__main__":
    main()
