"""What the tests need on Windows: marks for what one system lacks, and a stand-in for a virus scanner."""

import json
import os
import subprocess
import sys
import threading
import traceback
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from resources import held_files

WINDOWS = sys.platform == "win32"
only_on_windows = pytest.mark.skipif(not WINDOWS, reason="only Windows lets one program hold a file")
needs_modes = pytest.mark.skipif(WINDOWS, reason="Windows has no modes of files")
needs_links = pytest.mark.skipif(WINDOWS, reason="Windows lets no ordinary user make a symbolic link")

_STEPS = {"open": 1, "os.remove": 1, "os.rename": 2}  # audit events, and how many paths each begins with
# For each line, it lets go of what it holds and opens the files named, sharing them with nobody if it can.
_HOLDER = """
import ctypes, json, sys
kernel = ctypes.windll.kernel32
GENERIC_READ, ALONE, READ_AND_WRITE, OPEN_EXISTING, handles = 0x80000000, 0, 3, 3, []
for line in sys.stdin:
    while handles:
        kernel.CloseHandle(handles.pop())
    for path in json.loads(line):
        for sharing in (ALONE, READ_AND_WRITE):
            if (handle := kernel.CreateFileW(path, GENERIC_READ, sharing, None, OPEN_EXISTING, 0, None)) > 0:
                handles.append(handle)
                break
    print(bool(handles) and sharing == ALONE, flush=True)
"""


@contextmanager
def other_program():
    """Gives `hold(*paths)`, which makes another process hold just these files. True if none can be opened."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-I", "-S", "-c", _HOLDER], **pipes) as process:

        def hold(*paths):
            print(json.dumps([*map(str, paths)]), file=process.stdin, flush=True)
            return process.stdout.readline().strip() == "True"

        yield hold


class Scanner:
    """Holds each file in `folder` just as the program comes to open, rename or delete it.

    It lets go when the program tries again. `missed` names each line of the program that did not.
    """

    _active = None

    def __init__(self, folder, hold):
        self._folder, self._hold, self._held, self._seen = folder, hold, None, set()
        self.waited, self.missed = set(), set()

    @classmethod
    @contextmanager
    def watching(cls, folder):
        with other_program() as hold, pytest.MonkeyPatch.context() as patch:
            patch.setattr(held_files, "_FIRST_WAIT_S", 0)
            patch.setattr(held_files, "PATIENCE_S", 60)
            patch.setattr(cls, "_active", scanner := cls(folder, hold))
            _listen()
            yield scanner
            scanner._let_go(None)

    def _step(self, event, names):
        paths = [Path(name).absolute() for name in names if isinstance(name, str | os.PathLike)]
        files = [path for path in paths if path.is_relative_to(self._folder) and path.is_file()]
        if not files or not (line := _program_line()):
            return
        self._let_go(step := (line, event, *files))
        if step not in self._seen:
            self._seen.add(step)
            if self._hold(*files) or event != "open":
                self._held = step
            else:  # the program has it open already, so that nobody can have it alone
                self._hold()

    def _let_go(self, step):
        if self._held:
            if step == self._held:
                self.waited.add(step[0])
            elif not self._held[2].name.endswith("lock"):  # one that stays behind stops nobody
                self.missed.add(self._held[0])
            self._held = None
            self._hold()


@cache
def _listen():
    """Python cannot take an audit hook away again, so there is one for every scanner."""

    def hook(event, arguments):
        if Scanner._active and event in _STEPS and threading.current_thread() is threading.main_thread():
            Scanner._active._step(event, arguments[: _STEPS[event]])

    sys.addaudithook(hook)


def _program_line():
    """The innermost one. None where a test itself takes the step."""
    for frame, number in traceback.walk_stack(sys._getframe()):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("tests.") and module != __name__:
            return None
        if module.startswith(("app.", "devices.", "models.", "resources.")) and module != held_files.__name__:
            return f"{module}:{number}"
    return None
