"""Runs in the installed Python. It starts the station as its shortcut does, and writes down what is where.

It only reads, in place of a person's eyes. Every click and key reaches the window from the X server.
"""

import ctypes
import json
import sys
from contextlib import suppress
from pathlib import Path

import wangzhen_start
from PySide6.QtCore import QPoint, QRect, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QWidget,
)

SEEN = Path("C:/seen.json")


def describe(widget):
    """Its kind, its words, where to click it, and what it holds."""
    whole = widget.visibleRegion().boundingRect()
    if isinstance(widget, QAbstractButton):
        yield "button", widget.text(), QRect(whole.topLeft(), QPoint(24, whole.bottom())), widget.isChecked()
    elif isinstance(widget, QLineEdit):
        owner = widget.parent() if isinstance(widget.parent(), QComboBox) else widget
        yield "field", owner.accessibleName() or widget.placeholderText(), whole, widget.text()
    elif isinstance(widget, QTabBar):
        for tab in range(widget.count()):
            yield "tab", widget.tabText(tab), widget.tabRect(tab), None
    elif isinstance(widget, QLabel) and widget.text():
        yield "label", widget.text(), whole, None
    elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
        for row in range(min(model.rowCount(), 20)):
            for column in range(6):
                if words := model.index(row, column).data():
                    place = widget.visualRect(model.index(row, column)).translated(widget.viewport().pos())
                    yield "cell", str(words), place, None


def look():
    user32, front = ctypes.windll.user32, ctypes.create_unicode_buffer(100)
    user32.GetClassNameW(user32.GetForegroundWindow(), front, len(front))
    things = [["window", front.value, 0, 0, None]]  # which tells Windows's own dialogs from Qt's
    if window := QApplication.activeModalWidget() or QApplication.activeWindow():
        for widget in window.findChildren(QWidget):
            if widget.isVisible() and widget.isEnabled() and not widget.visibleRegion().isEmpty():
                for kind, words, place, value in describe(widget):
                    things.append([kind, words, *widget.mapToGlobal(place.center()).toTuple(), value])
    with suppress(OSError):
        SEEN.with_suffix(".new").write_text(json.dumps(things))
        SEEN.with_suffix(".new").replace(SEEN)


def run_and_look(run=QApplication.exec):
    timer = QTimer(interval=300, timeout=look)
    timer.start()
    return run()


if __name__ == "__main__":
    QApplication.exec = staticmethod(run_and_look)
    sys.exit(wangzhen_start.main())
