"""Every screen and dialog of the running station, as pictures, in both languages.

    xvfb-run -s "-screen 0 2732x1536x24" python -m tests.benchmarks.screens FOLDER [--manual]

`--manual` keeps only those that the manual shows. Set QT_SCALE_FACTOR=2 to see them at 200%.
"""

import argparse
import tempfile
from pathlib import Path

from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton, QTabWidget

from app.ui.set_up.page import STEPS as SET_UP_STEPS
from app.ui.workspace import PAGES
from resources.language import CODES, Language
from tests.app.ui.driver import FACE, PASSWORD, TONGUE, Driver, click, fill, pause, until
from tests.benchmarks.two_photos import arm

MANUAL = ("photos", "review", "risks", "report")
NAMES = {"en": "Practice patient C", "zh": "练习患者丙"}


def dialogs(seat, screen, *others):
    """Opens each dialog that a button in sight leads to, except Qt's own."""
    asking = [each for each in seat.window.findChildren(QPushButton) if each.text().endswith("…")]
    for place, each in enumerate(
        each for each in (*asking, *others) if each.isVisible() and each.isEnabled()
    ):
        click(each)
        if not isinstance(dialog := seat.dialog(), QFileDialog | QPrintDialog):
            yield f"{screen}-dialog-{place}"
        dialog.reject()
        pause(100)


def follow_link(login_page):
    click(login_page.sheet.findChildren(QPushButton)[-1])
    until(login_page.sheet.isVisible)


def gate_tour(seat, folder):
    """What practice does not have: the way in, the accounts and signing with a PIN."""
    login_page = seat.window.login_page
    yield "first-start"
    follow_link(login_page)
    yield "restore"
    follow_link(login_page)
    first = login_page.sheet
    first.physician.setChecked(False)
    for line in (first.clinic, first.name, first.password.first, first.password.again):
        fill(line, PASSWORD)
    fill(first.backups.line, str(folder))
    click(first.action)
    until(lambda: login_page.sheet is not first)
    yield "recovery-code"
    login_page.sheet.kept.setChecked(True)
    click(login_page.sheet.action)
    seat.ready()
    for step in SET_UP_STEPS:
        seat.pages["set-up"].go_to(step)
        yield f"set-up-{step}"
    seat.show_page("today")
    yield "first-day"
    seat.show_page("settings")
    settings = seat.pages["settings"]
    for tab in (1, settings.tabs.count() - 1):
        settings.tabs.setCurrentIndex(tab)
        pause(300)
        settings.accounts.listing.point_at(0)
        yield from dialogs(seat, f"accounts-{tab}")
    seat.open_new("Ouyang Xiaoming 欧阳晓明", TONGUE, FACE)
    yield "review-by-nurse"
    yield from dialogs(seat, "signing", seat.review.sign)
    seat.window.lock()
    yield "locked"
    follow_link(login_page)
    yield "forgotten-password"


def tour(seat, name):
    """Yields the name of each screen once it is shown."""
    seat.ready()
    until(lambda: seat.current.examined)
    for step in ("details", "review", "risks", "follow_up"):
        seat.go_to(step)
        yield step
    seat.go_to("review")
    seat.review.findings.setCurrentIndex(1)
    yield "review-face"
    yield from dialogs(seat, "review")
    seat.review.findings.setCurrentIndex(2)
    yield "review-pulse"
    click(seat.review.confirm_rest)
    seat.sign()
    yield "report"
    yield from dialogs(seat, "report")
    camera = arm(seat, name)
    until(lambda: camera.state.cue and camera.state.cue.steadiness > 0.1)
    yield "photos"
    yield from dialogs(seat, "photos")
    for key in PAGES.keys() - {"visit"}:
        seat.show_page(key)
        pause(1500)
        if key == "patients":
            seat.pages[key].finder.matches.point_at(0)
        yield key
        others = {"today": [seat.today.register]}.get(key, [])
        if key == "patients":
            others = [seat.pages[key].buttons[name] for name in ("diagnoses", "versions")]
        yield from dialogs(seat, key, *others)
        for tabs in seat.pages[key].findChildren(QTabWidget)[:1]:
            for place in range(1, tabs.count()):
                tabs.setCurrentIndex(place)
                yield f"{key}-{place}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--manual", action="store_true")
    arguments, _application = parser.parse_args(), QApplication([])
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for code in CODES:
        with tempfile.TemporaryDirectory() as scratch:
            for data in (None,) if arguments.manual else (None, Path(scratch, "data")):
                seat = Driver.start(data, Language(code))
                for screen in gate_tour(seat, Path(scratch, "backups")) if data else tour(seat, NAMES[code]):
                    pause(300)
                    shown = next((d for d in seat.window.findChildren(QDialog) if d.isVisible()), seat.window)
                    if screen in MANUAL or not arguments.manual:
                        shown.grab().save(str(arguments.folder / f"{screen}-{code}.png"))
                seat.close()


if __name__ == "__main__":
    main()
