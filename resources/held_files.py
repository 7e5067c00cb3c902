"""Waiting for a file that another program holds for a moment.

On Windows a virus scanner or the search index opens every new file, and until it lets go the file cannot be
replaced, renamed or deleted, and sometimes not opened. Every such step goes through `patiently`.
"""

import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PATIENCE_S = 5.0  # a program that holds a file for longer is showing it to someone, as Excel does
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.005, 0.25
_IN_USE = (32, 33)  # Windows's ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION
_DENIED = 5  # ERROR_ACCESS_DENIED
_NOT_EMPTY = 145  # ERROR_DIR_NOT_EMPTY: a deleted file stays in its folder until the last program closes it


def patiently(
    action: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
) -> Result:
    """Tries again while the refusal may be another program's doing, and raises the last one if it lasts."""
    deadline_s, wait_s = time.monotonic() + PATIENCE_S, _FIRST_WAIT_S
    while True:
        try:
            return action(*arguments, **options)
        except OSError as error:
            if not _may_pass(error) or time.monotonic() > deadline_s:
                raise
        time.sleep(wait_s)
        wait_s = min(2 * wait_s, _LONGEST_WAIT_S)


def remove_tree(folder: Path, ignore_errors: bool = False) -> None:
    try:
        patiently(shutil.rmtree, folder)
    except OSError:
        if not ignore_errors:
            raise
        shutil.rmtree(folder, ignore_errors=True)  # whatever comes after the file that would not go


def wait_until_free(path: Path) -> None:
    """For a file that a library opens, where it would take a refusal for something else."""
    if sys.platform == "win32":
        with suppress(OSError):
            patiently(path.open, "rb").close()


def require_free(path: Path) -> None:
    """Raises now what replacing the file would raise. Windows renames no open file, even to its own name."""
    if sys.platform == "win32":
        patiently(path.rename, path)


def is_held(path: Path) -> bool:
    """Whether it cannot be read just now, for a caller that will come back by itself."""
    try:
        path.open("rb").close()
    except OSError as error:
        return _may_pass(error)
    return False


def is_in_use(error: OSError) -> bool:
    """Of an open file that is to be replaced, Windows says only that access is denied."""
    code = getattr(error, "winerror", None)
    return code in _IN_USE or (code == _DENIED and error.filename2 is not None)


def _may_pass(error: OSError) -> bool:
    """Windows says only "access denied" when a held file is opened or replaced, or its folder renamed."""
    denied = sys.platform == "win32" and isinstance(error, PermissionError)
    return denied or is_in_use(error) or getattr(error, "winerror", None) == _NOT_EMPTY
