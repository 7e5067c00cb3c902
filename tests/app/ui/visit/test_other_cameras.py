"""From the Camera dialog, through the chart, to a signed report."""

import io

import pytest
from PIL import Image

from app.records.access.rights import Role
from app.records.entities import Settings
from app.records.records import create_records
from app.ui.capture.camera_dialog import CameraDialog
from devices.cameras.practice import draw_chart
from devices.photo import read_photo
from resources.language import Language
from tests.app.ui.driver import FACE, PASSWORD, TONGUE, Driver, click, pdf_text, until
from tests.devices.cameras.digicam_server import running
from tests.devices.cameras.webcam import LAPTOP, LIGHT_BOX, Webcam, plug_in


@pytest.fixture
def seat(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr("app.ui.capture.camera_form.SOURCES", ("digicam", "video", "folder"))
    records, _ = create_records(tmp_path / "data", Settings("Clinic"), "Dr Li", PASSWORD, [Role.PHYSICIAN])
    records.close()
    seat = Driver.start(tmp_path / "data", Language("en"))
    seat.log_in("Dr Li")
    yield seat
    seat.close()


def open_dialog(seat, source):
    seat.show_page("calibration")
    click(seat.pages["calibration"].settings)
    dialog = seat.dialog(CameraDialog)
    click(dialog.form.source.buttons[source])
    return dialog


def calibrate_and_see_a_patient(seat, show):
    calibration, page = seat.pages["calibration"], seat.photos.capture
    show(draw_chart())
    until(lambda: "well placed" in calibration.advice.text())
    click(calibration.action)
    until(lambda: "well enough" in calibration.advice.text())
    visit_id = seat.open_new("Wang")
    seat.go_to("photos")
    until(lambda: page.state.visit_id == visit_id)
    show(read_photo(TONGUE).rgb)
    click(page.questions.all_no)
    until(page.controls.confirm.isEnabled)
    click(page.controls.confirm)
    until(lambda: page.state.view == "face")  # by the automatic shutter
    show(read_photo(FACE).rgb)
    until(lambda: seat.visit.step == "review")
    photos = seat.stored(visit_id).photos
    assert {view: bool(it.calibration) for view, it in photos.items()} == {"tongue": True, "face": True}
    assert "Wang" in pdf_text(seat.sign().pdf)


def test_a_canon_through_digicamcontrol(seat, tmp_path, monkeypatch):
    def show(rgb):
        Image.fromarray(rgb).save(file := io.BytesIO(), "JPEG", quality=95)
        program.scene = file.getvalue()

    with running(tmp_path, monkeypatch) as program:
        dialog = open_dialog(seat, "digicam")
        dialog.form.port.setValue(program.port)
        click(dialog.action)
        until(lambda: seat.pages["calibration"].camera.text() == "Canon EOS 1200D (digiCamControl) · DS01-B")
        calibrate_and_see_a_patient(seat, show)
        until(lambda: not program.live and not any(tmp_path.rglob("*.jpg")))
        seat.photos.capture._instrument.link.close()


def test_a_usb_video_camera(seat, monkeypatch):
    own, box = Webcam("Integrated Camera", (0x04F2, 0xB6BE)), Webcam(fps=5)
    plug_in(monkeypatch, own, box)
    dialog = open_dialog(seat, "video")
    device = dialog.form.video.device
    until(device.count)
    assert [device.itemText(n) for n in range(device.count())] == [LAPTOP, LIGHT_BOX]
    click(dialog.action)
    assert "Choose the light box's camera" in until(dialog.banner.text)
    device.setCurrentText(LIGHT_BOX)
    click(dialog.action)
    until(lambda: seat.pages["calibration"].camera.text() == f"{LIGHT_BOX} · UVC")
    calibrate_and_see_a_patient(seat, box.show)
    click(open_dialog(seat, "video").action)
    until(lambda: not seat.window.findChild(CameraDialog))
    until(lambda: seat.photos.capture._instrument.link.status.ready)
    assert (own.opened, box.opened) == (0, 1)  # saving the same choice keeps the lock, and its calibration
    seat.photos.capture._instrument.link.close()
