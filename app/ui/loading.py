"""Importing the pages off the window's thread: first what Today needs, and then the rest.

PySide makes each of Qt's classes when it is first used, and the process dies if another thread uses one
that is half made. So no other thread imports anything of Qt's until the window's thread has made them all.
"""

from collections.abc import Callable, Sequence
from importlib import import_module

from app.ui.background import Background

LOADING = "loading"  # the key of these jobs
# Nearly all that the workspace imports, and none of it knows Qt.
_BENEATH_TODAY = (
    *("app.records.records", "app.clinic.clinic", "app.clinic.consent_forms", "app.station.station"),
    *("app.hospital.hospital", "app.visit.open_visit"),
)
_QT_MODULES = "QtCore", "QtGui", "QtWidgets", "QtPrintSupport"


def load_today(background: Background, done: Callable[[], object]) -> None:
    def finish(_: object) -> None:
        import_module("app.ui.workspace")
        done()

    background.run(lambda: list(map(import_module, _BENEATH_TODAY)), finish, key=LOADING)


def load_other_pages(
    background: Background, done: Callable[[], object] = lambda: None, unmade: Sequence[str] = _QT_MODULES
) -> None:
    """The window answers between one of Qt's modules and the next."""
    if not unmade:
        background.run(_import_other_pages, lambda _: done(), key=LOADING)
        return
    module = import_module(f"PySide6.{unmade[0]}")
    for name in dir(module):
        getattr(module, name)
    background.run(lambda: None, lambda _: load_other_pages(background, done, unmade[1:]), key=LOADING)


def _import_other_pages() -> None:
    import_module("app.ui.other_pages")
