"""The records on Windows, while another process holds each of their files just when it is needed."""

import io
import shutil

import pytest

from app.records.backup.check import check_backup
from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.maintenance.verify import verify
from app.records.records import open_records
from resources import FOLDER, held_files
from resources.language import UserError
from tests.app.records.clinic import DOCTOR, PASSWORD, found, path_of, photographed, render, signed
from tests.app.records.mishaps import add_pack, everything, rot
from tests.windows import Scanner, only_on_windows, other_program

pytestmark = only_on_windows


def test_from_the_first_start_to_a_restore_no_step_fails(tmp_path):
    data, usb = tmp_path / "病历", tmp_path / "U盘"
    with Scanner.watching(tmp_path) as scanner:
        with found(data, backups=usb)[0] as records:
            add_pack(data)
            kept, erased = signed(records), signed(records, seed=2)
            assert records.reports.pdf(kept.id, 1) == render(kept.signed)
            for out in (usb, tmp_path / "all.wzb"):
                back_up(records.session, out)
            records.refiling.erase(erased.patient.id)
            rot(path_of(records, kept.photos["tongue"]))
            for out in (usb, tmp_path / "all.wzb"):
                assert back_up(records.session, out).verified
            stored = everything(records)
        assert not check_backup(usb, DOCTOR, PASSWORD).problems
        assert not restore(tmp_path / "all.wzb", data, DOCTOR, PASSWORD).lost
        with open_records(data, DOCTOR, PASSWORD) as records:
            assert verify(records.session).ok and everything(records) == stored
    assert not scanner.missed and len(scanner.waited) > 20


def test_commands_read_and_write_their_files(tmp_path, wangzhen, records, monkeypatch):
    signed(records)
    records.close()
    (table := tmp_path / "表.csv").write_text("id,age,tongue\n1,50,舌.jpg\n", "utf-8")
    shutil.copy(FOLDER / "practice/tongue.jpg", tmp_path / "舌.jpg")
    login = ("--data", records.folder, "--user", DOCTOR, "--password-stdin")
    with Scanner.watching(tmp_path) as scanner:
        for command in (
            *2 * [("batch", table, "--out", tmp_path / "结果.csv")],
            *2 * [("segment", "--view", "tongue", tmp_path / "舌.jpg", "--out", tmp_path / "轮廓")],
            ("records", "import", table, *login),
            ("records", "export", tmp_path / "导出.xlsx", "--identified", *login),
        ):
            monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
            code, _, told = wangzhen(*command)
            assert code == 0, told
    assert not scanner.missed and len(scanner.waited) > 5


def test_a_file_that_stays_held_is_named_and_the_erasure_is_finished_later(records, monkeypatch):
    monkeypatch.setattr(held_files, "PATIENCE_S", 0)
    visit = photographed(records)
    path = path_of(records, visit.photos["tongue"])
    with other_program() as hold, pytest.raises(UserError, match=f"{path.name} is open in another program"):
        hold(path)
        records.refiling.erase(visit.patient.id)
    records.close()
    open_records(records.folder, DOCTOR, PASSWORD).close()
    assert not path.exists()
