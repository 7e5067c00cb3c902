"""A backup goes only to its disk, and replaces only itself."""

import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from app.records.backup.disks import DiskAbsent
from app.records.backup.make import back_up, back_up_if_due
from app.records.backup.status import backup_status
from resources.language import UserError
from tests.app.records.clinic import found, signed, snapshot
from tests.app.records.mishaps import Disk, everything, everything_in
from tests.windows import WINDOWS


@pytest.fixture
def disk(records):
    return Disk(Path(records.settings().backup_folder))


def automatic(records):
    return back_up_if_due(records.session, records.settings().backup_folder, True, lambda: None)


@pytest.mark.parametrize("used", [False, True])
def test_nothing_is_written_where_the_disk_has_been(records, disk, tmp_path, monkeypatch, used):
    if used:
        automatic(records)
    (own,) = disk.mount_point.iterdir()
    others = [Path("backups"), Path("backups/a.wzb")]
    if WINDOWS:  # it has no links for ordinary users, but other names for the same folder
        others += [Path("BACKUPS"), Path("Backups/new")]
    else:
        (tmp_path / "link").symlink_to(disk.mount_point)
        others += [Path("link"), Path("link/new")]
    monkeypatch.chdir(tmp_path)
    disk.unplug()
    (records.folder / "backup.json").unlink(missing_ok=True)
    for out in (disk.mount_point, own, *others):
        with pytest.raises(DiskAbsent):
            back_up(records.session, out)
    with pytest.raises(DiskAbsent):
        automatic(records)
    status = backup_status(records.folder)
    assert status.absent and not status.same_disk and not disk.plug_in()
    assert back_up_if_due(records.session, str(disk.mount_point), False, lambda: None).verified


@pytest.mark.parametrize("name", ["", "all.wzb"])
@pytest.mark.slow
def test_a_disk_that_goes_at_any_step_fails_the_backup(records, disk, name):
    out = disk.mount_point / name
    back_up(records.session, out)
    signed(records)
    for count in range(100):
        try:
            back_up(records.session, out, disk.unplugging_at(count))
        except UserError:
            assert not disk.plug_in() and everything_in(out)
        else:
            break
    assert count > 4 and not disk.unplugged and everything_in(out) == everything(records)


def test_a_folder_with_a_dot_does_not_become_a_file_when_its_disk_is_absent(records, tmp_path):
    (out := tmp_path / "stick" / "2027.1").mkdir(parents=True)
    back_up(records.session, out)
    (disk := Disk(out.parent)).unplug()
    with pytest.raises(DiskAbsent):
        back_up(records.session, out)
    assert not disk.plug_in()


def test_a_mount_point_is_remembered_for_single_files_too(records, tmp_path, monkeypatch):
    (stick := tmp_path / "stick").mkdir()
    with monkeypatch.context() as mounted:
        mounted.setattr(
            os.path, "ismount", lambda path, real=os.path.ismount: Path(path) == stick or real(path)
        )
        back_up(records.session, stick / "monday.wzb")
    Disk(stick).unplug()
    for name in ("tuesday.wzb", "folder"):
        with pytest.raises(DiskAbsent):
            back_up(records.session, stick / name)
    assert not list(stick.iterdir())


def test_two_disks_take_turns_and_one_may_come_back_elsewhere(records, disk, tmp_path):
    automatic(records)
    disk.unplug()
    assert back_up(records.session, disk.mount_point, new_disk=True).verified and automatic(records)
    second = disk.mount_point.rename(tmp_path / "another letter")
    disk.mount_point.mkdir()
    disk.plug_in()
    assert automatic(records) and back_up(records.session, second)
    assert len(list(second.glob("*/snapshots/*"))) == 3


def test_choosing_an_absent_disk_again_does_not_mark_its_mount_point(records, disk, tmp_path):
    settings = records.settings()
    disk.unplug()
    records.save_settings(replace(settings, backup_folder=str(tmp_path / "meanwhile")))
    assert automatic(records)
    records.save_settings(settings)
    with pytest.raises(DiskAbsent):
        automatic(records)
    assert not disk.plug_in()


def test_a_backup_file_replaces_only_this_stations_own(records, disk, tmp_path):
    (files := tmp_path / "stick").mkdir()
    with found(tmp_path / "other")[0] as other:
        back_up(other.session, files / "theirs.wzb")
    automatic(records), automatic(records)
    (own,) = disk.mount_point.iterdir()
    shutil.make_archive(files / "zipped folder", "zip", own)
    (files / "letter.wzb").write_text("Dear colleague")
    (files / "cut.wzb").write_bytes((files / "theirs.wzb").read_bytes()[:-30])
    (os.link if WINDOWS else os.symlink)(files / "theirs.wzb", files / "link.wzb")
    with zipfile.ZipFile(files / "holiday.wzb", "w") as archive:
        archive.writestr("snapshots/000001.wzb", "the beach")
    before = snapshot(files)
    for path in [*before, max(own.glob("snapshots/*"))]:
        with pytest.raises(UserError, match="already exists"):
            back_up(records.session, path)
    assert snapshot(files) == before
    back_up(records.session, files / "ours.wzb")
    signed(records)
    back_up(records.session, files / "ours.wzb")
    assert everything_in(files / "ours.wzb") == everything(records)
    assert set(files.iterdir()) == {*before, files / "ours.wzb"}
