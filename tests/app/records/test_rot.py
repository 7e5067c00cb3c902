"""Rot on either side is mended from the other, or told. No verified backup fails to restore."""

import json
import random
import subprocess
import sys
import threading
from datetime import timedelta
from pathlib import Path

import pytest

from app.records.backup import layout, make, rereading
from app.records.backup.check import check_backup
from app.records.backup.make import FilesLost, RereadDepth, back_up, back_up_if_due
from app.records.backup.status import backup_status
from app.records.entities import Consent
from app.records.maintenance.verify import verify
from app.records.records import open_records, recover_records
from app.records.storage.pages import PAGE_BYTES, damaged_pages
from app.records.storage.store import put_setting
from app.station.tray import Tray
from resources import FOLDER
from resources.language import UserError, text
from tests.app.records.clinic import (
    DOCTOR,
    NAME,
    NURSE,
    NURSE_PASSWORD,
    PASSWORD,
    noise_photo,
    path_of,
    register,
    signed,
    stray,
)
from tests.app.records.mishaps import add_pack, everything, everything_in, page_of, restored, rot

pytestmark = pytest.mark.slow


@pytest.fixture
def usb(records):
    return Path(records.settings().backup_folder)


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(make, "SMALL_BYTES", dict.fromkeys(make.SMALL_BYTES, 0))


def snapshots(usb):
    return sorted(usb.glob("*/snapshots/*"))


def add_bulk(records, chunks):
    with records.store.write() as connection:
        put_setting(connection, "bulk", "x" * chunks * layout.CHUNK_BYTES)


def test_pages_are_judged_as_sqlcipher_judges_them(records):
    signed(records)
    path, chance = records.folder / "records.db", random.Random(0)
    with records.store.snapshot() as connection:
        pages = sorted(chance.sample(range(1, path.stat().st_size // PAGE_BYTES), 6))
        assert not list(damaged_pages(path, records.store.key))
        for page, at in zip(pages, (0, 2000, 4015, 4016, 4032, 4095), strict=True):
            rot(path, page * PAGE_BYTES + at)
        told = connection.exec_driver_sql("PRAGMA cipher_integrity_check").scalars().all()
    assert list(damaged_pages(path, records.store.key)) == pages == [int(it.split()[-1]) - 1 for it in told]


@pytest.mark.parametrize("depth", RereadDepth)
def test_a_page_that_rots_after_the_days_first_backup_is_mended(records, usb, depth, large):
    signed(records)
    back_up(records.session, usb)
    stored = everything(records)
    rot(records.folder / "records.db", page_of(records, "reports"))
    assert back_up(records.session, usb, depth=depth).repaired == 1
    assert everything_in(usb) == everything(records) == stored and verify(records.session).ok


@pytest.mark.parametrize("depth", RereadDepth)
def test_a_rotten_page_that_no_backup_has_fails_every_backup_and_prunes_nothing(records, usb, depth, large):
    visit = signed(records)
    back_up(records.session, usb)
    stored, good = everything(records), snapshots(usb)
    records.patients.record_consent(
        visit.patient.id, Consent(False)
    )  # the page's old version would undo this
    rot(records.folder / "records.db", page_of(records, "patients"))
    for out in (usb, usb, usb, usb, usb / "all.wzb"):
        with pytest.raises(UserError, match="are damaged"):
            back_up(records.session, out, depth=depth)
    assert snapshots(usb) == good and everything_in(usb) == stored and not (usb / "all.wzb").exists()
    assert "damaged" in str(backup_status(records.folder).problem)


@pytest.mark.parametrize("at", [3, 500, PAGE_BYTES + 9])
def test_rot_that_keeps_everyone_out_is_mended_at_the_login(records, usb, at):
    signed(records)
    back_up(records.session, usb)
    stored = everything(records)
    records.close()
    rot(records.folder / "records.db", at)
    with open_records(records.folder, DOCTOR, PASSWORD) as opened:
        back_up(opened.session, usb)
        assert everything(opened) == stored and verify(opened.session).ok


def test_the_last_tested_snapshot_outlives_a_fault_that_no_signature_shows(
    records, usb, clock, large, monkeypatch
):
    monkeypatch.setattr(rereading, "KEPT_DAYS", 2)
    signed(records)
    back_up(records.session, usb)
    stored, (good,) = everything(records), snapshots(usb)
    with records.store.read() as connection:
        connection.exec_driver_sql("ROLLBACK")
        for statement in ("PRAGMA foreign_keys = OFF", "DELETE FROM patients", "PRAGMA foreign_keys = ON"):
            connection.exec_driver_sql(statement)
    clock.ahead = timedelta(hours=1)
    for _ in range(5):
        assert not back_up(records.session, usb, depth=RereadDepth.DAILY).verified
    clock.ahead = timedelta(days=1)
    for depth in (RereadDepth.DAILY, RereadDepth.CLOSING, RereadDepth.WHOLE):
        with pytest.raises(UserError, match="are damaged"):
            back_up(records.session, usb, depth=depth)
    assert everything_in(good) == stored


@pytest.mark.parametrize("depth", [RereadDepth.WHOLE, RereadDepth.DAILY])
def test_every_shared_chunk_is_read_again_and_mended(records, usb, depth, large):
    add_bulk(records, 120)
    back_up(records.session, usb)
    chunks = sorted(usb.glob("*/chunks/*/*"))
    for path in chunks[::2]:
        rot(path)
    assert back_up(records.session, usb, depth=depth).repaired > 50
    assert everything_in(usb) == everything(records)


def test_a_check_finds_rot_in_any_snapshot_and_the_next_backup_clears_it(records, usb):
    signed(records)
    back_up(records.session, usb)
    signed(records, seed=4)
    back_up(records.session, usb)
    (root,) = usb.iterdir()
    second, first = (
        {root / layout.chunk_path(chunk) for chunks in contents.chunks.values() for chunk in chunks}
        for _, contents in layout.history(root, records.store.key)
    )
    assert "verified. Snapshots: 2. Photos and reports: 6" in str(check_backup(usb, DOCTOR, PASSWORD).summary)
    rot(min(first - second)), rot(min(usb.glob("*/files/*/*")))
    found = check_backup(usb, DOCTOR, PASSWORD)
    assert len(found.problems) == 2 and NAME in str(found.summary) and "verified" not in str(found.summary)
    assert "000001.wzb is damaged at chunks/" in str(found.problems[1])
    copied = back_up(records.session, usb)
    assert (copied.verified, copied.repaired, copied.dropped) == (True, 1, 1)
    assert not check_backup(usb, DOCTOR, PASSWORD).problems
    with pytest.raises(UserError, match="Only an administrator"):
        check_backup(usb, NURSE, NURSE_PASSWORD)


def test_a_check_passes_again_once_a_lost_photo_has_been_added_again(records, usb):
    visit = signed(records)
    path_of(records, visit.photos["tongue"]).unlink()
    with pytest.raises(FilesLost):
        back_up(records.session, usb)
    assert NAME in str(check_backup(usb, DOCTOR, PASSWORD).summary)
    records.visits.add_photo(visit, "tongue", noise_photo())
    assert back_up(records.session, usb).verified and not check_backup(usb, DOCTOR, PASSWORD).problems


def test_a_little_each_day_covers_every_photo_in_29_days_and_claims_no_more(records, usb, clock, large):
    for number in range(20):
        signed(records, seed=number)
    back_up(records.session, usb)
    stored, copies = everything(records), sorted(usb.glob("*/files/*/*"))
    for path in [*copies[::2], *sorted(records.folder.glob("files/*/*"))[1::2]]:
        rot(path)
    mended = []
    for day in range(1, 30):
        clock.ahead = timedelta(days=day)
        copied = back_up_if_due(records.session, str(usb), False, lambda: None)
        assert "verified" not in " ".join(map(str, copied.lines()))
        mended.append(copied.repaired)
    assert sum(mended) == len(copies) == 60 and max(mended) < 30
    assert copied.read_since == (clock() - timedelta(days=28)).date()
    assert everything_in(usb) == everything(records) == stored
    rot(copies[0])
    assert (
        back_up(records.session, usb, depth=RereadDepth.DAILY).repaired == 0
    )  # the day's share has been read


def test_a_check_of_many_hours_keeps_backing_up_and_may_be_stopped(records, usb, clock, large, monkeypatch):
    def compare(copier, row, real=make.Copier.compare):
        if row.name in old:
            if clock.ahead:
                raise UserError(text("Stopped."))
            clock.ahead = timedelta(hours=2)
            register(records, "后来")
        return real(copier, row)

    while len(list(records.folder.glob("files/*"))) < 2:
        stray(records, b"photo")
    old = [
        min(shelf.iterdir()).relative_to(records.folder).as_posix()
        for shelf in records.folder.glob("files/*")
    ]
    back_up(records.session, usb)
    monkeypatch.setattr(make.Copier, "compare", compare)
    with pytest.raises(UserError, match="Stopped"):
        back_up(records.session, usb)
    with restored(usb) as copy:
        assert copy.patients.search("后来") and not backup_status(records.folder).problem


@pytest.mark.parametrize("out", ["backups", "backups/all.wzb", "other", "other.wzb"])
@pytest.mark.parametrize("harm", [rot, Path.unlink])
def test_a_lost_photo_is_mended_from_whichever_backup_has_it(records, tmp_path, out, harm):
    visit = signed(records)
    back_up(records.session, tmp_path / ("backups/all.wzb" if "all" in out else "backups"))
    stored = everything(records)
    harm(path_of(records, visit.photos["face"]))
    assert back_up(records.session, tmp_path / out).repaired == 1
    assert everything_in(tmp_path / out) == everything(records) == stored


@pytest.mark.parametrize("out", ["backups", "all.wzb"])
def test_a_photo_lost_for_good_names_its_patient_and_blocks_nothing_else(records, tmp_path, out):
    visit, out = signed(records), tmp_path / out
    path_of(records, visit.photos["face"]).unlink()
    for seed in (4, 8):
        later = signed(records, register(records, "后来"), seed)
        with pytest.raises(FilesLost, match=f"{NAME}.*face photo"):
            back_up(records.session, out)
        with restored(out) as copy:
            assert copy.reports.pdf(later.id) == records.reports.pdf(later.id)
    status = backup_status(records.folder)
    assert (status.lost, status.problem) == (1, None) and NAME not in (
        records.folder / "backup.json"
    ).read_text()
    assert NAME in str(verify(records.session).summary)
    assert (
        back_up(records.session, out, accept_losses=True).given_up
        == back_up(records.session, out).given_up
        == 1
    )
    assert verify(records.session).ok and not backup_status(records.folder).lost
    assert not check_backup(out, DOCTOR, PASSWORD).problems


def test_a_photo_rotten_on_both_sides_is_not_forgotten_by_the_next_quick_backup(records, usb, large):
    visit = signed(records)
    back_up(records.session, usb)
    own = path_of(records, visit.photos["face"])
    rot(own), rot(next(usb.rglob(own.name)))
    for depth in (RereadDepth.WHOLE, RereadDepth.CLOSING, RereadDepth.DAILY):
        with pytest.raises(FilesLost):
            back_up(records.session, usb, depth=depth)
        assert everything_in(usb)


@pytest.mark.parametrize("out", ["backups", "all.wzb"])
def test_a_rotten_pack_is_mended_and_a_changed_one_is_backed_up(records, usb, tmp_path, out):
    pack = add_pack(records.folder)
    back_up(records.session, usb)
    stored = everything(records)
    rot(pack)
    assert back_up(records.session, tmp_path / out).repaired == 1
    assert everything_in(tmp_path / out) == everything(records) == stored
    pack.write_bytes(changed := pack.read_bytes()[::-1])
    assert back_up(records.session, tmp_path / out).repaired == 0 and pack.read_bytes() == changed


def test_any_rotten_byte_of_the_keyring_is_mended(records, usb, code):
    back_up(records.session, usb)
    records.accounts.reset_password(NURSE, "changed since")
    records.close()
    path, chance = records.folder / "keys.json", random.Random(0)
    whole = path.read_bytes()
    for at in [whole.index(b"1"), whole.index(b"16,"), *range(0, len(whole), 17)]:
        rot(path, at, 2 if at < 20 else chance.randrange(1, 256))
        with open_records(records.folder, DOCTOR, PASSWORD):
            assert json.loads(path.read_bytes()) == json.loads(whole)
    path.write_bytes(b"\0" * len(whole))
    with pytest.raises(UserError, match="password is wrong"):
        open_records(records.folder, NURSE, NURSE_PASSWORD)  # which the backup's keyring would still take
    recover_records(records.folder, code, NURSE, NURSE_PASSWORD).close()


def test_a_keyring_that_rots_while_open_reaches_no_backup_and_no_new_password(records, usb, code):
    path = records.folder / "keys.json"
    for act in (lambda: None, lambda: records.accounts.reset_password(NURSE, "changed since")):
        rot(path, path.read_bytes().index(b'"recovery":"') + 20)
        act()
        back_up(records.session, usb)
        assert everything_in(usb, code) == everything(records)


def test_a_photo_is_assigned_during_a_backup_without_waiting_for_it(records, usb):
    def step():
        if not assigned and list(usb.glob("*/files/*/*")):
            assigned.append(
                threading.Thread(target=Tray(records.session).assign, args=(photo, visit, "veins"))
            )
            assigned[0].start(), assigned[0].join(10)
            assert not assigned[0].is_alive()

    visit, assigned = signed(records), []
    photo = stray(records, noise_photo(9).original)
    back_up(records.session, usb, step)
    assert assigned and everything_in(usb) == everything(records)


def test_random_faults_leave_every_successful_backup_restorable():
    command = [sys.executable, "-m", "tests.benchmarks.backup_faults", "12"]
    ran = subprocess.run(command, cwd=FOLDER.parent, capture_output=True, text=True, timeout=300, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert json.loads(ran.stdout)["verified"] >= 2
