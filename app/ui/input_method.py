"""Typing Chinese on Linux, where Qt's wheels have a module for IBus but none for Fcitx."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def desktop_input_method() -> Iterator[None]:
    """Make the `QApplication` inside this: Qt chooses its input method then, and only then."""
    wanted = desktops_choice(os.environ) if sys.platform == "linux" else None
    if wanted == "ibus":
        with _environment(QT_IM_MODULES="ibus"):
            yield
    elif wanted == "fcitx":
        from app.ui import fcitx

        if fcitx.answers_as_ibus():
            with _environment(QT_IM_MODULES="ibus", IBUS_USE_PORTAL="1"):
                yield
        else:
            yield
            fcitx.type_through_fcitx4()
    else:
        yield


def desktops_choice(environment: Mapping[str, str]) -> str | None:
    """Either "fcitx" or "ibus", or None where Qt does best by itself."""
    modules = (environment.get("QT_IM_MODULES") or environment.get("QT_IM_MODULE", "")).lower().split(";")
    platform = environment.get("QT_QPA_PLATFORM") or (
        "wayland" if environment.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform.startswith("wayland") and modules[0] in ("", "wayland"):
        return None  # the compositor passes the text on
    # Some desktops name it only for XIM, which Qt no longer speaks.
    names = *modules, environment.get("XMODIFIERS", "").lower().removeprefix("@im=")
    return next((known for name in names for known in ("fcitx", "ibus") if name.startswith(known)), None)


@contextmanager
def _environment(**settings: str) -> Iterator[None]:
    """Put back afterwards, for the programs that the station starts."""
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)
