"""The real window on a virtual screen, worked from outside with xdotool, under each real input method."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import ImageGrab

from app.records.patients.search import readings
from tests.packaging.systems import PATH

_PATIENCE_S = 300  # under qemu the window takes minutes
_NAME = "wang", "fang"


@dataclass(frozen=True)
class InputMethod:
    module: str  # as the desktop names it in QT_IM_MODULE
    daemon: str
    is_up: str
    choose_pinyin: str
    profile: tuple[str, str] | None = None  # a file under ~/.config, and its content


# None has its cloud pinyin switched on, and none could reach a network.
INPUT_METHODS = {
    "Fcitx 4": InputMethod(
        "fcitx",
        "fcitx -D",
        "fcitx-remote",
        'fcitx-remote -s pinyin && [ "$(fcitx-remote)" = 2 ]',
        ("fcitx/profile", "[Profile]\nEnabledIMList=fcitx-keyboard-us:True,pinyin:True\n"),
    ),
    "Fcitx 5": InputMethod(
        "fcitx",
        "fcitx5",
        "dbus-send --print-reply --dest=org.freedesktop.portal.IBus / org.freedesktop.DBus.Peer.Ping",
        'fcitx5-remote -o && [ "$(fcitx5-remote)" = 2 ]',
        (
            "fcitx5/profile",
            "[Groups/0]\nName=Default\nDefault Layout=us\nDefaultIM=pinyin\n"
            "[Groups/0/Items/0]\nName=keyboard-us\n[Groups/0/Items/1]\nName=pinyin\n[GroupOrder]\n0=Default\n",
        ),
    ),
    "IBus": InputMethod(
        "ibus",
        "ibus-daemon --emoji-extension=disable --address=unix:dir=$XDG_CONFIG_HOME",
        "ibus list-engine",
        'ibus engine libpinyin; [ "$(ibus engine)" = libpinyin ]',
    ),
}
# With no service files, so that nothing starts that was not asked for.
BUS = """<busconfig><type>session</type><listen>unix:path={socket}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


def until(holds, what):
    deadline = time.monotonic() + _PATIENCE_S
    while not (answer := holds()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.5)
    return answer


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, cwd="/", start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, 15)


class Screen:
    def __init__(self, display):
        self.display = display

    def ask(self, *command):
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8").stdout

    def focus(self, title):
        """There is no window manager to do it."""
        if found := self.ask("xdotool", "search", "--onlyvisible", "--name", title).split():
            self.ask("xdotool", "windowfocus", found[-1])
        return bool(found)

    def press(self, *keys):
        self.ask("xdotool", "key", "--delay", "80", *keys)

    def field(self):
        """What the field with the cursor holds."""
        self.press("ctrl+a", "ctrl+c", "End")
        return self.ask("xclip", "-out", "-selection", "clipboard")

    def save(self, file):
        ImageGrab.grab(xdisplay=self.display).save(file)


@contextmanager
def virtual_screen():
    xvfb = "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1366x768x24"
    with running(xvfb, stdout=subprocess.PIPE, text=True) as server:
        yield Screen(f":{server.stdout.readline().strip()}")


@contextmanager
def registration_form(screen, system, program, picture, **environment):
    """The practice station with its form open. It must then end well when the desktop asks it to."""

    def opened():
        assert station.poll() is None, "the station ended"
        if screen.focus("^New patient"):
            return True
        if screen.focus("Wangzhen"):
            screen.press("ctrl+n")
            time.sleep(2)
        return False

    command = system.command(*program, "--practice", "--lang", "en", DISPLAY=screen.display, **environment)
    with running(command) as station:
        try:
            until(opened, "the registration form")
            yield
        finally:
            screen.save(picture)
        station.terminate()
        assert station.wait(_PATIENCE_S) == 0


def open_the_window(system, program, picture):
    with (
        virtual_screen() as screen,
        registration_form(screen, system, program, picture, QT_QPA_PLATFORM="xcb"),
    ):
        screen.press(*"abc")
        until(lambda: screen.field() == "abc", "the typed letters")


def type_chinese(method, provider, system, program, picture):
    """Gives the name that was typed. The input method runs in `provider`, and the station in `system`."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=system.shared)))
        screen = stack.enter_context(virtual_screen())
        session = {
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder / 'bus'}",
            "XDG_CONFIG_HOME": folder,
            "IBUS_ADDRESS_FILE": folder / "ibus-address",
            "QT_IM_MODULE": method.module,
            "XMODIFIERS": f"@im={method.module}",
            "PATH": f"{PATH}:{folder}",
        }
        if method.module == "ibus":  # Qt looks for it, as a sign that IBus is installed
            shutil.copy(provider.root / "usr/bin/ibus-daemon", folder)
        if method.profile:
            (folder / method.profile[0]).parent.mkdir()
            (folder / method.profile[0]).write_text(method.profile[1])
        (folder / "bus.conf").write_text(BUS.format(socket=folder / "bus"))
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

        def shell(line):
            return provider.command("sh", "-c", line, DISPLAY=screen.display, **session)

        def succeeds(line):
            return subprocess.run(shell(line), **silent).returncode == 0

        stack.enter_context(running(shell(f"dbus-daemon --config-file={folder / 'bus.conf'}"), **silent))
        until((folder / "bus").exists, "D-Bus")
        stack.enter_context(running(shell(method.daemon), **silent))
        until(lambda: succeeds(method.is_up), "the input method")
        stack.enter_context(registration_form(screen, system, program, picture, **session))
        until(lambda: succeeds(method.choose_pinyin), "pinyin")
        screen.press(*"cuo", "Escape")  # which drops the pinyin, and must not close the form
        screen.press(*(key for syllable in _NAME for key in (*syllable, "space")))
        until(lambda: (list(_NAME), True) in readings(screen.field() or "?"), "the name in Chinese")
        name = screen.field()
        assert screen.focus("^New patient")
        screen.press(*"ming")  # so that the picture shows the candidates
        time.sleep(1)
        return name
