"""Commands whose standard output is full, closed or in another encoding, and commands that crash."""

import io
import json
import locale
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.cli import COMMANDS, main
from resources import FOLDER

TONGUE = FOLDER / "practice/tongue.jpg"
PATIENT = ("--age", "52", "--sex", "female", "--height", "160", "--weight", "66", "--waist", "86")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and /proc")


class Full(io.StringIO):
    def flush(self):
        raise OSError(28, "No space left on device")

    def close(self):
        pass


def run(*arguments, **how):
    command = [sys.executable, "-m", "app", "--lang", "en", *arguments]
    return subprocess.run(command, cwd=FOLDER.parent, **{"stderr": subprocess.PIPE} | how)


def on_console(monkeypatch, encoding, *arguments):
    """The exit code, standard output and standard error."""
    streams = [io.TextIOWrapper(io.BytesIO(), encoding) for _ in range(2)]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", streams[0])
        patch.setattr(sys, "stderr", streams[1])
        code = main([*map(str, arguments)])
    return code, *(stream.buffer.getvalue().decode(encoding) for stream in streams)


@linux
@pytest.mark.parametrize("lost", ["full", "closed"])
def test_a_lost_result_is_one_line_and_no_success(lost):
    with Path("/dev/full").open("wb") as full:
        how = {"stdout": full} if lost == "full" else {"preexec_fn": lambda: os.close(1)}
        done = run("screen", "--age", "50", **how)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1 and b"standard output" in done.stderr


@pytest.mark.parametrize(("view", "code"), [("tongue", 0), ("face", 3)])
def test_a_reader_that_has_seen_enough_changes_no_exit_code(view, code):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = run("check", "--view", view, TONGUE, stdout=pipe)
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.parametrize(
    "command",
    [
        *((name, "--help") for name in COMMANDS),
        ("--help",),
        ("check", "--view", "tongue", TONGUE, "--json"),
        ("calibrate", TONGUE),
        ("segment", "--view", "tongue", TONGUE, "--out", "."),
    ],
)
@pytest.mark.slow
def test_in_every_command(wangzhen, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Full())
        code, _, told = wangzhen(*command)
    assert (code, told) == (
        2,
        "The result could not be written to standard output: No space left on device.\n",
    )


def test_a_lost_result_hides_no_emergency(wangzhen, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Full())
        code, _, told = wangzhen("screen", "--systolic", 200, "--diastolic", 120)
    assert code == 2 and "200/120" in told


@linux
def test_lost_progress_stops_nothing(tmp_path):
    (tmp_path / "table.csv").write_text("id,age\n1,x\n2,50\n")
    with Path("/dev/full").open("wb") as full:
        done = run("batch", tmp_path / "table.csv", "--out", tmp_path / "out.jsonl", stdout=full, stderr=full)
    assert done.returncode == 0 and len((tmp_path / "out.jsonl").read_bytes().splitlines()) == 2


@pytest.mark.parametrize(("encoding", "language"), [("gbk", "zh"), ("gbk", "en"), ("cp1252", "en")])
def test_a_code_page_without_some_signs_loses_nothing(monkeypatch, encoding, language):
    command = ("screen", *PATIENT, "--hip", "96", "--tongue", TONGUE, "--lang", language)
    whole = on_console(monkeypatch, "utf-8", *command)[1]
    code, printed, told = on_console(monkeypatch, encoding, *command)
    assert (code, told) == (0, "") and "−" in whole and "\\" not in printed
    assert printed.count("-") >= whole.count("−") + whole.count("-")


def test_a_piped_result_is_in_the_systems_own_encoding():
    """Which is GBK on a Chinese Windows."""
    done = run("screen", *PATIENT, "--hip", "96", "--tongue", TONGUE, "--lang", "zh", stdout=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"") and "舌色" in done.stdout.decode(locale.getencoding())


def test_json_in_gbk_is_also_json_in_utf_8(monkeypatch):
    code, printed, _ = on_console(monkeypatch, "gbk", "screen", "--id", "张三", "--json", "--lang", "en")
    assert code == 0 and json.loads(printed.encode("gbk"))["id"] == "张三"


def test_windows_leaves_wildcards_to_the_command(wangzhen, monkeypatch, tmp_path):
    monkeypatch.setattr("app.commands.wildcards.sys", SimpleNamespace(platform="win32"))
    (folder := tmp_path / "舌象[1]").mkdir()
    photos = [str(shutil.copy(TONGUE, folder / name)) for name in ("1.jpg", "2.jpg")]
    code, printed, _ = wangzhen("check", "--view", "tongue", folder / "*.jpg", "--json")
    assert code == 0 and [json.loads(line)["photo"] for line in printed.splitlines()] == photos
    code, _, _ = wangzhen("segment", "--view", "tongue", folder / "?.jpg", "--out", folder)
    assert code == 0 and sorted(it.stem for it in folder.glob("*.png")) == ["1", "2"]
    assert wangzhen("check", "--view", "tongue", folder / "*.gif")[0] == 2


def test_json_is_whole_in_any_encoding(monkeypatch):
    command = ("screen", *PATIENT, "--id", "𠮷é", "--json", "--lang", "zh")
    code, printed, _ = on_console(monkeypatch, "ascii", *command)
    assert code == 0 and json.loads(printed) == json.loads(on_console(monkeypatch, "utf-8", *command)[1])


def test_chinese_on_a_console_without_it_is_told_in_english(monkeypatch, tmp_path):
    code, _, told = on_console(monkeypatch, "cp1252", "screen", *PATIENT, "--lang", "zh")
    assert code == 2 and told.count("\n") == 1 and "PYTHONIOENCODING" in told and "\\" not in told
    photo = shutil.copy(TONGUE, tmp_path / "张三.jpg")
    code, printed, _ = on_console(
        monkeypatch, "ascii", "check", "--view", "tongue", photo, TONGUE, "--lang", "en"
    )
    assert code == 2 and printed.count("\n") == 2, "the other photos are still checked"


@linux
def test_neither_a_command_nor_its_child_can_dump_core():
    """The filter says which memory a dump holds. Unlike the limit, it can be raised again for this test."""
    script = """
import pathlib, subprocess
from app.cli import main
pathlib.Path("/proc/self/coredump_filter").write_text("0x33")
main(["records", "verify"])
subprocess.run("cat /proc/self/coredump_filter; ulimit -H -c", shell=True)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=FOLDER.parent, capture_output=True)
    assert done.stdout.split() == [b"00000000", b"0"]
