"""Backups and restores, driven in the real window."""

import threading

from app.records.backup.make import back_up
from app.records.entities import Consent
from app.records.records import open_records
from app.ui.login.cards import Login
from app.ui.login.page import LoginPage
from tests.app.records.clinic import (
    DOCTOR,
    NAME,
    NURSE,
    NURSE_PASSWORD,
    PASSWORD,
    found,
    path_of,
    register,
    signed,
)
from tests.app.records.mishaps import Disk, everything, everything_in, restored, rot, tamper
from tests.app.ui.records.test_pages import Desk, desk, link, quick_passwords, say  # noqa: F401


def test_a_check_mends_and_a_new_disk_and_a_loss_are_each_confirmed(desk, tmp_path):  # noqa: F811
    records, page, today = (
        desk.top.records,
        desk.page("settings").clinic,
        desk.top.workspace.today,
    )
    visit = signed(records)
    desk.click(page.back_up)
    assert not page.new_disk.isVisible() and not page.give_up.isVisible()
    rot(min(tmp_path.glob("usb/*/files/*/*")))
    desk.click(page.check)
    assert "verified" in page.job.banner.text() and "mended from the other copy: 1" in page.job.banner.text()
    assert everything_in(tmp_path / "usb") == everything(records)

    Disk(tmp_path / "usb").unplug()
    desk.click(page.back_up)
    today.backups.look()
    desk.settle()
    assert "plugged in" in today.backups.banner.text() and not list((tmp_path / "usb").iterdir())
    path_of(records, visit.photos["face"]).unlink()
    desk.click(page.new_disk)
    desk.click(desk.dialog.action)
    assert NAME in page.job.banner.text() and not page.new_disk.isVisible()
    desk.click(page.give_up)
    desk.click(desk.dialog.action)
    assert "given up as lost: 1" in page.job.banner.text() and not page.give_up.isVisible()


def test_verifying_lists_each_break_in_the_audit_trail(desk):  # noqa: F811
    page = desk.page("settings").clinic
    tamper(
        desk.top.records.store, "DELETE FROM audit WHERE id = 1; UPDATE audit SET account = 'x' WHERE id = 3"
    )
    desk.click(page.verify)
    assert "Missing from the audit trail: entry 1," in page.job.banner.text()
    assert "moved in the audit trail: entry 3," in page.problems.toPlainText()


def test_a_long_check_holds_up_neither_a_visit_nor_the_backup_on_closing(desk, tmp_path):  # noqa: F811
    def endless(cancellation):
        def step():
            begun.set()
            while True:
                cancellation.step()
                threading.Event().wait(0.01)

        back_up(records.session, tmp_path / "usb", step)

    records, page, begun = desk.top.records, desk.page("settings").clinic, threading.Event()
    page.job.start(endless)
    assert begun.wait(30)
    visit = signed(records)
    desk.top.close()
    desk.qtbot.waitUntil(lambda: desk.top.records is None, timeout=60_000)
    with restored(tmp_path / "usb") as copy:
        assert copy.visits.get(visit.id).signed


def test_restoring_over_records_asks_for_their_administrator(qtbot, tmp_path):
    with found(tmp_path / "data")[0] as records:
        patient = register(records, training=True)
        back_up(records.session, tmp_path / "old.wzb")
        records.patients.record_consent(patient.id, Consent(False))
    front = Desk(qtbot, login_page := LoginPage(tmp_path / "data", say))
    front.click(link(login_page, "Restore a backup"))
    sheet = login_page.sheet
    sheet.source.line.setText(str(tmp_path / "old.wzb"))
    sheet.name.setText(NURSE), sheet.password.setText(NURSE_PASSWORD)
    front.enter(sheet.password)
    assert "Only an administrator of" in sheet.banner.text()
    sheet.name.setText(DOCTOR), sheet.password.setText(PASSWORD)
    front.enter(sheet.password)
    assert isinstance(login_page.sheet, Login) and "Restored the backup" in login_page.sheet.banner.text()
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as records:
        assert not records.patients.get(patient.id).consent.photos
