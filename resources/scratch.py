"""A private folder for unfinished work, which does not outlive the process that made it."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from resources.files import PRIVATE_FOLDER

UNFINISHED = "wangzhen-unfinished-"  # not hidden: whoever finds one after a power cut should see it
_LOCK = "in-use.lock"
# Its input ends when its parent does, however that dies.
_SWEEPER = """
import contextlib, os, shutil, sys
with contextlib.suppress(OSError):
    os.write(1, b"\\n")
sys.stdin.buffer.read()
shutil.rmtree(sys.argv[1], True)
"""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder within `parent`. What is to be kept must be moved out of it.

    If this process is killed, a second one removes the folder. After a power cut, the next call does.
    """
    remove_abandoned(parent)
    root = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=parent)).absolute()
    try:
        with FileLock(root / _LOCK), _swept(root):
            (root / "work").mkdir(mode=PRIVATE_FOLDER)
            try:
                yield root / "work"
            finally:
                shutil.rmtree(root / "work", ignore_errors=True)
    finally:
        shutil.rmtree(root, ignore_errors=True)


def remove_abandoned(parent: Path) -> None:
    for work in parent.glob(f"{UNFINISHED}*/work"):
        if work.parent.is_symlink():
            continue
        with suppress(OSError):  # which includes a lock that is held
            with FileLock(work.parent / _LOCK, blocking=False):
                shutil.rmtree(work)
            shutil.rmtree(work.parent)


@contextmanager
def _swept(folder: Path) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SWEEPER, folder],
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
