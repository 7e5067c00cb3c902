import errno
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from resources import held_files
from resources.files import require_writable
from resources.held_files import patiently
from resources.language import Language, UserError
from resources.outputs import agreed, check_output, write_output
from tests.windows import only_on_windows, other_program


def refusing(times, winerror):
    """A step that Windows refuses so many times, and then gives the number of tries."""
    tries = []

    def step():
        tries.append(None)
        if len(tries) > times:
            return len(tries)
        error = OSError(errno.EIO, "refused")
        error.winerror = winerror
        raise error

    return step


@pytest.fixture
def waits(monkeypatch):
    """The clock moves only by these."""
    waits = []
    monkeypatch.setattr(held_files, "time", SimpleNamespace(sleep=waits.append, monotonic=lambda: sum(waits)))
    return waits


def test_a_step_is_tried_until_the_file_is_free(waits):
    assert patiently(refusing(3, winerror=32)) == 4 and sum(waits) < 0.1


def test_a_file_that_stays_held_is_given_up_after_some_seconds(waits):
    with pytest.raises(OSError, match="refused"):
        patiently(refusing(1000, winerror=32))
    assert 5 < sum(waits) < 6


def test_another_fault_is_told_at_once(waits):
    with pytest.raises(OSError, match="refused"):
        patiently(refusing(1, winerror=112))  # the disk is full
    assert not waits


def test_a_refusal_is_told_in_chinese_throughout(tmp_path):
    with pytest.raises(UserError) as refusal:
        write_output(tmp_path / "无/结果.csv", b"1")
    assert Language("zh")(refusal.value.message).endswith("文件或文件夹不存在。")


@only_on_windows
def test_a_result_that_is_open_in_excel_is_refused_before_the_work_and_kept(tmp_path, waits):
    write_output(out := tmp_path / "结果.csv", b"first")
    with other_program() as hold:
        hold(out)
        with pytest.raises(UserError, match=r"结果\.csv is open in another program"):
            check_output(out, agreed)
        hold()
    assert out.read_bytes() == b"first"


@only_on_windows
def test_a_drive_that_is_not_there_is_told():
    with pytest.raises(UserError, match="cannot be written"):
        require_writable(Path("B:/备份/望诊"))


@only_on_windows
def test_a_folder_that_refuses_new_files_is_told_at_once(tmp_path, monkeypatch):
    """Its rights are in a list that `os.access` does not read, and `tempfile` trusts `os.access`."""
    refusals = iter([PermissionError(errno.EACCES, "拒绝访问。")])

    def refuse(*_):
        raise next(refusals)

    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"written: 拒绝访问\.$"):
        patch.setattr(os, "open", refuse)
        require_writable(tmp_path)
