"""Opening the station."""

import gc
import os
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from app.ui.background import Background
from app.ui.error_notice import ErrorNotice
from app.ui.input_method import desktop_input_method
from app.ui.language.switch import translate_qt
from app.ui.theme import apply_theme
from app.ui.widgets import icon
from app.ui.window import Window
from resources.error_log import ErrorLog
from resources.language import Language, UserError, text
from resources.scratch import scratch_folder

# The window waits this long each time that it needs Python back from a worker; the default is 5 ms.
_SWITCH_S = 0.0005
# On one core, Linux would share the time evenly between the window and each worker. This leaves a worker
# a third of the window's share. Windows favours the window's thread by itself.
_WORKERS_NICENESS = 5


def launch(data: Path | None, say: Language, log: ErrorLog) -> int:
    """With no `data` folder, it is practice."""
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise UserError(text("There is no desktop to open the station on. See --help for the commands."))
    with ExitStack() as stack:
        # Qt prints through a temporary file, and practice keeps its records in one. A kill would leave both.
        with suppress(OSError):  # a full disk is for the window to tell
            scratch = stack.enter_context(scratch_folder(Path(tempfile.gettempdir())))
            os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        if sys.platform == "win32":
            # The station has its own colours and fonts. Qt aborts where it cannot read those of Windows.
            QApplication.setDesktopSettingsAware(False)
        with desktop_input_method():
            application = QApplication(["wangzhen"])
        window = open_window(application, data, say)
        stack.callback(setattr, log, "tell", log.tell)
        notice = ErrorNotice(window, say)
        window.language_switched.connect(notice.speak)
        log.tell = notice.report
        for interrupt in (signal.SIGINT, signal.SIGTERM):  # so that what was typed is saved
            signal.signal(interrupt, lambda *_: QTimer.singleShot(0, window.close_anyway))
        return application.exec()


def open_window(application: QApplication, data: Path | None, say: Language) -> Window:
    """With no `data` folder, it is practice."""
    application.setDesktopFileName("wangzhen")
    application.setWindowIcon(icon("wangzhen"))
    translate_qt(application, say)
    apply_theme(application, say)
    sys.setswitchinterval(_SWITCH_S)
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) == 1:
        Background.niceness = _WORKERS_NICENESS
    # A full collection over the libraries' objects would stop the window for a tenth of a second.
    gc.disable()
    window = Window(data, say)
    window.warmed.connect(lambda: gc.freeze())
    window.warmed.connect(lambda: gc.enable())
    window.resize(1366, 700)
    window.showMaximized()
    QTimer.singleShot(50, window.load)
    return window
