"""What the training and the validating process share: a request on standard input, and events on output."""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from app import __version__
from app.packs.protocol import Failed, TrainingEvent, TrainingRequest, ValidationRequest
from resources.error_log import ErrorLog, logging_errors, report_error
from resources.language import Text, text
from resources.streams import supply_missing_streams

Request = TypeVar("Request", TrainingRequest, ValidationRequest)
Send = Callable[[TrainingEvent], None]

_NICENESS, _BELOW_NORMAL = 10, 0x4000  # the second is Windows's
_LOOK_S = 0.2
_MAX_REASONS = 3


def serve(kind: type[Request], work: Callable[[Request, Send], None], purpose: str) -> None:
    request = msgspec.json.decode(sys.stdin.buffer.readline(), type=kind)
    events = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    supply_missing_streams()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what libraries print must not mix with the events
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _give_way()

    def send(event: TrainingEvent) -> None:
        events.write(msgspec.json.encode(event) + b"\n")
        events.flush()

    data = None if request.practice else request.data
    with logging_errors(ErrorLog(data, heading=f"Wangzhen {__version__}, {purpose}")):
        try:
            work(request, send)
        except Exception as error:
            send(Failed(report_error(error)))


def _exit_with_parent() -> None:
    """The station's end of the pipe closes when it ends, even by a crash."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # A read would hold the pipe, and SciPy, which looks at it while loading, would wait for ever.
        with suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(sys.stdin.fileno()))
                time.sleep(_LOOK_S)
    else:
        os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _give_way() -> None:
    """Screening comes first."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        kernel.SetPriorityClass(ctypes.c_void_p(kernel.GetCurrentProcess()), _BELOW_NORMAL)
    else:
        os.nice(_NICENESS)


def with_reasons(message: Text, left_out: Counter[Text]) -> Text:
    if not left_out:
        return message
    reasons = [
        text("{count} × “{reason}”", count=count, reason=reason)
        for reason, count in left_out.most_common(_MAX_REASONS)
    ]
    return text(
        "{message} Visits left out: {count} ({reasons}).",
        message=message,
        count=left_out.total(),
        reasons=reasons,
    )
