"""The guide through camera, chart and a test shot."""

import threading
from dataclasses import replace
from datetime import datetime

import pytest
from PySide6.QtWidgets import QScrollArea

from app.records.access.rights import Role
from app.records.entities import Settings
from app.records.records import create_records
from app.records.storage import keyring
from app.rooms import discovery
from app.rooms.addresses import LOOPBACK
from app.self_check import check
from app.station.instrument import Instrument
from app.ui.language.switch import translate_qt
from app.ui.set_up.page import STEPS
from devices.calibration.calibrate import calibrate
from devices.cameras.camera import CameraError
from devices.cameras.practice import PracticeCamera, draw_chart
from devices.photo import decode_photo
from resources.language import Language
from tests.app.records.clinic import NURSE, NURSE_PASSWORD, QUICK_SCRYPT
from tests.app.rooms.department import Department
from tests.app.rooms.people import Person
from tests.app.ui.driver import PASSWORD, TONGUE, click, fill, until
from tests.devices.cameras.bench import listening, quick_canon, simulated_body
from tests.devices.cameras.pictures import plain_jpeg, with_exif
from tests.devices.cameras.webcam import Webcam, plug_in
from tests.devices.test_photo import saved

ENGLISH = Language("en")


@pytest.fixture
def seat(qapp, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(keyring, "SCRYPT_COST", QUICK_SCRYPT)
    monkeypatch.setattr(discovery, "own_hosts", lambda: [LOOPBACK])
    seat = Person.start(tmp_path / "data", ENGLISH)
    yield seat
    seat.close()
    translate_qt(qapp, ENGLISH)


@pytest.fixture
def tethered(monkeypatch):
    monkeypatch.setattr(Instrument, "_camera", lambda self: PracticeCamera(self.mishaps))


def verdict(seat):
    trial = seat.pages["set-up"].trial
    until(lambda: trial.state.concluded)
    return trial.instruction.text(), {aspect: it.text() for aspect, it in trial.remarks.items()}


def save_photo(seat, path, **exif):
    until(lambda: listening(seat.station.instrument.link))
    path.write_bytes(with_exif(TONGUE.read_bytes(), **exif))


def nothing_is_kept(seat):
    return not (seat.station.instrument.link.strays or seat.station.tray.all())


def test_a_new_station_goes_from_camera_to_chart_to_a_good_test_shot(tethered, seat, tmp_path):
    seat.create_records(tmp_path / "backups")
    guide, instrument = seat.pages["set-up"], seat.station.instrument
    files = {path for path in (tmp_path / "data").rglob("*") if path.is_file()}
    until(lambda: guide.camera.live_view.picture is not None)
    click(guide.camera.form.veins)
    click(guide.next)
    seat.sees("well placed")
    assert instrument.choices.veins and not page_area_scrolls(seat)
    click(guide.chart.action)
    until(lambda: "✓" in guide.tabs.tabText(1))

    instrument.mishaps.switch("blur", True)
    click(guide.next)
    until(lambda: "blurred" in guide.trial.instruction.text())
    seat.press("Space")
    said, remarks = verdict(seat)
    assert "would be refused" in said and "focus again" in remarks["picture"]
    assert "✓" not in guide.tabs.tabText(2)
    instrument.mishaps.switch("blur", False)
    click(guide.trial.action)
    until(lambda: guide.trial.state.passed)  # by the automatic shutter

    seat.switch_language()
    guide = seat.pages["set-up"]
    assert guide.trial.isVisible() and verdict(seat)[0] == "试拍合格，可以开始接诊。"
    assert not page_area_scrolls(seat)
    click(guide.next)
    assert seat.shown == "today" and nothing_is_kept(seat)
    new = {path for path in (tmp_path / "data").rglob("*") if path.is_file()} - files
    assert [path.parent.name for path in new if not path.name.startswith(".")] == ["calibrations"]


def page_area_scrolls(seat):
    area = seat.window.workspace.findChild(QScrollArea)
    return area.verticalScrollBar().maximum() or area.horizontalScrollBar().maximum()


def test_a_watched_folder_is_left_without_the_test_photo_and_never_without_a_patients(seat, tmp_path):
    seat.create_records(tmp_path / "backups")
    guide = seat.pages["set-up"]
    fill(guide.camera.form.folder, str(folder := tmp_path / "EOS"))
    click(guide.next)
    seat.sees("Choose the folder")
    assert guide.camera.isVisible()
    folder.mkdir()
    guide.tabs.setCurrentIndex(2)
    until(guide.trial.isVisible)
    save_photo(seat, folder / "1.jpg", iso=800, taken=datetime(2000, 1, 1))  # a clock that was never set
    _, remarks = verdict(seat)
    assert remarks["settings"] == "Set the camera's ISO to 200: the photo was taken with 800."
    save_photo(seat, folder / "2.jpg")
    until(lambda: "not calibrated" in guide.trial.instruction.text())
    assert "Go back to step 2" in verdict(seat)[1]["colour"]
    assert not any(folder.iterdir()) and nothing_is_kept(seat)

    click(guide.next)
    seat.window.lock()
    seat.log_in("Dr Li")
    assert seat.shown == "today"
    click(seat.rail.buttons["calibration"])
    seat.press_button("Set up the camera…")
    guide = seat.pages["set-up"]
    assert guide.camera.isVisible() and guide.camera.form.folder.text() == str(folder)
    guide.tabs.setCurrentIndex(2)
    until(lambda: "colleague" in guide.trial.instruction.text() and guide.trial._trial._request)
    save_photo(seat, folder / "3.jpg", taken=datetime(2010, 1, 1))
    assert "Unassigned" in verdict(seat)[0]
    until(seat.station.tray.all)


def test_a_shot_that_is_on_its_way_when_the_guide_is_left_is_not_kept(tethered, seat, tmp_path, monkeypatch):
    fired, sent, shoot = threading.Event(), threading.Event(), PracticeCamera.shoot

    def slowly(*arguments):
        capture = shoot(*arguments)
        fired.set()
        sent.wait(60)
        return capture

    monkeypatch.setattr(PracticeCamera, "shoot", slowly)
    seat.create_records(tmp_path / "backups")
    guide, link = seat.pages["set-up"], seat.station.instrument.link
    guide.go_to("test")
    until(fired.is_set)
    click(seat.rail.buttons["today"])
    until(lambda: not link._watchers)
    sent.set()
    link.close()
    assert nothing_is_kept(seat)


def test_a_usb_canon_says_what_it_lacks_at_every_step_and_never_fires_behind_the_lock(
    seat, tmp_path, monkeypatch
):
    pytest.importorskip("gphoto2")
    with simulated_body(tmp_path) as body:
        body.live_view_enabled = False
        canon = quick_canon(body, no_frame_s=0, busy_s=120)
        monkeypatch.setattr(Instrument, "_camera", lambda _: canon())
        seat.create_records(tmp_path / "backups")
        guide, link = seat.pages["set-up"], seat.station.instrument.link
        for step in STEPS:
            guide.go_to(step)
            seat.sees("enable it in the camera's menu")
        body.busy_presses = 1
        until(lambda: guide.trial.state.can_shoot)
        seat.press("Space")
        until(lambda: body.full_presses)
        permit, held = link._request.permit, threading.Event()
        guide.trial._background.run(lambda: held.wait(60))  # as by a slow frame
        seat.window.lock()
        try:
            with pytest.raises(CameraError):
                permit.check()
        finally:
            held.set()
            link.close()
        assert body.shots == 0


def test_a_video_cameras_calibration_is_nowhere_called_good_once_its_lock_has_ended(
    seat, tmp_path, monkeypatch
):
    plug_in(monkeypatch, webcam := Webcam(size=(600, 400)))
    webcam.show(draw_chart())
    seat.create_records(tmp_path / "backups")
    guide, instrument = seat.pages["set-up"], seat.station.instrument
    click(guide.camera.form.source.buttons["video"])
    until(guide.camera.form.video.device.count)
    guide.camera.form.video.device.setCurrentIndex(0)
    click(guide.camera.use)
    seat.sees("The camera answers")
    click(guide.next)
    click(guide.chart.action)
    until(lambda: "✓" in guide.tabs.tabText(1) and guide.chart.status.state.text() == "Calibrated")
    assert seat.station.calibration_in_force()

    webcam.plugged = False
    until(lambda: instrument.link.status.trouble)
    webcam.plugged = True
    until(lambda: instrument.link.status.ready)
    until(lambda: "✓" not in guide.tabs.tabText(1) and guide.chart.status.state.text() == "Not calibrated")
    assert check("calibration", tmp_path / "data", instrument).state == "warning"
    click(guide.skip)
    seat.sees("not calibrated today")
    instrument.choose(replace(instrument.choices, source="folder", folder=str(tmp_path / "camera")))
    assert seat.station.calibration_in_force() is None


def test_after_the_upgrade_the_chart_is_asked_for_and_names_all_that_must_be_set(seat, tmp_path):
    """The optimizer may have been on for the old chart, and is about to be switched off."""
    chart = saved(draw_chart(), "JPEG", quality=95)
    noted = calibrate(decode_photo(with_exif(chart), "chart.jpg")).calibration
    old = replace(noted, steered=False, setup=replace(noted.setup, lighting_optimizer=None))
    seat.create_records(tmp_path / "backups")
    seat.station.calibrations.add(old)
    assert "Auto Lighting Optimizer Off" in seat.pages["set-up"].camera.form._settings.text()
    click(seat.pages["set-up"].skip)
    seat.sees("not calibrated today")
    seat.press_button("Calibrate")
    until(lambda: "since the upgrade" in seat.pages["calibration"].status.summary.text())
    until(lambda: listening(seat.station.instrument.link))
    (tmp_path / "camera" / "1.jpg").write_bytes(with_exif(chart, optimizer=2, iso=400))
    seat.sees("ISO to 200")
    seat.sees("Auto Lighting Optimizer to Off")
    until(lambda: listening(seat.station.instrument.link))
    (tmp_path / "camera" / "2.jpg").write_bytes(with_exif(chart))
    until(seat.station.calibration_in_force)


def test_settings_that_were_taken_anew_are_not_forgotten_again(seat, tmp_path):
    seat.create_records(tmp_path / "backups")
    guide, instrument = seat.pages["set-up"], seat.station.instrument
    instrument.choose(replace(instrument.choices, profile="TFDA-1", site_values={"iso": "800"}))
    guide.camera.form.profile.setCurrentText("TFDA-1")
    click(guide.camera.form.relearn)
    click(guide.next)
    until(guide.chart.isVisible)
    instrument.learn_protocol(decode_photo(with_exif(plain_jpeg()), "chart.jpg"))
    assert instrument.choices.site_values["iso"] == "200" and not guide.camera.unsaved


def test_a_station_that_was_set_up_before_opens_at_today(qapp, tmp_path, monkeypatch):
    """It has no patient and no calibration, and is no more new for that."""
    monkeypatch.setattr(keyring, "SCRYPT_COST", QUICK_SCRYPT)
    create_records(tmp_path / "data", Settings("Renhe"), "Dr Li", PASSWORD, [Role.PHYSICIAN])[0].close()
    seat = Person.start(tmp_path / "data", ENGLISH)
    seat.log_in("Dr Li")
    assert seat.shown == "today"
    seat.close()


def test_a_room_is_guided_when_it_first_has_a_camera(seat, tmp_path):
    with Department(tmp_path) as department:
        link = "Join another PC's records"
        for camera, page in ((False, "today"), (True, "set-up"), (True, "today")):
            seat.fill_in_pairing(str(department.address), department.code(), "Room", camera, link)
            seat.pair()
            seat.log_in(NURSE, NURSE_PASSWORD)
            assert seat.shown == page
            for room in department.records.rooms.all():
                department.records.rooms.revoke(room.id)
            seat.is_locked()
            link = "Pair again"
