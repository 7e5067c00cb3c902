import errno
import logging
import os
import stat
import sys
import threading
from pathlib import Path

import pytest

from resources import error_log
from resources.error_log import ErrorLog, logging_errors, report_error
from resources.language import UserError, text

NAME = "欧阳䶮华"


@pytest.fixture
def told():
    return []


@pytest.fixture
def data(tmp_path, told, monkeypatch):
    monkeypatch.setattr(error_log, "user_log_path", lambda *_, **__: tmp_path / "user" / "log")
    (tmp_path / "data").mkdir()
    with logging_errors(ErrorLog(tmp_path / "data", told.append)):
        yield tmp_path / "data"


def raised(error):
    try:
        raise error
    except BaseException as caught:
        return caught


def test_chained_and_grouped_errors_are_placed_but_say_nothing(data):
    def read_photo(name="王芳"):
        try:
            Path(f"{name}.jpg").read_bytes()
        except OSError as error:
            error.add_note(name)
            raise KeyError("王芳") from error

    logging.getLogger("library").error(NAME, exc_info=raised(ValueError(NAME)))
    with pytest.raises(KeyError) as first:
        read_photo()
    group = raised(ExceptionGroup(NAME, [first.value, SyntaxError(NAME, (f"{NAME}.csv", 1, 1, NAME))]))
    first.value.__context__ = group  # a circle
    assert str(report_error(group)).endswith(f"The details are in {data / 'errors.log'}.")
    log = (data / "errors.log").read_text("utf-8")
    assert all(it in log for it in ("KeyError", "FileNotFoundError ENOENT", "SyntaxError", "read_photo"))
    assert log.isascii() and ".jpg" not in log and ".csv" not in log and "ValueError" not in log


def test_an_error_that_the_user_can_put_right_is_not_logged(data):
    assert report_error(UserError(message := text("Cancel"))) == message and not list(data.iterdir())


def test_a_repeated_error_is_told_once_and_seldom_written(data, told):
    for _ in range(150):
        (thread := threading.Thread(target=lambda: {}[NAME])).start()
        thread.join()
    assert len(told) == 1 and (data / "errors.log").read_text().count("KeyError") == 3


def test_the_log_rotates_and_stays_private(data, monkeypatch):
    monkeypatch.setattr(error_log, "MAX_BYTES", 1)
    for number in range(6):
        report_error(type(f"Error{number}", (Exception,), {})())
    names = ["errors.log", "errors.1.log", "errors.2.log", "errors.3.log"]
    assert {path.name for path in data.iterdir()} == set(names)
    for age, name in enumerate(names):
        assert f"Error{5 - age}" in (data / name).read_text()
        assert os.name != "posix" or stat.S_IMODE((data / name).stat().st_mode) == 0o600


@pytest.mark.parametrize("fault", ["absent", "unwritable"])
def test_without_a_usable_data_folder_it_is_in_the_users_log_folder(data, tmp_path, fault):
    data.rmdir() if fault == "absent" else (data / "errors.log").mkdir()
    path = tmp_path / "user" / "log" / "errors.log"
    assert str(path) in str(report_error(KeyError())) and "KeyError" in path.read_text()
    assert data.exists() == (fault != "absent")


def test_a_full_disk_hides_nothing(data, monkeypatch, capsys):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        message = str(report_error(raised(KeyError(NAME))))
    assert "KeyError" in message and message.endswith("The log could not be written.")
    printed = capsys.readouterr().err
    assert "KeyError" in printed and "in raised" in printed and NAME not in printed


def test_the_hooks_are_put_back():
    before = sys.excepthook, threading.excepthook, sys.unraisablehook
    with logging_errors(ErrorLog(None)):
        assert sys.excepthook is not before[0]
    assert (sys.excepthook, threading.excepthook, sys.unraisablehook) == before
