"""Keeps an error in a method that Qt calls, such as `showEvent`, from killing the station.

Python 3.11 makes no exception object for an error like `1 / 0` or `max([])` until something catches it.
PySide 6.12 reads that object all the same, and dies of a segmentation fault. Python 3.12 always makes it,
so this file can go when 3.11 does.
"""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any

from PySide6.QtCore import QObject


def guard_overrides() -> None:
    """Holds for every Qt class that this package defines afterwards."""
    if sys.version_info < (3, 12):
        QObject.__init_subclass__ = classmethod(_guard_class)  # type: ignore[assignment]


def _guard_class(made: type[QObject], **options: Any) -> None:
    super(QObject, made).__init_subclass__(**options)
    if made.__module__.startswith(__package__):
        for name, method in list(vars(made).items()):
            # Only Qt's names have capitals.
            if isfunction(method) and (name == "event" or not name.islower()):
                setattr(made, name, _guarded(method))


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except BaseException:  # catching it makes the object
            raise

    return call
