"""Records, a backup folder and a backup file as version 0.1.0 wrote them, with two signed visits."""

import json
import shutil

import pytest

from app.records.backup.check import check_backup
from app.records.backup.disks import DiskAbsent
from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.entities import Consent
from app.records.maintenance.verify import verify
from app.records.records import open_records
from resources.language import UserError
from tests.app.records.clinic import DOCTOR, NURSE, NURSE_PASSWORD, PASSWORD, signed, snapshot
from tests.app.records.mishaps import Disk, everything, everything_in
from tests.released.clinic import RELEASED


@pytest.fixture
def older(tmp_path):
    shutil.unpack_archive(RELEASED / "backups-of-0.1.0.zip", tmp_path)
    log = {"folder": str(tmp_path / "usb"), "succeeded_at": "2027-01-01T12:00:00Z", "sizes": {}}
    (tmp_path / "data" / "backup.json").write_text(json.dumps(log))
    return tmp_path


@pytest.mark.parametrize("name", ["usb", "all.wzb"])
def test_they_restore_whole_and_are_added_to(older, name):
    out, code = older / name, (older / "code.txt").read_text()
    assert not check_backup(out, "", code).problems
    with open_records(older / "data", DOCTOR, PASSWORD) as records:
        assert everything_in(out, code) == everything(records) and verify(records.session).files == 6
        photos = {path: path.stat().st_ino for path in out.glob("*/files/*/*")}
        signed(records, seed=8)
        copied = back_up(records.session, out)
        assert (copied.verified, copied.repaired, copied.dropped) == (True, 0, 0)
        assert everything_in(out, code) == everything(records)
    assert all(path.stat().st_ino == inode for path, inode in photos.items())
    assert check_backup(out, DOCTOR, PASSWORD).snapshots == (2 if name == "usb" else 1)


def test_a_disk_without_a_marker_is_missed_and_then_gets_one(older):
    disk = Disk(older / "usb")
    (own,) = disk.mount_point.iterdir()
    stray = shutil.copytree(own, older / "stray")
    with open_records(older / "data", DOCTOR, PASSWORD) as records:
        disk.unplug()
        with pytest.raises(DiskAbsent):
            back_up(records.session, disk.mount_point)
        assert not disk.plug_in() and back_up(records.session, disk.mount_point).verified
        disk.unplug()
        stray.rename(own)  # as that version left one under the mount point
        with pytest.raises(DiskAbsent):
            back_up(records.session, disk.mount_point)


def test_a_restore_over_them_asks_for_an_administrator_and_keeps_a_withdrawal(older):
    before = snapshot(older / "data")
    with pytest.raises(UserError, match="Only an administrator"):
        restore(older / "all.wzb", older / "data", NURSE, NURSE_PASSWORD)
    assert snapshot(older / "data") == before
    assert restore(older / "usb", older / "data", DOCTOR, PASSWORD).carried
    with open_records(older / "data", DOCTOR, PASSWORD) as records:
        records.patients.record_consent(records.patients.by_number("001").id, Consent(False))
    restore(older / "all.wzb", older / "data", DOCTOR, PASSWORD)
    with open_records(older / "data", DOCTOR, PASSWORD) as records:
        assert [records.patients.by_number(it).consent.training for it in ("001", "002")] == [False, True]
