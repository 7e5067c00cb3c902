import shutil
from dataclasses import replace
from datetime import datetime

import pytest
from PIL import Image
from PySide6.QtCore import Qt

from app.station.instrument import Choices, Instrument
from app.ui.calibration.page import CalibrationPage
from app.ui.capture.camera_dialog import CameraDialog
from devices.calibration.history import CalibrationHistory
from devices.cameras.practice import draw_chart
from resources import FOLDER
from resources.language import Language
from tests.devices.cameras.pictures import with_exif
from tests.devices.test_photo import saved


@pytest.fixture
def open_page(qtbot, tmp_path):
    opened = []

    def make(practice=True):
        (data := tmp_path / "data").mkdir()
        instrument = Instrument(data, practice=True)
        if not practice:  # chosen while still in practice, so that no real camera is ever looked for
            (tmp_path / "camera").mkdir()
            instrument.choose(replace(Choices(), source="folder", folder=str(tmp_path / "camera")))
            instrument.link.close()
            instrument = Instrument(data, practice=False)
        history = CalibrationHistory(data)
        page = CalibrationPage(instrument, history, Language("en"))
        qtbot.addWidget(page)
        page.show()
        opened.append(instrument)
        return page, instrument, history

    yield make
    opened[0].link.close()


def told(qtbot, page, words):
    qtbot.waitUntil(lambda: words in page.advice.text(), timeout=20_000)


def test_the_nurse_is_guided_to_a_calibration(qtbot, open_page):
    page, instrument, history = open_page()
    instrument.mishaps.switch("cover", True)
    told(qtbot, page, "hidden")
    assert page.status.state.text() == "Not calibrated"
    instrument.mishaps.active = frozenset({"tint"})
    told(qtbot, page, "well placed")
    page.period.setCurrentIndex(1)
    with qtbot.waitSignal(page.changed, timeout=20_000):
        qtbot.keyClick(page.action, Qt.Key.Key_Space)
    calibration = history.in_force()
    assert calibration.after_00 < 1 < 5 < calibration.before_00
    assert (calibration.valid_hours, calibration.setup.aperture) == (168, "5.6")
    assert page.status.state.text() == "Calibrated"
    assert page.status.patches.calibration == calibration
    assert page.status.lamp.plot.listDataItems()[0].getData()[1].tolist() == [100]

    instrument.mishaps.switch("cover", True)
    page.action.click()
    page.action.click()
    told(qtbot, page, "Not calibrated. Part of the chart is hidden")
    assert history.all() == [calibration]


def test_a_pulled_cable_is_told_and_recovered_from(qtbot, open_page):
    page, instrument, _ = open_page()
    instrument.mishaps.switch("unplug", True)
    told(qtbot, page, "cable")
    instrument.mishaps.switch("unplug", False)
    told(qtbot, page, "well placed")


def save_chart(path, rgb=None, **exif):
    path.write_bytes(with_exif(saved(draw_chart() if rgb is None else rgb, "JPEG", quality=95), **exif))


def test_every_chart_from_a_watched_folder_reaches_the_calibration(qtbot, open_page, tmp_path):
    page, instrument, history = open_page(practice=False)
    told(qtbot, page, "camera's software")
    save_chart(tmp_path / "camera/1.jpg", draw_chart() // 6, taken=datetime(2020, 1, 1))  # a clock never set
    told(qtbot, page, "too dark")
    with qtbot.waitSignal(page.changed, timeout=20_000):
        save_chart(tmp_path / "camera/2.jpg")
    assert page.action.text() == "Calibrate again"
    page.action.click()
    with qtbot.waitSignal(page.changed, timeout=20_000):
        save_chart(tmp_path / "camera/3.jpg")
    assert len(history.all()) == 2 and not instrument.link.strays

    page.hide()
    save_chart(tmp_path / "camera/4.jpg")
    qtbot.waitUntil(lambda: len(instrument.link.strays) == 1, timeout=20_000)


def test_the_camera_is_chosen_without_a_visit(qtbot, open_page, tmp_path):
    page, _, history = open_page(practice=False)
    told(qtbot, page, "camera's software")
    (other := tmp_path / "other").mkdir()
    page.settings.click()
    dialog = page.findChild(CameraDialog)
    dialog.form.folder.setText(str(other))
    dialog.action.click()
    qtbot.waitUntil(lambda: page.camera.text() == "Folder other · DS01-B", timeout=20_000)
    with qtbot.waitSignal(page.changed, timeout=20_000):
        save_chart(other / "1.jpg")
    assert history.in_force()


def test_a_patients_photo_that_arrives_instead_goes_to_the_tray(qtbot, open_page, tmp_path):
    page, instrument, history = open_page(practice=False)
    told(qtbot, page, "camera's software")
    shutil.copyfile(FOLDER / "practice/tongue.jpg", tmp_path / "camera/1.jpg")
    told(qtbot, page, "No colour chart")
    assert "Unassigned" in page.advice.text()
    assert [capture.name for capture in instrument.link.strays] == ["1.jpg"]
    assert (tmp_path / "camera/1.jpg").exists()
    assert not history.all()


def test_so_does_a_face_that_passes_for_a_blurred_chart(qtbot, open_page, tmp_path, datasets):
    page, instrument, _ = open_page(practice=False)
    told(qtbot, page, "camera's software")
    shutil.copyfile(datasets / "face/framing/30cm.jpg", tmp_path / "camera/1.jpg")
    told(qtbot, page, "Not calibrated")
    assert [capture.name for capture in instrument.link.strays] == ["1.jpg"]
    assert "Unassigned" in page.advice.text() and (tmp_path / "camera/1.jpg").exists()


def test_a_chart_shot_outside_the_protocol_is_refused(qtbot, open_page, tmp_path):
    page, _, history = open_page(practice=False)
    told(qtbot, page, "camera's software")
    Image.fromarray(draw_chart()).save(tmp_path / "camera/1.jpg")
    told(qtbot, page, "Not calibrated. The photo does not record its")
    assert not history.all()
