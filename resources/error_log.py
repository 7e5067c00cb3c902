"""The log of unexpected errors. It says where in the code each arose, and holds no patient's data.

An error's message or a variable may hold a name, so only types, modules, functions and line numbers are
written. The log is not attached to any logger, so nothing that a library logs can reach it.
"""

import errno
import os
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from platformdirs import user_log_path

from resources.files import PRIVATE, make_folder
from resources.held_files import patiently
from resources.language import Text, UserError, joined, text

MAX_BYTES, OLDER_FILES = 500_000, 3  # some hundreds of errors in each file
_NAME = "errors.log"
_INNERMOST_FRAMES = 40


@dataclass
class ErrorLog:
    data: Path | None  # the data folder; None in practice, which writes nothing
    tell: Callable[[Text], object] = lambda _: None  # called on any thread
    heading: str = ""
    _counts: Counter[str] = field(default_factory=Counter)
    _paths: dict[str, Path | None] = field(default_factory=dict)

    def note(self, error: BaseException) -> tuple[Path | None, bool]:
        """Where the error is written, if anywhere, and whether it is the first of its kind and place."""
        trace = "\n".join(_describe(error, set()))
        with _WRITING:
            self._counts[trace] += 1
            count = self._counts[trace]
            if str(count).rstrip("0") == "1":  # the 1st, 10th, 100th: a timer can fail many times a second
                when = datetime.now().astimezone().isoformat(timespec="seconds")
                self._paths[trace] = self._write(f"{when} {self.heading} (occurrence {count})\n{trace}\n\n")
            return self._paths.get(trace), count == 1

    def _write(self, entry: str) -> Path | None:
        for path in log_paths(self.data) if self.data else ():
            with suppress(OSError, UserError):
                _append(path, entry)
                return path
        with suppress(OSError, ValueError):
            print(entry, end="", file=sys.stderr)
        return None


# Python's own hooks are the whole process's, and so is the log that they lead to.
_open_logs: list[ErrorLog] = []
_WRITING = threading.RLock()


def log_paths(data: Path) -> list[Path]:
    """In the order in which they are tried. The log never creates a data folder."""
    folders = [data.absolute()] if os.path.isdir(data) else []  # noqa: PTH112 - Path.is_dir can raise
    return [folder / _NAME for folder in (*folders, user_log_path("wangzhen", appauthor=False))]


@contextmanager
def logging_errors(log: ErrorLog) -> Iterator[None]:
    """Meanwhile, errors that nothing catches are reported too: those of threads, Qt slots and finalisers."""
    hooks = sys.excepthook, threading.excepthook, sys.unraisablehook
    sys.excepthook = lambda _, error, __: _report_uncaught(error)
    threading.excepthook = lambda event: _report_uncaught(event.exc_value)
    sys.unraisablehook = lambda event: _report_uncaught(event.exc_value)
    _open_logs.append(log)
    try:
        yield
    finally:
        _open_logs.pop()
        sys.excepthook, threading.excepthook, sys.unraisablehook = hooks


def report_error(error: BaseException, tell: bool = False) -> Text:
    """Logs an unexpected error, and returns the sentence for the user. A `UserError` is only put into words.

    `tell` is for a caller with nowhere to show it: the user is then told, unless this error is a repeat.
    """
    log, is_new = _open_logs[-1] if _open_logs else ErrorLog(None), True
    if isinstance(error, UserError):
        message = error.message
    else:
        path, is_new = log.note(error)
        failed = text(
            "That failed unexpectedly ({kind}). What was saved before is safe.", kind=type(error).__name__
        )
        unlogged = text("The log could not be written.") if log.data else text("Practice keeps no log.")
        message = joined([failed, text("The details are in {path}.", path=str(path)) if path else unlogged])
    if tell and is_new:
        log.tell(message)
    return message


def _report_uncaught(error: BaseException | None) -> None:
    if isinstance(error, Exception):  # the others ask for an exit
        report_error(error, tell=True)


def _describe(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    code = errno.errorcode.get(error.errno or 0, "") if isinstance(error, OSError) else ""
    yield f"{type(error).__module__}.{type(error).__qualname__} {code}".strip()
    for frame, line in list(traceback.walk_tb(error.__traceback__))[-_INNERMOST_FRAMES:]:
        yield f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_qualname}"
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (error.__cause__, error.__context__, *members):
        if cause is not None and id(cause) not in seen:
            yield "which came from"
            yield from _describe(cause, seen)


def _append(path: Path, entry: str) -> None:
    """The file is open only meanwhile, since the training process and commands write to it too."""
    from logging.handlers import RotatingFileHandler  # slow to import, and seldom needed

    make_folder(path.parent)
    if path.exists() and path.stat().st_size >= MAX_BYTES:
        handler = RotatingFileHandler(path, backupCount=OLDER_FILES, delay=True)
        handler.namer = lambda name: name.replace(f"{_NAME}.", "errors.") + ".log"  # backups skip *.log
        patiently(handler.doRollover)
        handler.close()
    path.touch(PRIVATE)
    with patiently(path.open, "a", encoding="utf-8") as file:
        file.write(entry)
