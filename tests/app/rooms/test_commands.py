"""`wangzhen records` gives the same on a closed folder, on an open one, and on a paired one."""

import io
import json
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from app.records.access.rights import NotPermitted
from app.records.backup.check import check_backup
from app.records.backup.make import RereadDepth
from app.records.entities import Consent, Settings
from app.records.records import open_records
from app.rooms.addresses import Address
from app.rooms.host import DOOR
from app.self_check import check
from app.station.instrument import Instrument
from app.tables.reader import read_table
from app.transfer.export import ANONYMOUS_COLUMNS, TableExport, export
from app.transfer.importing import imports
from app.transfer.importing.archive import read_archive
from app.transfer.importing.imports import Imports, SentTable
from app.transfer.importing.writer import VisitWriter
from app.transfer.mask_export import MaskExport
from app.visit.signing import OnScreen, Signing
from models.findings.review import Review
from resources import FOLDER
from resources.language import UserError, text
from tests.app.records.archive import all_visits, table, take
from tests.app.records.clinic import DOCTOR, NAME, NURSE, PASSWORD, found, path_of, readable
from tests.app.rooms.department import PASSWORDS, eventually, screener
from tests.app.rooms.test_contract import SAY, examined_visit
from tests.windows import WINDOWS

TONGUE = FOLDER / "practice" / "tongue.jpg"
PEOPLE = ("id,name,age,date,weight", *(f"{n},{NAME}{n},5{n},2024-01-0{n},6{n}" for n in range(1, 6)))


def listens(address):
    with socket.socket() as probe:
        return probe.connect_ex((address.host, address.port)) == 0


@pytest.fixture
def command(monkeypatch, wangzhen):
    def command(data, *words, user=DOCTOR):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORDS[user]}\n"))
        return wangzhen("records", *words, "--data", data, "--user", user, "--password-stdin")

    return command


@pytest.fixture(params=["closed", "open", "paired"])
def site(request, department, command):
    """`run` gives a command, and `records` opens the records themselves for a while."""
    way, data = request.param, department.folder
    if way == "paired":
        data = department.pair("一诊室")
    else:
        department.host.switch(department.records.session, None)
    if way == "closed":
        department.stop()

    def run(*words, **named):
        assert way == "paired" or department.host._server is None
        answer = command(data, *words, **named)
        if way == "open":
            door = Address.parse((data / DOOR).read_text())
            eventually(lambda: not listens(door) and department.host._server is None)
            assert door.host == "127.0.0.1"
        return answer

    @contextmanager
    def records():
        if way == "closed":
            with open_records(data, DOCTOR, PASSWORD) as opened:
                yield opened
        else:
            yield department.records

    return SimpleNamespace(way=way, data=data, run=run, records=records)


def test_a_table_is_imported_once_corrected_and_verified(site, department, tmp_path):
    rows = [
        "id,name,date,weight,blood_pressure,tongue,face",
        f"1,{NAME},2024-01-01,60,120/80,{TONGUE},",
        f"1,{NAME},2024-02-01,61,120/80,1.jpg,2.jpg",
        "2,李四,2024-01-01,70,200/120,absent.jpg,",
        "3,王五,2024-01-01,70,120/80,table.csv,",
    ]
    status, out, errors = site.run("import", table(tmp_path, *rows), "--despite-quality")
    assert (status, out) == (2, "2 imported, 0 updated, 0 already known, 2 refused.\n")
    assert f"Row 4: There is no photo at {tmp_path / 'absent.jpg'}" in errors
    assert "Row 5: table.csv is not a JPEG" in errors and "Rows with an emergency: 1." in errors
    rows[1] = rows[1].replace(",60,", ",62,")  # to tell whose visit it is, the other row's photos are read
    out = site.run("import", table(tmp_path, *rows[:3]), "--despite-quality")[:2]
    assert out == (0, "0 imported, 1 updated, 1 already known, 0 refused.\n")
    with site.records() as records:
        first, second = sorted(all_visits(records), key=lambda it: it.opened_at)
        assert (first.intake.weight_kg, set(second.photos)) == (62, {"tongue", "face"})
        assert records.visits.original(first.photos["tongue"]) == TONGUE.read_bytes()
        assert first.screening.views["tongue"].analysed and not records.store.imports
        entry = next(it for it in records.audit.entries("1") if it.action == "imported")
        assert entry.room == ("一诊室" if site.way == "paired" else "")
        path_of(records, second.photos["face"]).unlink()
    status, out, _ = site.run("verify", "--json")
    verified = json.loads(out)
    assert (status, verified["visits"], verified["files"], len(verified["problems"])) == (2, 2, 3, 1)
    assert not readable([department.folder, site.data], NAME)


def files_in(folder):
    return {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def test_every_export_is_that_of_the_records_themselves(site, tmp_path):
    with site.records() as records:
        take(records, "id,name,training_consent,age,weight,tongue", f"7,={NAME},yes,56,60.5,0.jpg")
        examined = examined_visit(records)
        subject = examined.examinations["tongue"].subject
        records.visits.save_mask(examined.visit, "tongue", (subject.square, subject.labels))
        signed = Signing(records, screener()).sign(SAY, OnScreen(examined_visit(records), Review()))
        for visit in (examined.visit, signed):
            records.patients.record_consent(visit.patient.id, Consent(photos=True, training=True))
        seventh = records.patients.by_number("7").id
        forms = {(): (False, None), ("--identified",): (True, None), ("--patient", "7"): (True, seventh)}
        for number, how in enumerate(forms.values()):
            export(records.session, tmp_path / f"own{number}", *how)
    for number, flags in enumerate(forms):
        assert site.run("export", tmp_path / f"out{number}", *flags)[0] == 0
        written = files_in(tmp_path / f"out{number}")
        assert len(written) > 1 and written == files_in(tmp_path / f"own{number}")
    assert site.run("export", tmp_path / "fhir", "--identified", "--format", "fhir")[0] == 0
    assert [json.loads(it)["resourceType"] for it in files_in(tmp_path / "fhir").values()] == ["Bundle"]
    assert site.run("export", tmp_path / "dicom", "--identified", "--format", "dicom")[0] == 0
    assert [it[128:132] for it in files_in(tmp_path / "dicom").values()] == [b"DICM"] * 3
    assert site.run("masks", tmp_path / "masks")[1].startswith("Exported 1 corrected masks")
    assert sorted(it.suffix for it in (tmp_path / "masks" / "tongue").iterdir()) == [".json", ".png"]
    status, _, errors = site.run("export", site.data / "out.csv")
    assert status == 2 and "inside the folder" in errors


def test_a_backup_is_made_on_the_records_pc(site, tmp_path, monkeypatch):
    with site.records() as records:
        records.save_settings(Settings("Clinic", backup_folder=str(tmp_path / "disk")))
    status, out, _ = site.run("backup")
    assert status == 0 and out.startswith("Backed up and verified")
    assert check_backup(tmp_path / "disk", DOCTOR, PASSWORD).snapshots == 1
    monkeypatch.chdir(tmp_path)
    status, _, errors = site.run("backup", "one.wzb")
    if site.way == "paired":
        assert status == 2 and "only to the folder" in errors and not (tmp_path / "one.wzb").exists()
    else:
        assert status == 0 and not check_backup(tmp_path / "one.wzb", DOCTOR, PASSWORD).problems
    (tmp_path / "disk").rename(tmp_path / "unplugged")
    status, _, errors = site.run("backup")
    assert status == 2 and "--new-disk" in errors and not (tmp_path / "disk").exists()
    status, _, errors = site.run("verify", user=NURSE)
    assert status == 2 and "Only an administrator" in errors


def test_the_server_itself_refuses_a_nurse(department, tmp_path):
    nurse, sent = department.desk(NURSE), SentTable.of(read_archive(table(tmp_path, *PEOPLE)))
    importing = Imports(nurse.session, None)
    for refused in (
        lambda: importing._begin(sent, False),
        lambda: importing._go_on("", None),
        lambda: next(TableExport(nurse.session).portions(True, None, "photos")),
        lambda: next(MaskExport(nurse.session).portions(False)),
        lambda: nurse.upkeep.back_up(None, RereadDepth.DAILY),
        nurse.upkeep.verify,
        nurse.upkeep.backup_status,
    ):
        with pytest.raises(NotPermitted):
            refused()


def test_an_anonymous_export_sends_the_room_only_the_listed_columns(department):
    take(department.records, "id,name,training_consent,weight,description", f"1,{NAME},yes,60,{NAME}")
    (portion,) = TableExport(department.desk().session).portions(False, None, "photos")
    assert portion.cells.keys() <= {*ANONYMOUS_COLUMNS} and NAME not in str(portion)


@pytest.mark.parametrize("cut", ["server", "login"])
def test_an_import_that_is_cut_off_says_how_far_it_came_and_doubles_nothing(department, tmp_path, cut):
    desk, archive = department.desk(), read_archive(table(tmp_path, *PEOPLE))
    rows = Imports(desk.session, None).rows(archive)
    next(rows), next(rows)
    department.stop() if cut == "server" else desk.log_out()
    with pytest.raises(UserError, match="stopped after 2 of 5 rows"):
        next(rows)
    if cut == "server":
        department.boot()
        department.unlock()
    again = Imports(desk.log_in(DOCTOR, PASSWORD).session, None).rows(archive)
    assert [it.outcome for it in again] == ["known"] * 2 + ["imported"] * 3
    assert len(all_visits(department.records)) == 5


def test_a_row_under_way_at_a_cut_is_stored_once(department, cable, tmp_path, monkeypatch):
    archive, screen = read_archive(table(tmp_path, *PEOPLE)), VisitWriter.screen
    cut_off, other = department.desk(address=cable.address), department.desk(room="二诊室")
    begun = threading.Event()

    def screen_while_cut(*arguments):
        if not begun.is_set():
            cable.cut()
            begun.wait(1)  # time for the second import to overtake it, if it could
            begun.set()
        return screen(*arguments)

    monkeypatch.setattr(VisitWriter, "screen", screen_while_cut)
    with pytest.raises(UserError, match="stopped after 0 of 5 rows"):
        next(Imports(cut_off.session, None).rows(archive))
    assert [it.outcome for it in Imports(other.session, None).rows(archive)] == ["known", *["imported"] * 4]
    assert len(all_visits(department.records)) == 5


def test_an_export_outlasts_a_lock(department, tmp_path):
    take(department.records, *PEOPLE)
    desk = department.desk()
    export(desk.session, tmp_path / "all.csv", True, step=desk.log_out)
    assert len(read_table(tmp_path / "all.csv").rows) == 5


def test_a_photo_too_large_to_send_refuses_only_its_row(department, tmp_path, monkeypatch):
    monkeypatch.setattr(imports, "MOST_SENT_BYTES", 10)
    archive = read_archive(table(tmp_path, "id,weight,tongue", "1,60,0.jpg", "2,60,"))
    large, other = Imports(department.desk().session, None).rows(archive)
    assert "0.jpg is larger than" in str(large.problem) and other.outcome == "imported"


def test_a_stopped_export_leaves_nothing_and_holds_up_no_erasure(department, tmp_path):
    def stop():
        raise UserError(text("Stopped"))

    take(department.records, *PEOPLE)
    copying = department.records.store.copying
    with pytest.raises(UserError, match="Stopped"):
        export(department.desk().session, tmp_path / "out", True, step=stop)
    assert not files_in(tmp_path / "out") and copying.acquire(timeout=20)
    copying.release()


def test_a_paired_folder_gets_no_records_of_its_own_and_passes_the_self_check(department, command):
    desk = department.pair("一诊室", camera=False)
    before = files_in(desk)
    for words in (["init"], ["restore", "any.wzb"], ["recover"]):
        status, _, errors = command(desk, *words)
        assert status == 2 and "paired room" in errors and files_in(desk) == before
    instrument = Instrument(desk, practice=False, has_camera=False)
    with closing(instrument.link):
        checks = [check(part, desk, instrument) for part in ("camera", "calibration", "backup")]
    assert {it.state for it in checks} == {"good"} and str(department.address) in str(checks[-1].lines[0])


def test_commands_work_beside_a_real_server_and_from_a_folder_paired_with_it(tmp_path, command, wangzhen):
    found(data := tmp_path / "data")[0].close()
    serve = ("serve", "--listen", "127.0.0.1:0", "--pair", "1", "--user", DOCTOR, "--password-stdin")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "app", *serve, "--data", data], **pipes) as server:
        try:
            print(PASSWORD, file=server.stdin, flush=True)
            told, desk = json.loads(server.stdout.readline()), tmp_path / "desk"
            assert wangzhen("pair", told["address"], "--code", told["codes"][0], "--data", desk)[0] == 0
            assert command(desk, "import", table(tmp_path, *PEOPLE))[1].startswith("5 imported")
            assert command(desk, "export", tmp_path / "all.xlsx", "--identified")[0] == 0
            assert len(read_table(tmp_path / "all.xlsx").rows) == 5
            assert command(data, "verify")[:2] == command(desk, "verify")[:2]
            assert "5 patients" in command(desk, "verify")[1]
            assert command(data, "backup", tmp_path / "one.wzb")[0] == 0
        finally:
            server.terminate()  # which Windows lets no program catch
    assert server.returncode == (1 if WINDOWS else 0) and not readable([data, desk], NAME)
