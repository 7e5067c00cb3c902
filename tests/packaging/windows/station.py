"""Working the installed station's window with the mouse and the keyboard."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from app.capture.flow import _ASK_TO_SHOOT
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from resources.language import Language
from tests.packaging.windows.pc import until

WAIT_S = 180
_WINDOWS_DIALOG = "#32770"


class Thing(NamedTuple):
    kind: str
    words: str
    x: int
    y: int
    value: object


class Station:
    def __init__(self, pc, program, *arguments, language="zh"):
        self.pc, self.say = pc, Language(language)
        self._seen = pc.path(r"C:\seen.json")
        self._seen.unlink(missing_ok=True)
        onlooker = Path(__file__).with_name("onlooker.py").resolve()
        self.process = pc.start(program / "python/pythonw.exe", "-I", onlooker, *arguments)

    def look(self):
        """Afresh, and after whatever was done before."""
        for _ in range(2):
            self._seen.unlink(missing_ok=True)
            until(lambda: self._seen.exists() or self.process.poll() is not None, "the window", WAIT_S)
            assert self.process.poll() is None, "the station has ended"
        with suppress(FileNotFoundError):
            return [Thing(*each) for each in json.loads(self._seen.read_bytes())]
        return []

    def find(self, kind, words):
        """The one that reads just so, or else the shortest that has the words."""

        def found():
            things = [it for it in self.look() if it.kind == kind and words.lower() in it.words.lower()]
            return min(things, key=lambda it: len(it.words), default=None)

        return until(found, f"the {kind} {words}", WAIT_S)

    def click(self, english, kind="button"):
        thing = self.find(kind, self.say(english))
        self.pc.click(thing.x, thing.y)

    def fill(self, english, typed):
        field = self.find("field", self.say(english))
        self.pc.click(field.x, field.y)
        self.pc.press("ctrl+a")
        self.pc.type(typed)
        until(lambda: typed in [it.value for it in self.look()], f"{typed} in {english}", 20)

    def log_in(self, name, password):
        self.fill("Name", name)
        self.fill("Password", password)
        self.click("Log in")
        self.find("button", self.say("New patient"))

    def register(self, name):
        self.click("New patient")
        self.fill("Name", name)
        self.click("male")
        self.fill("Age or date of birth", "58")
        self.click("Agrees to photos of the tongue and face")
        self.click("Register and start the visit")
        self.find("field", self.say("Height"))

    def shoot(self, folder, view):
        """As the camera's own software does it, once the station asks for that view."""
        self.find("label", self.say(_ASK_TO_SHOOT[view]))
        file = folder / f"{view}.JPG"
        file.write_bytes(PracticeCamera(SimulatedFaults()).shoot(view).data)
        until(lambda: not file.exists(), f"the {view} to be taken in", WAIT_S)

    def save_as(self, path):
        self.find("window", _WINDOWS_DIALOG)
        self.pc.settle()
        self.pc.press("Home", "shift+End")
        self.pc.type(path)
        self.pc.press("Return")
        until(self.pc.path(path).exists, path, WAIT_S)

    def close(self, asked=False):
        self.pc.press("alt+F4")
        if asked:
            self.click("Close anyway")
        assert self.process.wait(WAIT_S) == 0
