"""How the installed program starts, from a shortcut (with no console) and as `wangzhen.exe`."""

import ctypes
import io
import os
import sys
import traceback
from collections.abc import MutableMapping

# What other programs set for their own Python, Qt or OpenSSL. Our own child processes would inherit it.
_FOREIGN = ("PYTHON", "__PYVENV", "CONDA_", "QT_", "QML", "PYSIDE", "PYQTGRAPH_", "OPENSSL_")
_CANNOT_START = (
    "望诊无法继续运行。如再次出现，请重新运行安装程序，病历不受影响。\n"
    "Wangzhen cannot go on. If this happens again, run the installer again. It leaves the records alone."
)
_ERROR_ICON = 0x10


class _LastWords(io.TextIOWrapper):
    """Standard error where there is no console. It keeps the last line, to be shown if the program fails."""

    line = ""

    def write(self, content: str) -> int:
        self.line = content.strip().rpartition("\n")[2] or self.line
        return len(content)


def main() -> int:
    encoding = os.environ.get("PYTHONIOENCODING", "")
    forget_foreign_settings(os.environ)
    # The shortcuts carry the same ids. Without one, the taskbar shows and pins Python.
    name = "Wangzhen.Practice" if "--practice" in sys.argv else "Wangzhen.Station"
    ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(name)
    if not sys.executable.lower().endswith("pythonw.exe"):
        _use_encoding(encoding.partition(":")[0])
        return _run()
    sys.stdout = sys.stderr = said = _LastWords(io.FileIO(os.devnull, "w"), "utf-8")
    try:
        status = _run()
    except Exception:
        traceback.print_exc()
        status = 1
    if status:
        ctypes.windll.user32.MessageBoxW(
            None, f"{said.line}\n\n{_CANNOT_START}", "望诊 Wangzhen", _ERROR_ICON
        )
    return status


def forget_foreign_settings(environment: MutableMapping[str, str]) -> None:
    for name in [name for name in environment if name.upper().startswith(_FOREIGN)]:
        del environment[name]


def _use_encoding(encoding: str) -> None:
    """A script may ask for UTF-8 in Python's usual way, although this Python reads no variable itself."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if encoding and stream and not stream.isatty():
            try:
                stream.reconfigure(encoding=encoding, errors=stream.errors)
            except LookupError:
                return


def _run() -> int:
    from app.cli import main

    try:
        return main()
    except SystemExit as stop:  # a bad argument
        return int(stop.code or 0)


if __name__ == "__main__":
    sys.exit(main())
