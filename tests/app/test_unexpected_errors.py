"""Faults planted in the real program, each with a patient's name in its message."""

import json
import os
import subprocess
import sys

import msgspec
import pytest

from app.packs.protocol import Failed, TrainingEvent, TrainingPlan, TrainingRequest
from app.records.storage.sealed import EncryptedCache
from resources import FOLDER
from tests.app.records.clinic import NAME, readable
from tests.app.ui.driver import TONGUE, give_camera_folder

FAULT = f"""
import sys
def fault(kind):
    def fail(*_):
        raise kind({NAME!r})
    return fail
"""
COMMAND = """
import app.commands.check, app.commands.records
app.commands.check.run = app.commands.records.run = fault(KeyError)
from app.cli import main
sys.exit(main())
"""
WINDOW = """
import json, threading
from PySide6.QtCore import QTimer
from app.cli import main
from app.ui import launch
from app.ui.error_notice import ErrorNotice
from devices.cameras.link import CameraLink
from tests.app.ui.driver import click, pause, until
from PySide6.QtWidgets import QPushButton

def use(window):
    notice, shown = window.findChild(ErrorNotice), []
    def dismiss():
        until(notice.isVisible, 20)
        shown.append(notice.text())
        click(notice.findChild(QPushButton))
    try:
        window.background.run(fault(KeyError))
        shown.append(until(lambda: "KeyError" in window.waiting.text() and window.waiting.text()))
        (timer := QTimer(window, interval=1)).timeout.connect(fault(IndexError))
        timer.start()
        dismiss()
        pause(100)
        assert not notice.isVisible()
        threading.Thread(target=fault(ZeroDivisionError)).start()
        dismiss()
        link = CameraLink(fault(TypeError))
        dismiss()
        link.close()
        print(json.dumps(shown))
    finally:
        window.close_anyway()

open_window = launch.open_window
def opened(*arguments):
    window = open_window(*arguments)
    window.load = lambda: None
    QTimer.singleShot(100, lambda: use(window))
    return window
launch.open_window = opened
sys.exit(main())
"""
KINDS = ("KeyError", "IndexError", "ZeroDivisionError", "TypeError")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves the user's folders by XDG's variables")


@pytest.fixture
def start(tmp_path):
    """Runs a program whose home and temporary folder are in `tmp_path`."""
    folders = {name: str(tmp_path / "home") for name in ("XDG_DATA_HOME", "XDG_STATE_HOME")}
    environment = os.environ | folders | {"TMPDIR": str(tmp_path), "PYTHONIOENCODING": "utf-8"}

    def start(program, *arguments):
        command = [sys.executable, "-c", FAULT + program, *map(str, arguments)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, cwd=FOLDER.parent, env=environment, encoding="utf-8", **pipes)

    return start


@pytest.fixture
def run(start, tmp_path):
    def run(*words):
        with start(*words) as process:
            try:
                out, errors = process.communicate(timeout=120)
            finally:
                process.kill()
        assert NAME not in out + errors and not readable([tmp_path], NAME)
        return process.returncode, out, errors

    return run


def test_a_command_says_in_one_line_where_the_log_is(run, tmp_path):
    log = tmp_path / "home" / "wangzhen" / "log" / "errors.log"
    code, out, errors = run(COMMAND, "check", "--view", "tongue", TONGUE, "--lang", "en")
    assert (code, out, errors.count("\n")) == (1, "", 1) and errors.endswith(f"The details are in {log}.\n")
    assert "KeyError" in log.read_text() and "app.cli, line" in log.read_text()
    code, _, errors = run(COMMAND, "records", "verify", "--data", tmp_path, "--lang", "zh")
    assert code == 1 and f"详情见 {tmp_path / 'errors.log'}" in errors


def test_the_window_tells_of_a_job_a_slot_a_thread_and_the_camera_once_each(run, tmp_path):
    give_camera_folder(data := tmp_path / "data")
    code, out, errors = run(WINDOW, "--data", data, "--lang", "zh")
    log = (data / "errors.log").read_text()
    assert code == 0 and "Traceback" not in errors
    for kind, shown in zip(KINDS, json.loads(out), strict=True):
        assert kind in log and kind in shown and f"详情见 {data / 'errors.log'}" in shown
    assert log.count("IndexError") <= 4


def test_practice_tells_of_them_and_leaves_nothing_behind(run, tmp_path):
    _, out, errors = run(WINDOW, "--practice", "--lang", "en")
    for kind, shown in zip(KINDS, json.loads(out), strict=True):
        assert kind in errors and kind in shown and shown.endswith("Practice keeps no log.")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("practice", [False, True])
def test_the_training_process_sends_word_of_its_error(start, tmp_path, practice):
    cache = EncryptedCache(str(tmp_path / "cache"), bytes(32))
    request = TrainingRequest(TrainingPlan("cad", "tonguenet"), [], cache, 1, practice, "en")
    with start("from app.packs import trainer\ntrainer.train = fault(KeyError)\ntrainer.main()") as process:
        print(msgspec.json.encode(request).decode(), file=process.stdin, flush=True)
        event = msgspec.json.decode(process.stdout.readline(), type=TrainingEvent)
        assert NAME not in process.communicate()[1]
    log = tmp_path / "errors.log"
    assert isinstance(event, Failed) and "KeyError" in str(event.reason) and not readable([tmp_path], NAME)
    assert log.exists() == (str(log) in str(event.reason)) == (not practice)
