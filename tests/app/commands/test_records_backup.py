import io
import json
import os

import pytest

from app.records.access.rights import Role
from app.records.entities import Consent
from app.records.records import open_records
from app.records.storage import keyring
from tests.app.records.clinic import (
    DOCTOR,
    NAME,
    NURSE,
    NURSE_PASSWORD,
    PASSWORD,
    QUICK_SCRYPT,
    found,
    register,
    signed,
)
from tests.app.records.mishaps import Disk, rot, tamper


@pytest.fixture
def records(tmp_path, monkeypatch, wangzhen):
    """Runs the command on records with one signed visit, and gives its exit code, output and errors."""

    def run(*words, secret=PASSWORD, data="data", user=DOCTOR):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{secret}\n"))
        return wangzhen("records", *words, "--data", tmp_path / data, "--user", user, "--password-stdin")

    monkeypatch.setattr(keyring, "SCRYPT_COST", QUICK_SCRYPT)
    made, run.code = found(tmp_path / "data")
    with made:
        signed(made, register(made, number="1", training=True))
    return run


def test_an_absent_disk_is_exit_2_until_a_new_one_is_declared(records, tmp_path):
    status, out, _ = records("backup", tmp_path / "usb" / "clinic")
    assert status == 0 and "Backed up and verified" in out and "same disk" in out
    Disk(tmp_path / "usb").unplug()
    status, out, error = records("backup", tmp_path / "usb" / "clinic")
    assert (status, out, error.count("\n")) == (2, "", 1) and "plugged in? To start afresh" in error
    assert not list((tmp_path / "usb").iterdir())
    assert records("backup", tmp_path / "usb" / "clinic", "--new-disk")[0] == 0
    assert records("backup", tmp_path / "usb" / "clinic", "--quick")[0] == 0


def test_verify_names_a_deleted_audit_entry_although_its_own_login_adds_one(records, tmp_path):
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as opened:
        last = opened.audit.entries()[0].number
        tamper(opened.store, f"DELETE FROM audit WHERE id = {last}")
    status, printed, _ = records("verify", "--json")
    (problem,) = json.loads(printed)["problems"]
    assert status == 2 and problem.startswith(f"Missing from the audit trail: entry {last}, between 20")


@pytest.mark.parametrize("name", ["usb", "all.wzb"])
def test_a_whole_backup_is_checked_without_the_records(records, tmp_path, name):
    records("backup", out := tmp_path / name)
    status, printed, _ = records("check-backup", out, "--json", data="nowhere", secret=records.code)
    assert (status, json.loads(printed)) == (0, {"ok": True, "snapshots": 1, "files": 3, "problems": []})
    rot(out if out.is_file() else min(out.glob("*/chunks/*/*")))
    status, printed, _ = records("check-backup", out)
    assert status == 2 and "is damaged" in printed and "verified" not in printed


def test_a_lost_photo_is_exit_2_with_its_patient_until_it_is_given_up(records, tmp_path):
    for path in (tmp_path / "data").glob("files/*/*"):
        path.unlink()
    status, out, error = records("backup", tmp_path / "usb")
    assert (status, out.count(NAME), error.count("\n")) == (2, 3, 1) and "verified" not in out + error
    assert all(what in out for what in ("tongue photo", "face photo", "signed report"))
    status, out, _ = records("restore", tmp_path / "usb", data="new")
    assert (status, out.count(NAME)) == (0, 3)
    status, out, _ = records("backup", tmp_path / "usb", "--accept-losses")
    assert status == 0 and "given up as lost: 3" in out


def test_only_the_records_own_administrator_restores_over_them(records, tmp_path):
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as opened:
        opened.accounts.add("前任", "a former password", [Role.ADMINISTRATOR])
    records("backup", tmp_path / "old.wzb")
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as opened:
        opened.accounts.disable("前任")
        opened.patients.record_consent(opened.patients.by_number("1").id, Consent(True, False))
    nurse = {"user": NURSE, "secret": NURSE_PASSWORD}
    nurses_code = records("init", data="own", **nurse)[1].strip()
    records("backup", tmp_path / "own.wzb", data="own", **nurse)
    for status, out, error in (
        records("restore", tmp_path / "own.wzb", **nurse),
        records("restore", tmp_path / "old.wzb", user="前任", secret="a former password"),
        records("restore", tmp_path / "old.wzb", secret="mistyped"),
    ):
        assert (status, out, error.count("\n")) == (2, "", 1) and "Only an administrator of" in error
    assert "already exists" in records("backup", tmp_path / "own.wzb")[2]
    assert records("restore", tmp_path / "old.wzb")[0] == 0
    assert records("export", tmp_path / "out.csv")[1].startswith("Exported 0")
    assert records("restore", tmp_path / "own.wzb", secret=f"{PASSWORD}\n{nurses_code}")[0] == 0


def test_a_recovery_code_that_could_not_be_shown_is_told(records, monkeypatch):
    (closed := io.StringIO()).write = lambda words: os.write(-1, b"")
    monkeypatch.setattr("sys.stdout", closed)
    status, _, error = records("init", data="new")
    assert status == 2 and "were created, but the recovery code could not be shown" in error
