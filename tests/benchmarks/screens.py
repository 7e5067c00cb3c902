"""Every screen of the running station in practice mode, as pictures, in both languages.

    xvfb-run -s "-screen 0 2732x1536x24" python -m tests.benchmarks.screens FOLDER [--manual]

`--manual` keeps only those that the manual shows. Set QT_SCALE_FACTOR=2 to see them at 200%.
"""

import argparse
from pathlib import Path

from PySide6.QtWidgets import QApplication, QTabWidget

from app.ui.workspace import PAGES
from resources.language import CODES, Language
from tests.app.ui.driver import Driver, click, pause, until
from tests.benchmarks.two_photos import arm

MANUAL = ("photos", "review", "risks", "report")
NAMES = {"en": "Practice patient C", "zh": "练习患者丙"}


def tour(seat, name):
    """Yields the name of each screen once it is shown."""
    until(lambda: seat.current.examined)
    for step in ("details", "review", "risks", "follow_up"):
        seat.go_to(step)
        yield step
    seat.go_to("review")
    seat.review.findings.setCurrentIndex(1)
    yield "review-face"
    click(seat.review.confirm_rest)
    seat.sign()
    yield "report"
    camera = arm(seat.window, name)
    until(lambda: camera.sight.cue and camera.sight.cue.steadiness > 0.1)
    yield "photos"
    for key in PAGES.keys() - {"visit"}:
        seat.show_page(key)
        pause(1500)
        yield key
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
        seat = Driver.start(None, Language(code))
        seat.ready()
        for screen in tour(seat, NAMES[code]):
            pause(300)
            if screen in MANUAL or not arguments.manual:
                seat.window.grab().save(str(arguments.folder / f"{screen}-{code}.png"))
        seat.close()


if __name__ == "__main__":
    main()
