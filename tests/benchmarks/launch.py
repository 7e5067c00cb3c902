"""Launch to a usable window, beside a bare PySide6 window that imports pyqtgraph. Each is a new process."""

import hashlib
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from app.records.entities import Consent, Identity, Settings
from app.records.records import create_records
from tests.app.ui.driver import PASSWORD, give_camera_folder
from tests.benchmarks.cold import compare_starts, moments

ROUNDS = 5
TYPING_S = 2  # a quick name and password
WAITING = 30  # visits on today's list
_START = """
import sys, time
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget
def reach(holds):
    while not holds():
        loop = QEventLoop(); QTimer.singleShot(5, loop.quit); loop.exec()
    QApplication.processEvents()
    moment()
"""
_BARE = """
application = QApplication([])
import pyqtgraph
window = QWidget(); window.showMaximized()
reach(window.windowHandle().isExposed)
"""
# The command itself, with `use` in place of the user.
_OURS = """
def use(application):
    [window] = [it for it in application.topLevelWidgets() if hasattr(it, "workspace")]
{steps}
    window.close_anyway()
QApplication.exec = use
from app.cli import main
main(["--lang", "zh", *{arguments}])
"""
_CLINIC = f"""
    reach(window.windowHandle().isExposed)
    typed = time.time() + float(sys.argv[1]); reach(lambda: time.time() >= typed)
    window.login_page.sheet.name.setEditText("Li"); window.login_page.sheet.secret.setText("{PASSWORD}")
    window.login_page.sheet.action.click()
    reach(lambda: window.workspace and len(window.workspace.today.lines) == {WAITING})
    window.workspace.open_visit(window.workspace.today.lines[0].id)
    reach(lambda: window.workspace.current.visit and window.workspace.visit.isVisible())
"""
_PRACTICE = "    reach(lambda: window.workspace and window.workspace.current.examined)"
# The hash is set aside by knowing its answer, so that no other work can hide behind it.
_KNOWN_HASH = "import hashlib; hashlib.scrypt = lambda *_, **__: {}\n"


def make_records(data):
    """Returns the hash of their password."""
    scrypt, hashes = hashlib.scrypt, []
    with patch("hashlib.scrypt", lambda *it, **named: hashes.append(scrypt(*it, **named)) or hashes[-1]):
        records, _ = create_records(data, Settings("Clinic"), "Li", PASSWORD)
    with records:
        for number in range(WAITING):
            identity = Identity(chr(0x4E00 + 7 * number) + chr(0x6000 + 11 * number))
            records.visits.open(records.patients.register(identity, Consent(photos=True)).id)
    give_camera_folder(data)
    return hashes[0]


def main(rounds=ROUNDS):
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "data"
        known_hash = _KNOWN_HASH.format(make_records(data))
        clinic = _START + _OURS.format(steps=_CLINIC, arguments=["--data", str(data)])
        practice = _START + _OURS.format(steps=_PRACTICE, arguments=["--practice"])

        def one_round():
            login, entered, listed, opened = moments(clinic, TYPING_S)
            return {
                "A bare window": moments(_START + _BARE)[0],
                "Login, ready to type": login,
                "Today's list, with no typing and the hash aside": moments(known_hash + clinic, 0)[2],
                "Today's list, with no typing": moments(clinic, 0)[2],
                "From a typed password to today's list": listed - entered,
                "From there to a visit that is opened at once": opened - listed,
                "Practice, a whole visit analysed": moments(practice)[0],
            }

        compare_starts(one_round, rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
