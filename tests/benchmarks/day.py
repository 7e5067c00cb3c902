"""A day in the window: the longest stall, and whether memory stays flat. Give a count for a shorter day.

Each patient is registered, measured, given two 18 MP photos, reviewed, signed and printed to a file. Every
tenth is also zoomed to full size. The records are real encrypted ones, in a temporary folder.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.records.access.rights import Role
from app.records.entities import Settings
from app.records.records import create_records
from app.ui.launch import open_window
from app.ui.paper import a4_printer
from app.ui.printing import Printing
from models.subject import VIEWS
from resources.language import Language
from tests.app.ui.driver import PASSWORD, Driver, click, drop, fill, give_camera_folder, pause, until
from tests.benchmarks.pulse import Pulse
from tests.benchmarks.visit import camera_jpeg

PATIENTS = 200


def memory_mb(field="VmRSS"):
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def arrive(seat, number):
    """Yields the name of each thing before doing it, as a user's actions come one at a time."""
    yield "registering"
    click(seat.today.register)
    registration = seat.dialog()
    yield "registering"
    fill(registration.identity.name, chr(0x4E00 + 7 * number) + chr(0x6000 + 11 * number))
    click(registration.identity.sex.buttons["female"])
    fill(registration.identity.born, str(35 + number % 35))
    registration.consent.photos.setChecked(True)
    yield "opening the visit"
    click(registration.action)
    until(lambda: seat.current.visit and seat.visit.isVisible())
    for name, typed in {"height": 160, "weight": 55 + number % 20, "waist": 84, "hip": 97}.items():
        yield "typing"
        fill(seat.details.form.lines[name], str(typed))
    click(seat.details.form.choices["chest_pain"].buttons["atypical"])
    click(seat.details.form.rest_no)
    yield "going to the photos"
    click(seat.details.form.next)


def visit(seat, number, photos, paper):
    yield from arrive(seat, number)
    yield "analysing"
    drop(seat.visit, *photos)
    seat.settle()
    assert all(view.analysed for view in seat.current.screening.views.values())
    if number % 10 == 0:
        yield "zooming"
        seat.review.photo.photo.zoom_by(8)
        seat.settle()
    yield "reviewing"
    click(seat.review.confirm_rest)
    yield "reading the risks"
    seat.go_to("risks")
    yield "signing"
    seat.sign()
    yield "printing"
    Printing.of(seat.report).printer = a4_printer()
    Printing.of(seat.report).printer.setOutputFileName(str(paper))
    click(seat.report.print)
    seat.settle()
    yield "going back to the list"
    click(seat.report.finish)


def main(patients=PATIENTS):
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["CUPS_SERVER"] = str(folder / "no-printers.sock")
        photos = [folder / f"{view}.jpg" for view in VIEWS]
        for view, path in zip(VIEWS, photos, strict=True):
            path.write_bytes(camera_jpeg(view))
        Path("/proc/self/clear_refs").write_text("5")  # making those is no part of the station's peak
        create_records(folder / "data", Settings("Clinic"), "Li", PASSWORD, [Role.PHYSICIAN])[0].close()
        give_camera_folder(folder / "data")
        seat, warmed = Driver(open_window(application, folder / "data", Language("zh"))), []
        seat.window.warmed.connect(lambda: warmed.append(True))
        pause(20)
        pulse = Pulse("opening")
        seat.log_in("Li")
        until(lambda: warmed)
        pulse.report("Logging in and loading")
        memory, start = [], time.perf_counter()
        for number in range(patients):
            for doing in visit(seat, number, photos, folder / "paper.pdf"):
                pause(15)
                pulse.doing = doing
            seat.window.idle.touch()
            memory.append(memory_mb())
        pulse.report(f"{patients} patients, {(time.perf_counter() - start) / patients:.2f} s each", each=True)
        tenth = max(patients // 10, 1)
        early, late = statistics.median(memory[tenth : 2 * tenth]), statistics.median(memory[-tenth:])
        peak = memory_mb("VmHWM")
        print(f"Memory: {early:.0f} MB in the second tenth, {late:.0f} MB in the last, peak {peak:.0f} MB")
        seat.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
