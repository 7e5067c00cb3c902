"""A private folder for unfinished work, which does not outlive the process that made it."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from resources.files import PRIVATE_FOLDER, temporary_folder
from resources.held_files import PATIENCE_S, remove_tree

UNFINISHED = "wangzhen-unfinished-"  # not hidden: whoever finds one after a power cut should see it
_LOCK = "in-use.lock"
# Its input ends when its parent does, however that dies. Windows may close the parent's files only later.
_SWEEPER = """
import contextlib, os, shutil, sys, time
with contextlib.suppress(OSError):
    os.write(1, b"\\n")
sys.stdin.buffer.read()
deadline = time.monotonic() + float(sys.argv[2])
while os.path.exists(sys.argv[1]) and time.monotonic() < deadline:
    shutil.rmtree(sys.argv[1], True)
    time.sleep(0.05)
"""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder within `parent`. What is to be kept must be moved out of it.

    If this process is killed, a second one removes the folder. After a power cut, the next call does.
    """
    remove_abandoned(parent)
    with temporary_folder(parent, UNFINISHED) as root, FileLock(root / _LOCK), _swept(root):
        (root / "work").mkdir(mode=PRIVATE_FOLDER)
        try:
            yield root / "work"
        finally:
            remove_tree(root / "work", ignore_errors=True)


def remove_abandoned(parent: Path) -> None:
    for work in parent.glob(f"{UNFINISHED}*/work"):
        if work.parent.is_symlink():
            continue
        with suppress(OSError):  # which includes a lock that is held
            with FileLock(work.parent / _LOCK, blocking=False):
                remove_tree(work)
            remove_tree(work.parent)


@contextmanager
def _swept(folder: Path) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SWEEPER, folder, str(PATIENCE_S)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # out of reach of whatever ends this process's group or console
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as sweeper:
        assert sweeper.stdout
        sweeper.stdout.readline()  # it is ready
        try:
            yield
        finally:
            sweeper.kill()
