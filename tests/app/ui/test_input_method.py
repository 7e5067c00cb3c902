"""The choice of input method, and the client of Fcitx 4. tests/packaging types under the real ones."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QWidget

from app.ui.input_method import desktop_input_method, desktops_choice
from app.ui.widgets import column
from tests.app.ui.driver import pause, until
from tests.packaging.desktop import BUS

if sys.platform != "linux" or not shutil.which("dbus-daemon"):
    pytest.skip("needs Linux with D-Bus", allow_module_level=True)

from jeepney import DBusAddress, HeaderFields, MessageType, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from app.ui import fcitx


@pytest.mark.parametrize(
    ("environment", "choice"),
    [
        ({}, None),
        ({"QT_IM_MODULE": "fcitx"}, "fcitx"),
        ({"QT_IM_MODULE": "fcitx5"}, "fcitx"),
        ({"QT_IM_MODULE": "ibus", "XMODIFIERS": "@im=fcitx"}, "ibus"),
        ({"QT_IM_MODULE": "xim", "XMODIFIERS": "@im=fcitx"}, "fcitx"),
        ({"XMODIFIERS": "@im=ibus"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx", "WAYLAND_DISPLAY": "wayland-0"}, None),
        ({"QT_IM_MODULES": "wayland;fcitx", "WAYLAND_DISPLAY": "wayland-0"}, None),
        (
            {"QT_IM_MODULES": "wayland;fcitx", "WAYLAND_DISPLAY": "wayland-0", "QT_QPA_PLATFORM": "xcb"},
            "fcitx",
        ),
    ],
)
def test_the_desktops_choice_is_read_wherever_it_is_written(environment, choice):
    assert desktops_choice(environment) == choice


@pytest.fixture
def session_bus(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bus")
    (folder / "bus.conf").write_text(BUS.format(socket=folder / "bus"))
    command = "dbus-daemon", "--print-address", f"--config-file={folder / 'bus.conf'}"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        monkeypatch.setenv("DISPLAY", ":7.0")
        yield daemon
        daemon.terminate()


def test_fcitx_5_is_reached_as_ibus_and_later_programs_keep_the_desktops_settings(session_bus, monkeypatch):
    monkeypatch.setenv("QT_IM_MODULES", "fcitx")
    before = dict(os.environ)
    with open_dbus_connection() as bus:
        bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.portal.IBus"))
        assert not fcitx.answers_as_ibus()  # that is IBus's own portal
        bus.send_and_get_reply(message_bus.RequestName("org.fcitx.Fcitx5"))
        with desktop_input_method():
            assert (os.environ["QT_IM_MODULES"], os.environ["IBUS_USE_PORTAL"]) == ("ibus", "1")
    assert dict(os.environ) == before


@pytest.mark.parametrize("address", ["unix:path=/nowhere/bus", "autolaunch:", ""])
def test_the_station_opens_without_a_bus(qapp, monkeypatch, address):
    monkeypatch.setenv("QT_IM_MODULES", "fcitx")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
    with desktop_input_method():
        pass
    assert not qapp.findChild(fcitx.Fcitx4)


class StandIn:
    """Fcitx 4's interface. It gives each key press the next of `answers`: the signals to send, or None."""

    def __init__(self, bus):
        self.bus, self.answers, self.calls, self.stopped, self.hung = bus, [], [], False, False

    def serve(self):
        while not self.stopped:
            with suppress(TimeoutError):
                call = self.bus.receive(timeout=0.02)
                if call.header.message_type is MessageType.method_call and not self.hung:
                    self.calls.append(name := call.header.fields[HeaderFields.member])
                    self.bus.send(new_method_return(call, *self._answer(name, call.body)))

    def _answer(self, name, body):
        if name == "CreateICv3":
            return "ibuuuu", (3, True, 0, 0, 0, 0)
        if name != "ProcessKeyEvent":
            return ()
        signals = self.answers.pop(0) if self.answers and not body[3] else None
        for signal in signals or ():
            self.emit(*signal)
        return "i", (int(signals is not None),)

    def emit(self, name, signature, body, context=3):
        source = DBusAddress(f"/inputcontext_{context}", interface="org.fcitx.Fcitx.InputContext")
        self.bus.send(new_signal(source, name, signature, body))


@contextmanager
def fcitx_4():
    with open_dbus_connection() as bus:
        bus.send_and_get_reply(message_bus.RequestName("org.fcitx.Fcitx-7"))
        stand_in = StandIn(bus)
        (thread := threading.Thread(target=stand_in.serve)).start()
        try:
            until(lambda: "FocusIn" in stand_in.calls)
            yield stand_in
        finally:
            stand_in.stopped = True
            thread.join()


@pytest.fixture
def form(qapp, qtbot, session_bus):
    """It is open before Fcitx runs, as when both start with the desktop."""
    with ExitStack() as stack:
        client = fcitx.Fcitx4(qapp, stack.enter_context(open_dbus_connection()))
        stack.callback(pause, 1)
        stack.callback(client.deleteLater)
        qtbot.addWidget(form := QWidget())
        form.name, form.password = QLineEdit(), QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        form.setLayout(column(form.name, form.password))
        form.show()
        form.activateWindow()
        until(form.name.hasFocus)
        yield form


def press(form, *keys):
    for key in keys:
        QTest.keyClick(form.windowHandle(), key)


def committing(characters):
    return [("CommitString", "s", (characters,))]


def test_characters_and_passed_keys_arrive_in_order_and_each_press_is_offered_once(form):
    with fcitx_4() as method:
        method.answers = [[], committing("王"), None, committing("芳")]
        press(form, "w", " ", "1", "f")
        assert (form.name.text(), method.calls.count("ProcessKeyEvent")) == ("王1芳", 8)


def test_a_key_that_ends_the_pinyin_works_no_shortcut(form):
    QShortcut("Escape", form, form.name.clear)
    form.name.setText("王")
    with fcitx_4() as method:
        method.answers = [[]]
        press(form, Qt.Key.Key_Escape)
        assert form.name.text() == "王"
        press(form, Qt.Key.Key_Escape)
        assert form.name.text() == ""


def test_a_candidate_that_is_clicked_arrives_and_another_programs_does_not(form):
    with fcitx_4() as method:
        method.emit("CommitString", "s", ("别",), context=4)
        method.emit("CommitString", "s", ("（）",))
        method.emit("ForwardKey", "uui", (0xFF51, 0, 0))
        method.emit("ForwardKey", "uui", (ord("a"), 0, 0))
        until(lambda: "a" in form.name.text())
        assert form.name.text() == "（a）"


def test_a_password_is_not_shown_to_fcitx_and_unfinished_pinyin_is_dropped(form):
    with fcitx_4() as method:
        method.calls.clear()
        form.password.setFocus()
        press(form, "a", "b")
        form.name.setFocus()
        until(lambda: "FocusIn" in method.calls)
        assert form.password.text() == "ab"
        assert [it for it in method.calls if it != "SetCursorRect"] == [
            "Reset",
            "FocusOut",
            "Reset",
            "FocusIn",
        ]


def test_typing_goes_on_when_fcitx_restarts_or_hangs_or_the_bus_ends(form, session_bus, monkeypatch):
    for character in "王芳":
        with fcitx_4() as method:
            method.answers = [committing(character)]
            press(form, " ")
        press(form, "1")
    with fcitx_4() as method:
        monkeypatch.setattr(fcitx, "_PATIENCE_S", 0.05)
        method.hung = True
        press(form, "2", "3")
    session_bus.terminate()
    session_bus.wait()
    pause(1)
    press(form, "4")
    assert form.name.text() == "王1芳1234"
