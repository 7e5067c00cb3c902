"""What lies beyond the ordinary visit, through the window, a paired desk and the commands.

    python -m tests.benchmarks.features [VISITS [window] [desk] [commands]]

VISITS may be up to 60,000. Each thing is done once, as the first time is the slowest.
A desk's server runs in this process too.
"""

import os
import random
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from app.records.access.rights import Role
from app.records.patients import search
from app.records.storage import schema
from app.tables.writer import write_table
from app.ui.background import Background
from app.ui.launch import open_window
from app.ui.records.import_preview import ImportPreview
from devices.photo import decode_photo
from models.risk.result import CONDITIONS, ORGANS
from resources.language import Language
from tests.app.records.clinic import DOCTOR, PASSWORD, register
from tests.app.rooms.department import Department, screener
from tests.app.rooms.people import Person
from tests.app.ui.driver import FACE, TONGUE, click, drop, fill, give_camera_folder, pause, until
from tests.benchmarks import records_scale
from tests.benchmarks.cold import compile_sources, whole
from tests.benchmarks.constitution import answers
from tests.benchmarks.pulse import Pulse, longest_of

VISITS = 600
ROWS = 10  # of a table with photos, and cases of a reader study
MOST_COPIED = 5000  # with more visits, the jobs that read every photo are left out
READER = "赵医师"


def build(records, count):
    """Copies of one real visit, each with its photos and a diagnosis of every condition."""
    records_scale.real_visit(records, screener())
    chance = random.Random(0)
    records.accounts.add(READER, PASSWORD, [Role.PHYSICIAN])
    with records.store.read() as connection:
        files = {row.name: row._asdict() for row in connection.execute(schema.files.select())}
        kept = [row.file for it in (schema.photos, schema.reports) for row in connection.execute(it.select())]
    originals = [files[name] for name in kept]

    def vary(rows):
        for patient in rows["patients"]:
            patient["training_consent"] = True
        for place, row in enumerate(rows["files"]):
            original = originals[place % len(originals)]
            row |= {**original, "name": row["name"], "owner_id": row["owner_id"]}
            records_scale.make((path := records.folder / row["name"]).parent)
            os.link(records.folder / original["name"], path)
        for visit in rows["visits"]:
            for condition in CONDITIONS:
                value = chance.choice(list(ORGANS) if condition == "organ" else ["yes", "no"])
                found = {"condition": condition, "value": value, "source": "test", "day": visit["listed_day"]}
                rows["diagnoses"].append({"visit_id": visit["id"], **found})

    returning = records.visits.get(records_scale.fill(records, count, vary=vary)[0], audited=False).patient
    for number in range(ROWS):  # a reader study takes no photo twice
        visit = records.visits.open(register(records, f"阅片{number}", training=True).id)
        records.visits.add_photo(
            visit, "tongue", decode_photo(TONGUE.read_bytes() + bytes(1 + number), "a.jpg")
        )
    return returning


def photo_table(folder, first):
    rows = (
        {"id": f"T{first + it}", "name": f"患者{first + it}", "age": 50, "consent": "yes"}
        | {"tongue": str(TONGUE), "face": str(FACE), "fatty_liver": ("yes", "no")[it % 2]}
        for it in range(ROWS)
    )
    columns = ["id", "name", "age", "consent", "tongue", "face", "fatty_liver"]
    write_table(path := folder / f"{first}.csv", columns, rows)
    return path


def in_a_visit(seat, patient):
    """Yields each thing's title and how to do it. The first is the baseline."""
    seat.open(seat.window.records.visits.open(patient.id).id)
    yield "Analysing two photos", partial(drop, seat.visit, TONGUE, FACE)
    for step in ("inquiry", "constitution", "advice", "follow_up"):
        yield f"Opening the step {step}", partial(seat.visit.go_to, step)
        if step == "inquiry":
            question = next(iter(seat.inquiry.rows.values()))
            yield "An answer to the inquiry", next(iter(question.buttons.values())).click
        elif step == "constitution":
            yield "An answer to the questionnaire", partial(seat.press, "3")
        elif step == "advice":
            yield "Taking a template", seat.advice.offer.take.click
    yield "The printed comparison", partial(click, seat.follow_up.print)
    seat.dialog().reject()
    seat.go_to("review")
    click(seat.review.confirm_rest)
    yield "Signing, until the report is shown", seat.sign
    click(seat.report.finish)


def in_the_department(seat):
    yield "Opening Patients", partial(click, seat.rail.buttons["patients"])
    yield "Opening Department", partial(click, seat.rail.buttons["department"])
    page = seat.pages["department"]
    for place in range(1, page.tabs.count()):
        yield f"Its tab {page.tabs.tabText(place)}", partial(page.tabs.setCurrentIndex, place)
    studies = next(it for it in page.built.values() if it.isVisible())
    yield "A new reader study", partial(click, studies.new)
    fill((design := seat.dialog()).name, f"Study {time.time()}")
    design.cases.setValue(design.cases.minimum())
    design.strangers_only.setChecked(False)
    for box in design.readers.boxes.values():
        box.setChecked(True)
    yield f"Drawing its {design.cases.value()} cases", partial(click, design.action)
    assert studies.job.outcome[1] == "good", studies.job.banner.text()
    until(studies.start.isEnabled)
    yield "Its first case", partial(click, studies.start)


def on_the_models_page(seat):
    yield "Opening Models", partial(click, seat.rail.buttons["models"])
    page = seat.pages["models"]
    yield "Another condition", partial(page.conditions.setCurrentRow, 1)
    for title, act in (
        ("Comparing the groups", partial(seat.press_button, "For a statistician…")),
        ("Opening Send to a study centre", page.send.trigger),
        ("Opening Study centre", page.centre.trigger),
    ):
        yield title, act
        seat.dialog().reject()


def in_the_settings(seat, folder, whole_store):
    yield "Opening Settings", partial(click, seat.rail.buttons["settings"])
    page = seat.pages["settings"]
    for place in range(1, page.tabs.count()):
        yield f"Its tab {page.tabs.tabText(place)}", partial(page.tabs.setCurrentIndex, place)
    page.tabs.setCurrentWidget(page.transfer.parent())
    table = photo_table(folder, first=len(list(folder.iterdir())) * ROWS)
    yield "Reading a table", partial(page.transfer.import_table, table)
    yield f"Importing its {ROWS} visits", partial(click, seat.dialog(ImportPreview).action)
    if whole_store:
        page.tabs.setCurrentIndex(0)
        yield "Verifying the records", partial(click, page.clinic.verify)


def wait(window):
    pause(1)
    while busy := next((it for it in window.findChildren(Background) if it.at_work), None):
        until(lambda: not (isValid(busy) and busy.busy), 600)


def use_the_window(data, patient, folder, whole_store):
    give_camera_folder(data)
    seat, warmed = Person(open_window(QApplication.instance(), data, Language("zh"))), []
    seat.window.warmed.connect(lambda: warmed.append(True))
    pause(100)
    seat.log_in(DOCTOR, PASSWORD)
    until(lambda: warmed)
    tours = [in_a_visit(seat, patient), in_the_department(seat)]
    tours += [on_the_models_page(seat)] if "models" in seat.rail.buttons else []
    tours += [in_the_settings(seat, folder, whole_store)]
    pulse, baseline = Pulse(""), None
    for title, act in (each for tour in tours for each in tour):
        pause(30)
        pulse.take()
        started, used = time.perf_counter(), time.process_time()
        act()
        wait(seat.window)
        clock, used = time.perf_counter() - started, time.process_time() - used
        baseline = baseline or clock
        pause(30)  # for the painting
        print(
            f"  {title}: {clock * 1e3:.0f} ms, {clock / baseline:.2f}x (processor: {used * 1e3:.0f} ms); "
            + longest_of(pulse.take()),
            flush=True,
        )
    seat.close()


def use_the_commands(data, folder, whole_store):
    login = "--data", data, "--user", DOCTOR, "--password-stdin"
    table, backup = photo_table(folder, first=10_000), folder / "backup"
    commands = {
        "screen, of two photos": ("screen", "--tongue", TONGUE, "--face", FACE),
        "constitution, of 1,000 rows": (
            *("constitution", answers(folder, 1000), "--form", "elderly", "--out", folder / "types.xlsx"),
        ),
        f"measure, of {ROWS} rows": ("measure", table, "--out", folder / "measured.xlsx"),
        f"records import, of {ROWS} rows": ("records", "import", table, *login),
        "pool status": ("pool", "status", *login),
        "records measurements": ("records", "measurements", folder / "measurements.csv", *login),
    }
    if whole_store:
        commands |= {
            "records backup": ("records", "backup", backup, *login),
            "records check-backup": ("records", "check-backup", backup, *login),
            "records export, as FHIR": (
                *("records", "export", folder / "fhir", "--identified", "--format", "fhir"),
                *("--patient", "00000001", *login),
            ),
        }
    compile_sources()
    baseline = None
    for title, arguments in commands.items():
        clock, used = whole("-m", "app", *arguments, typed=PASSWORD)
        baseline = baseline or clock
        print(f"  {title}: {clock:.2f} s, {clock / baseline:.2f}x (processor: {used:.2f} s)", flush=True)


def main(count=VISITS, *parts):
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
    search.readings, _ = cache(search.readings), QApplication([])
    parts, whole_store = parts or ("desk", "window", "commands"), int(count) <= MOST_COPIED
    with tempfile.TemporaryDirectory() as scratch, Department(Path(scratch)) as department:
        (folder := Path(scratch, "own")).mkdir()
        patient = build(department.records, int(count))
        if "desk" in parts:
            print("A paired desk")
            use_the_window(department.pair("desk", camera=False), patient, folder, whole_store)
        department.stop()
        if "window" in parts:
            print("The window on the records' PC")
            use_the_window(department.folder, patient, folder, whole_store)
        if "commands" in parts:
            print("The commands")
            use_the_commands(department.folder, folder, whole_store)


if __name__ == "__main__":
    main(*sys.argv[1:])
