"""A Chinese Windows PC, which is a Wine prefix with a screen, a mouse and a keyboard of its own."""

import ctypes
import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from PIL import ImageChops, ImageGrab

from resources import FOLDER

PACKAGING = FOLDER.parent / "packaging"
USER = "张医师"
ENTRY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Wangzhen"
_BESIDE_WELCOME, _SIDE_COLOUR = (480, 480), (0xE3, 0xEF, 0xED)
_UNICODE_SYMBOLS = 0x1000000
_SPARE_KEYS = (*range(79, 92), *range(93, 104))  # the number pad and the Japanese keys
PATIENCE_S = 1200  # Wine on a busy machine


def until(holds, what, seconds=PATIENCE_S):
    deadline = time.monotonic() + seconds
    while not (answer := holds()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)
    return answer


def passed(what):
    print(f"ok  {what}", flush=True)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def switched_on(prefix, pictures):
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-noreset"]
    screen += ["-nolisten", "tcp", "-nolisten", "unix"]  # a socket's file would show outside our network
    with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        pc = PC(prefix, pictures, f":{server.stdout.readline().strip()}")
        try:
            pc.boot()
            yield pc
        except BaseException:
            pc.photograph("failure")
            raise
        finally:
            pc.run("--stop")
            server.terminate()


class PC:
    def __init__(self, prefix, pictures, display):
        self.prefix, self.pictures, self.display = prefix, pictures, display
        self.profile = prefix / "drive_c/users" / USER

    def boot(self):
        """With a desktop and a taskbar. They also keep Wine from shutting down between two programs."""
        self.run()
        self.set(r"HKCU\Software\Wine\Explorer", "Desktop", "shell")
        self.set(r"HKCU\Software\Wine\Explorer\Desktops", "shell", "1366x768")
        self.run("--stop")
        self.start("explorer", "/desktop=shell,1366x768")
        until(lambda: self.hands("search", "--name", "shell", check=False), "the desktop")

    def add_keys(self, characters):
        """A key for each. Wine reads the keyboard's map once, so xdotool cannot borrow one as it types."""
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        chinese = sorted(each for each in set(characters) if not each.isascii())
        for key, character in zip(_SPARE_KEYS[: len(chinese)], chinese, strict=True):
            symbol = ctypes.c_ulong(_UNICODE_SYMBOLS + ord(character))
            x11.XChangeKeyboardMapping(display, key, 1, ctypes.byref(symbol), 1)
        x11.XCloseDisplay(display)

    def path(self, windows_path):
        return self.prefix.joinpath("drive_c", *PureWindowsPath(windows_path).parts[1:])

    def windows_path(self, path):
        drive = self.prefix / "drive_c"
        inside = path.is_relative_to(drive)
        return str(PureWindowsPath("C:/", path.relative_to(drive)) if inside else PureWindowsPath("Z:", path))

    def start(self, *command, **streams):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        words = [self.windows_path(each) if isinstance(each, Path) else each for each in command]
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.Popen([PACKAGING / "wine", self.prefix, *words], env=environment, **quiet | streams)

    def run(self, *command, typed="", status=0, encoding="gbk"):
        """What it printed, once it has ended with `status`."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.start(*command, **pipes)
        printed, errors = process.communicate(typed.encode(encoding), PATIENCE_S)
        assert status in (None, process.returncode), (
            command,
            process.returncode,
            errors.decode(encoding, "replace"),
        )
        return printed.decode(encoding)

    def set(self, key, name, value, kind="REG_SZ"):
        self.run("reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f")

    def values(self, key):
        listed = self.run("reg", "query", key, status=None)
        return dict(re.findall(r"^ {4}(.+?) {4}REG_\w+ {4}(.*?)\r?$", listed, re.MULTILINE))

    def shortcuts(self):
        places = (self.prefix / name for name in ("drive_c/ProgramData", "drive_c/users", "home"))
        return sorted(link for place in places for link in place.rglob("*.lnk"))

    def uninstall(self, hive="HKLM"):
        """As Apps & features does. The uninstaller hands over to a copy of itself, and that is waited for."""
        self.run(self.values(f"{hive}\\{ENTRY}")["UninstallString"].strip('"'), "/S")
        until(
            lambda: not self.values(f"{hive}\\{ENTRY}") and "Un_A.exe" not in self.processes(), "the removal"
        )

    def processes(self):
        return self.run("wmic", "process", "get", "name", encoding="utf-16")

    def hands(self, *action, check=True):
        environment = os.environ | {"DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        command = ["xdotool", *map(str, action)]
        return subprocess.run(command, env=environment, check=check, capture_output=True, text=True).stdout

    def click(self, x, y, times=1):
        self.hands("mousemove", x, y, "click", "--repeat", times, "--delay", 60, 1)

    def press(self, *keys):
        self.hands("key", "--delay", 100, *keys)

    def screen(self):
        return ImageGrab.grab(xdisplay=self.display)

    def photograph(self, name):
        self.screen().save(self.pictures / f"{name}.png")

    def type(self, words):
        self.hands("type", "--delay", 60, "--", words)

    def settle(self, unlike=None):
        """The screen, once it has stopped changing, and is no longer `unlike`. A caret may blink."""

        def steady():
            first = self.screen()
            time.sleep(1)
            return (
                first
                if not _differ(first, self.screen()) and (not unlike or _differ(first, unlike))
                else None
            )

        return until(steady, "the screen")

    def on_first_or_last_page(self):
        """Of the installer's wizard."""
        return self.screen().getpixel(_BESIDE_WELCOME) == _SIDE_COLOUR

    def open_wizard(self, installer, *options):
        process = self.start(installer, *options)
        until(self.on_first_or_last_page, "the installer")
        self.click(*_BESIDE_WELCOME)
        return process

    def turn_page(self, picture, key="Return"):
        page = self.settle()
        self.photograph(picture)
        self.press(key)
        self.settle(unlike=page)


def _differ(one, other):
    return ImageChops.difference(one, other).convert("L").histogram()[0] < one.width * one.height - 60
