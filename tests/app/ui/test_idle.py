from types import SimpleNamespace

from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from app.ui.idle import IdleWatch


def test_typing_through_an_input_method_is_not_idleness(qtbot, monkeypatch):
    clock = SimpleNamespace(time=lambda: 0)
    monkeypatch.setattr("app.ui.idle.time", clock)
    qtbot.addWidget(field := QLineEdit())
    field.show()
    watch = IdleWatch(field)
    watch.watch(field.windowHandle())
    watch.limit_s = 600
    clock.time = lambda: 500
    QTest.keyRelease(field.windowHandle(), "w")
    clock.time = lambda: 1000
    with qtbot.assertNotEmitted(watch.idle):
        watch.findChild(QTimer).timeout.emit()
    clock.time = lambda: 1200
    qtbot.waitSignal(watch.idle).wait()
