"""The process that trains or validates, started as the window starts it."""

import subprocess
import sys
import threading
from datetime import date
from pathlib import Path

import msgspec

from app.packs.protocol import Finished, TrainingEvent, ValidationRequest
from resources import FOLDER
from tests.windows import WINDOWS

WORK = """
import sys, threading
from app.packs.process import serve
from app.packs.protocol import Finished, ValidationRequest
from resources.language import text

def work(request, send):
    assert "scipy.linalg" not in sys.modules
    import scipy.linalg
    sys.stdout.write("a library's chatter\\\\n"), sys.stdout.flush(), sys.stderr.write("and its progress bar")
    send(Finished(text("{name}", name=request.by)))
    threading.Event().wait()

sys.stderr = None  # as when the station was started from its icon
serve(ValidationRequest, work, "test")
"""


def test_it_loads_scipy_with_no_console_and_ends_with_the_station(tmp_path):
    folder = str(tmp_path / "packs/one")
    request = ValidationRequest(
        folder=folder,
        condition="cad",
        by="李医师",
        practice=True,
        confirming=False,
        made=date.today(),
        since=None,
    )
    python = Path(sys.executable).with_name("pythonw.exe") if WINDOWS else sys.executable
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([python, "-c", WORK], cwd=FOLDER.parent, **pipes) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            process.stdin.write(msgspec.json.encode(request) + b"\n")
            process.stdin.flush()
            event = msgspec.json.decode(process.stdout.readline(), type=TrainingEvent)
            assert isinstance(event, Finished) and str(event.summary) == "李医师"
            process.stdin.close()
            assert process.wait(60) == 1
        finally:
            watchdog.cancel()
            process.kill()
