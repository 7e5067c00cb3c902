"""The real installer, and a clinic's days with the program that it installs."""

import json
import subprocess
import sys
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageColor

from app import __version__
from app.records.records import open_records
from app.ui.theme import RAIL
from resources import FOLDER
from tests.app.ui.driver import pdf_text
from tests.packaging.windows.pc import ENTRY, files_in, passed, until
from tests.packaging.windows.rules import IN_USE
from tests.packaging.windows.station import Station
from tests.released.clinic import DOCTOR, FACTS, PASSWORDS, Clinic, unpack

INSTALLED = r"C:\医院 软件\望诊"
HOSPITAL, PHYSICIAN, PASSWORD, PATIENT = "仁和中医院", "李医师", "a long password", "欧阳䶮华"
BACKUPS, PHOTOS, REPORT = r"C:\备份", r"C:\照片", r"C:\报告.pdf"
_SEARCH_PATH = r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
_TRAINING_BOX, _ON_THE_RAIL = (607, 363), (44, 580)
_IN_THE_RECORDS = """
import sys
from pathlib import Path
sys.dont_write_bytecode = True
sys.path.append(sys.argv[1])
from tests.released.test_clinic import Clinic, Screener, assert_is_whole
from tests.released.upgraded import train_like_the_released_pack
with Clinic.open(data := Path(sys.argv[2])) as clinic:
"""


def check(pc, scratch, installer):
    pc.add_keys(INSTALLED + HOSPITAL + PHYSICIAN + DOCTOR + PATIENT + BACKUPS + PHOTOS + REPORT)
    search_path = pc.values(_SEARCH_PATH)
    set_another_programs_variables(pc)
    install_by_hand(pc, installer)
    use_the_shortcuts(pc)
    use_the_command(pc)
    station = set_up_the_station(pc)
    see_a_patient(pc, station)
    upgrade(pc, station, installer)
    lent, released = lend_the_tests(pc), unpack(pc.profile / "旧病历") / "data"
    open_released_records(pc, lent, released)
    work_as_a_desk(pc, scratch)
    try:
        train(pc, lent, released)
    finally:  # whose result does not rest on that of the training
        remove(pc, search_path)


def remove(pc, search_path):
    records = _sums(_records(pc))
    pc.uninstall()
    assert not pc.path(INSTALLED).exists() and not pc.shortcuts() and pc.values(_SEARCH_PATH) == search_path
    assert _sums(_records(pc)) == records
    with Clinic(open_records(_records(pc), PHYSICIAN, PASSWORD)) as clinic:
        assert not clinic.verify().problems and clinic.patient("W000001").identity.name == PATIENT
        (visit,) = clinic.records.visits.history(clinic.patient("W000001").id)
        assert visit.signed and {*visit.photos} == {"tongue", "face"}
    passed("removal leaves nothing of the program, and every byte of the records")


def _program(pc):
    return pc.path(INSTALLED) / "program"


def _records(pc):
    return pc.profile / "AppData/Local/wangzhen"


def _sums(folder):
    return {name: sha256((folder / name).read_bytes()).digest() for name in files_in(folder)}


def _python(pc, code, *arguments):
    return pc.run(_program(pc) / "python/python.exe", "-I", "-c", code, *arguments)


def _wangzhen(pc, *arguments, **how):
    """By its name alone, as a script would."""
    return pc.run("cmd", "/c", "wangzhen", *arguments, **how)


def _verify(pc, user, password, *data):
    options = "--json", "--user", user, "--password-stdin", *data
    found = json.loads(_wangzhen(pc, "records", "verify", *options, typed=password))
    return [found["patients"], found["visits"], found["files"]]


def set_another_programs_variables(pc):
    other = pc.path(r"C:\other")
    other.mkdir()
    for module in ("app", "json", "numpy", "sitecustomize"):
        (other / f"{module}.py").write_text("raise SystemExit(99)")
    folders = dict.fromkeys(("PYTHONHOME", "PYTHONPATH", "QT_PLUGIN_PATH"), r"C:\other")
    for name, value in (folders | {"QT_QPA_PLATFORM": "other", "PYTHONWARNINGS": "error"}).items():
        pc.set(r"HKCU\Environment", name, value)
    assert r"PYTHONHOME=C:\other" in pc.run("cmd", "/c", "set")


def install_by_hand(pc, installer):
    pc.open_wizard(installer)
    pc.turn_page("installer-welcome")
    pc.click(*_TRAINING_BOX)
    pc.turn_page("installer-components")
    pc.type(INSTALLED)
    pc.photograph("installer-folder")
    pc.press("Return")
    until(pc.on_first_or_last_page, "the installation")
    pc.turn_page("installer-finish")
    entry = pc.values(f"HKLM\\{ENTRY}")
    assert [entry[it] for it in ("InstallLocation", "DisplayVersion", "Training")] == [
        INSTALLED,
        __version__,
        "no",
    ]
    _close_window(pc, "望诊", "opened-by-the-installer")
    passed(f"the wizard installs {__version__} into {INSTALLED} by clicks and keys, and opens the station")


def _close_window(pc, title, picture):
    wait = (
        "import ctypes, sys, time\n"
        "while not ctypes.windll.user32.FindWindowW(None, sys.argv[1]): time.sleep(1)"
    )
    _python(pc, wait, title)
    pc.settle()
    pc.photograph(picture)
    pc.click(683, 304)  # to bring it to the front
    pc.press("alt+F4")
    until(lambda: "pythonw.exe" not in pc.processes(), f"{title} to close", 120)


def use_the_shortcuts(pc):
    (practice,) = (it for it in pc.shortcuts() if "练习" in it.name)
    assert [it.parent.name for it in pc.shortcuts()] == ["Programs", "Programs", "Desktop"]
    pc.start("start", practice)
    until(lambda: pc.screen().getpixel(_ON_THE_RAIL) == ImageColor.getrgb(RAIL), "the practice records")
    _close_window(pc, "望诊：练习模式", "practice")
    passed("the Start menu opens practice, whatever PYTHONHOME, PYTHONPATH and Qt's variables say")
    pc.start(_program(pc) / "python/pythonw.exe", "-I", "-m", "wangzhen_start", "--date")
    _close_window(pc, "望诊 Wangzhen", "cannot-start")
    passed("a station that cannot start says so in a window")


def use_the_command(pc):
    photos = [each for view in ("tongue", "face") for each in (f"--{view}", FOLDER / f"practice/{view}.jpg")]
    patient = "--name", PATIENT, "--age", "58", "--sex", "male"
    printed = _wangzhen(pc, "screen", *photos, *patient, "--json", "--lang", "en", "--pdf", REPORT)
    assert json.loads(printed)["tongue"]["lab"] and PATIENT in pdf_text(pc.path(REPORT).read_bytes())
    _keep_report(pc, "report-en")
    _wangzhen(pc, "screen", "--tongue", r"C:\none.jpg", status=2)
    passed("`wangzhen screen` gives JSON through a GBK pipe, a PDF, and its exit codes")


def _keep_report(pc, name):
    file = pc.pictures / f"{name}.pdf"
    file.write_bytes(pc.path(REPORT).read_bytes())
    pc.path(REPORT).unlink()


def set_up_the_station(pc):
    for folder in (BACKUPS, PHOTOS):
        pc.path(folder).mkdir()
    station = Station(pc, _program(pc))
    station.fill("Clinic name", HOSPITAL)
    station.fill("Your name", PHYSICIAN)
    station.fill("New password", PASSWORD)
    station.fill("Password again", PASSWORD)
    station.fill("Backup folder", BACKUPS)
    station.click("Create the records")
    station.click("I have printed it or written it down")
    station.click("Open the station")
    station.click("Watched folder")
    station.fill("Watched folder", PHOTOS)
    station.click("Use this camera")
    station.find("label", station.say("Folder {name}", name=pc.path(PHOTOS).name))
    station.click("Skip for now")
    return station


def see_a_patient(pc, station):
    station.register(PATIENT)
    for field, value in {"Height": "170", "Weight": "78", "Waist": "92", "Hip": "100"}.items():
        station.fill(field, value)
    pc.photograph("details")
    pc.press("F2")
    station.click("No to the rest")
    station.click("Yes, this patient is seated")
    for view in ("tongue", "face"):
        station.shoot(pc.path(PHOTOS), view)
    station.click("Review", "tab")
    station.click("Confirm the rest")
    pc.photograph("review")
    station.click("Sign")
    station.find("label", station.say("✓ Signed"))
    station.click("Save as PDF…")
    station.save_as(REPORT)
    station.find("label", station.say("Saved as {name}.", name=pc.path(REPORT).name))
    pc.photograph("report")
    words = pdf_text(pc.path(REPORT).read_bytes())
    assert all(each in words for each in (HOSPITAL, PHYSICIAN, PATIENT))
    _keep_report(pc, "report-zh")
    passed(f"{PATIENT} goes from registration to a signed PDF by clicks and keys")


def upgrade(pc, station, installer):
    """There is no earlier installer, so the installed version is given an earlier number and a file more."""
    program, stale = _program(pc), "python/Lib/site-packages/app/retired.py"
    (program / stale).touch()
    listed = program / "installed-files.txt"
    listed.write_bytes((stale.replace("/", "\\") + "\n").encode("utf-16-le") + listed.read_bytes())
    pc.set(f"HKLM\\{ENTRY}", "DisplayVersion", "0.0.1")
    pc.run(installer, "/S", status=IN_USE)
    station.click("Back to today's list")
    station.close()
    counts, records = _verify(pc, PHYSICIAN, PASSWORD), _sums(_records(pc))
    pc.run(installer, "/S", "/Training=yes")
    assert not (program / stale).exists() and list(program.parent.iterdir()) == [program]
    assert _sums(_records(pc)) == records and pc.values(f"HKLM\\{ENTRY}")["DisplayVersion"] == __version__
    assert _verify(pc, PHYSICIAN, PASSWORD) == counts
    station = Station(pc, program)
    station.log_in(PHYSICIAN, PASSWORD)
    station.find("cell", PATIENT)
    station.close()
    passed("an upgrade waits for the open station, and then keeps every byte of the records")


def lend_the_tests(pc):
    """A folder with the suite and pytest, and with nothing that the program should have brought itself."""
    lent = pc.path(r"C:\lent")
    lent.mkdir()
    (lent / "tests").symlink_to(FOLDER.parent / "tests")
    for name in ("pytest", "_pytest", "pluggy", "iniconfig", "pygments", "py"):
        source = Path(find_spec(name).origin)
        source = source.parent if source.stem == "__init__" else source
        (lent / source.name).symlink_to(source)
    return lent


def open_released_records(pc, lent, data):
    assert _verify(pc, DOCTOR, PASSWORDS[DOCTOR], "--data", data) == FACTS["verified"]
    _python(pc, _IN_THE_RECORDS + "    assert_is_whole(clinic)", lent, data)
    passed("the records of release 0.1.0 open whole")


def train(pc, lent, data):
    work = "    assert train_like_the_released_pack(clinic, Screener(), data.parent).folder.is_dir()"
    _python(pc, _IN_THE_RECORDS + work, lent, data)
    passed("the upgrade has added training, which makes a pack of made-up patients")


def work_as_a_desk(pc, scratch):
    data, desk = unpack(scratch / "server") / "data", pc.profile / "诊室"
    options = "--data", data, "--user", DOCTOR, "--password-stdin", "--listen", "127.0.0.1:0", "--pair", "1"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "app", "serve", *options], **pipes) as server:
        try:
            print(PASSWORDS[DOCTOR], file=server.stdin, flush=True)
            _join_and_work(pc, desk, json.loads(server.stdout.readline()))
        finally:
            server.terminate()
    with Clinic.open(data) as clinic:
        assert clinic.patient("W000002").identity.name == "欧阳中和" and not clinic.verify().problems
    passed("a Windows desk pairs with a Linux server, reads its records and adds a patient")


def _join_and_work(pc, desk, served):
    station = Station(pc, _program(pc), "--data", desk, "--lang", "en", language="en")
    station.click("Join another PC's records")
    station.fill("The records' PC", served["address"])
    station.fill("Pairing code", served["codes"][0])
    station.fill("This room's name", "Room 2")
    station.click("Pair")
    station.find("button", "Log in")
    station.log_in(DOCTOR, PASSWORDS[DOCTOR])
    station.click("Patients")
    station.find("label", "Find a patient to see their record.")
    station.fill("Search", "Wang Fang")
    station.find("cell", "Wang Fang")
    pc.photograph("desk-patients")
    station.click("Today")
    station.register("欧阳中和")
    pc.photograph("desk-details")
    station.close()
    patients, visits, files = FACTS["verified"]
    assert _verify(pc, DOCTOR, PASSWORDS[DOCTOR], "--data", desk) == [patients + 1, visits + 1, files]
