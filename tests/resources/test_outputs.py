"""Outputs on a file system with nameless files, and on one without, such as a memory stick's."""

import os
import subprocess
import sys
from itertools import count

import pytest

from resources import FOLDER, outputs
from resources.files import make_folder, write_whole
from resources.language import UserError
from resources.outputs import agreed, check_output, write_output, writing, writing_many
from resources.scratch import UNFINISHED, scratch_folder
from tests.windows import needs_links, needs_modes

# Kills itself at its nth step on the disk.
KILLED = """
import os, sys
from pathlib import Path
from resources import outputs

folder, job, nameless, steps = Path(sys.argv[1]), sys.argv[2], sys.argv[3] == "True", int(sys.argv[4])
if not nameless:
    outputs._nameless = lambda *_: None

def step(event, arguments):
    global steps
    if event in ("open", "os.link", "os.rename", "os.remove", "os.mkdir") and (steps := steps - 1) == 0:
        os._exit(9)

sys.addaudithook(step)
if job == "file":
    outputs.write_output(folder / "visits.csv", b"Zhang San", outputs.agreed)
else:
    with outputs.writing_many(folder, "photos") as write:
        write("photos/1.jpg", b"Zhang San")
        write("photos/2.jpg", b"Zhang San")
"""


@pytest.fixture(params=[True, False], ids=["nameless files", "none"])
def nameless(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr(outputs, "_nameless", lambda *_: None)
    return request.param


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): data
        for path in folder.rglob("*")
        if path.is_file() and (data := path.read_bytes())
    }


def test_only_its_own_or_an_empty_file_is_replaced(tmp_path, nameless):
    out = tmp_path / "结果.csv"
    out.touch()
    write_output(out, b"first")
    with pytest.raises(UserError, match="already exists"):
        write_output(out, b"second", lambda path: path.read_bytes() == b"other")
    assert contents(tmp_path) == {out.name: b"first"}
    write_output(out, b"second", lambda path: path.read_bytes() == b"first")
    assert list(tmp_path.iterdir()) == [out] and out.read_bytes() == b"second"


def test_a_file_that_appears_during_the_work_is_kept(tmp_path, nameless):
    with pytest.raises(UserError, match="already exists"), writing(tmp_path / "out") as file:
        file.write(b"ours")
        (tmp_path / "out").write_bytes(b"theirs")
    assert contents(tmp_path) == {"out": b"theirs"}


def test_a_failure_leaves_the_earlier_output(tmp_path, nameless):
    write_output(tmp_path / "out", b"earlier")
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "out", agreed) as file:
        file.write(b"half")
        file.flush()
        assert contents(tmp_path) == {"out": b"earlier"}
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"out": b"earlier"}


@needs_links
def test_links_are_followed_and_what_is_no_plain_file_is_refused(tmp_path):
    (tmp_path / "real").write_bytes(b"theirs")
    for name, target in {"link": "real", "loop": "loop"}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "protected").touch(0o444)
    with pytest.raises(UserError, match="already exists"):
        check_output(tmp_path / "link")
    with pytest.raises(UserError, match="is an input"):
        check_output(tmp_path / "link", agreed, [None, tmp_path / "real"])
    for name in ("loop", "pipe", "protected", ".", "absent/out", "real/out", "x" * 300):
        with pytest.raises(UserError):
            check_output(tmp_path / name, agreed)
    write_output(tmp_path / "link", b"ours", agreed)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() == b"ours"


@needs_modes
def test_everything_is_private_even_over_a_file_that_was_not(tmp_path, nameless):
    (tmp_path / "a").touch(0o644)
    write_output(tmp_path / "a", b"1")
    write_whole(tmp_path / "b", b"1")
    make_folder(tmp_path / "c/d")
    with writing_many(tmp_path / "e/f", "g", "h") as write:
        write("g/i/j", b"1")
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in tmp_path.rglob("*")}
    assert modes == {(False, 0o600), (True, 0o700)}


def test_many_files_appear_together_and_never_among_older_ones(tmp_path, nameless):
    (tmp_path / "visits.csv").touch()
    with writing_many(tmp_path, "photos", "visits.csv") as write:
        write("photos/1.jpg", b"1")
        write("visits.csv", b"2")
        assert not (tmp_path / "photos").exists()
        assert bool(contents(tmp_path)) == (not nameless or sys.platform != "linux")
    assert contents(tmp_path) == {"photos/1.jpg": b"1", "visits.csv": b"2"}
    assert len(list(tmp_path.iterdir())) == 2
    with pytest.raises(UserError, match="already exists"), writing_many(tmp_path, "photos"):
        pytest.fail("refused only after the work")


def test_more_files_than_may_be_open(tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "_most_open_files", lambda: outputs._SPARE_DESCRIPTORS + 2)
    with writing_many(tmp_path, "photos") as write:
        for number in "12345":
            write(f"photos/{number}", number.encode())
    assert contents(tmp_path) == {f"photos/{number}": number.encode() for number in "12345"}


@pytest.mark.parametrize("job", ["file", "many"])
def test_a_kill_at_any_step_leaves_the_whole_output_or_nothing_to_read(tmp_path, nameless, job):
    whole = dict.fromkeys(["visits.csv"] if job == "file" else ["photos/1.jpg", "photos/2.jpg"], b"Zhang San")
    for steps in count(1):
        (folder := tmp_path / str(steps)).mkdir()
        command = [sys.executable, "-c", KILLED, folder, job, str(nameless), str(steps)]
        # The process that cleans up shares this pipe, so it has finished too.
        done = subprocess.run(command, cwd=FOLDER.parent, stderr=subprocess.PIPE)
        assert done.returncode in (0, 9), done.stderr
        assert contents(folder) in ({}, whole), steps
        if contents(folder):
            break
    assert steps > 3


def test_the_next_run_removes_what_a_power_cut_left_but_not_work_in_hand(tmp_path):
    (left := tmp_path / f"{UNFINISHED}old/work").mkdir(parents=True)
    (left / "1.jpg").write_bytes(b"left")
    with scratch_folder(tmp_path) as first:
        (first / "1.jpg").write_bytes(b"in hand")
        with scratch_folder(tmp_path):
            assert list(contents(tmp_path).values()) == [b"in hand"]
    assert not list(tmp_path.iterdir())
