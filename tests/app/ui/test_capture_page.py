from datetime import datetime
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QObject, Qt

from app.capture.flow import Stage
from app.records.entities import PreShotAnswers
from app.screening.screener import Screener
from app.station.filing import Filing
from app.station.station import CurrentLogin
from app.station.tray import Tray
from app.ui.background import Background
from app.ui.capture.camera_dialog import CameraDialog
from app.ui.capture.page import CapturePage
from app.ui.capture.skip_dialog import SkipDialog
from app.ui.capture.tray_dialog import TrayDialog
from app.ui.dialogs import Dialog
from app.ui.visit.current import CurrentVisit
from devices.cameras.camera import Capture
from resources.language import Language
from tests.app.capture.booth import open_booth, picture, screener
from tests.devices.cameras.bench import listening
from tests.devices.cameras.pictures import with_exif

LONG_MS = 60_000


class Nurse:
    def __init__(self, qtbot, booth):
        self.qtbot, self.booth = qtbot, booth
        station = SimpleNamespace(
            instrument=booth.instrument,
            has_camera=True,
            tray=Tray(booth.records.session),
            filing=Filing(booth.records.session),
            calibration_in_force=lambda: None,
        )
        self.holder, say = QObject(), Language("en")
        self.current = CurrentVisit(self.holder, CurrentLogin(booth.records), Screener(), say)
        self.page = page = CapturePage(station, self.current, screener(), say)
        qtbot.addWidget(page)
        with qtbot.waitActive(page):
            page.show()
            page.activateWindow()

    def leave(self):
        self.current.close()
        self.page.shut_down()
        for background in (*self.page.findChildren(Background), *self.holder.findChildren(Background)):
            background.finish()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=LONG_MS)

    def open(self, name="Li"):
        visit = self.booth.register(name)
        self.current.open(visit.id)
        self.wait(lambda: self.page.state.visit_id == visit.id)
        return visit

    def press(self, *keys):
        for key in keys:
            self.qtbot.keyClick(self.page.focusWidget(), key)

    def arm(self):
        visit = self.open()
        self.press(Qt.Key.Key_Return, Qt.Key.Key_Return)
        self.wait(lambda: self.page.state.stage is Stage.ARMED)
        return visit


@pytest.fixture
def nurse(qtbot):
    with open_booth(auto_shutter=False) as booth:
        nurse = Nurse(qtbot, booth)
        yield nurse
        nurse.leave()


def test_two_keys_take_both_photos(nurse):
    nurse.page.bar.auto.click()
    with nurse.qtbot.waitSignal(nurse.page.finished, timeout=LONG_MS):
        visit = nurse.arm()
    stored = nurse.booth.stored(visit)
    assert set(stored.photos) == {"tongue", "face"}
    assert stored.pre_shot == PreShotAnswers(hours_since_meal=2, stained=False, scraped=False, make_up=False)


def test_the_pedal_shoots_but_never_confirms(nurse):
    page, visit = nurse.page, nurse.open()
    nurse.press(Qt.Key.Key_Space)
    assert not page.questions.complete and not page.controls.confirm.isEnabled()
    nurse.press(Qt.Key.Key_Return, Qt.Key.Key_Space)
    nurse.wait(lambda: nurse.current.visit.pre_shot.stained is False)
    nurse.qtbot.wait(100)
    assert page.controls.confirm.hasFocus() and page.state.stage is Stage.CONFIRM
    nurse.press(Qt.Key.Key_Return)
    nurse.wait(lambda: page.state.can_shoot)
    nurse.press(Qt.Key.Key_Space)
    nurse.wait(lambda: page.controls.states["tongue"].text() == "Saved")
    assert list(nurse.booth.stored(visit).photos) == ["tongue"]


def test_scanning_the_next_patients_card_confirms_nobody(nurse):
    nurse.open()
    nurse.press(Qt.Key.Key_Return)
    assert nurse.page.controls.confirm.hasFocus()
    with nurse.qtbot.assertNotEmitted(nurse.page.controls.confirm.clicked):
        nurse.press(*"A002", Qt.Key.Key_Return)


def test_leaving_the_page_disarms(nurse):
    nurse.arm()
    nurse.page.hide()
    nurse.wait(lambda: nurse.page.state.stage is Stage.CONFIRM and nurse.booth.link.frame is None)


def test_the_next_patient_starts_with_nothing_of_the_last(nurse):
    page = nurse.page
    nurse.arm()
    nurse.wait(lambda: page.live_view.picture is not None)
    nurse.open("<b>Wang</b>")
    assert page.state.stage is Stage.CONFIRM and page.live_view.picture is None
    assert page.live_view.caption.startswith("<b>Wang</b>") and not page.questions.complete


def test_a_namesake_adds_a_question_and_no_click(nurse):
    page, visit = nurse.page, nurse.open("张伟")
    nurse.press(Qt.Key.Key_Return)
    assert page.instruction.text().endswith("Ask for the name.") and not page.controls.namesake.text()
    page.hide()
    nurse.booth.register("章玮")
    page.show()
    nurse.wait(lambda: "the name and the record number" in page.instruction.text())
    assert page.controls.namesake.text().endswith(visit.patient.identity.record_number)
    page.controls.confirm.click()
    nurse.wait(lambda: page.state.stage is Stage.ARMED)
    assert not page.controls.namesake.text()


def test_a_stain_is_stored_and_explained(nurse):
    visit = nurse.open()
    nurse.page.questions.choices["stained"].buttons[True].click()
    nurse.wait(lambda: not nurse.current.unsaved)
    assert nurse.booth.stored(visit).pre_shot == PreShotAnswers(stained=True)
    assert "not graded" in nurse.page.questions.note.text()


def test_skipping_needs_a_reason(nurse):
    visit = nurse.arm()
    nurse.page.controls.skip.click()
    dialog = nurse.page.findChild(SkipDialog)
    assert not dialog.action.isEnabled()
    nurse.qtbot.keyClicks(dialog.own, "Sore {mouth}")
    dialog.action.click()
    nurse.wait(lambda: nurse.page.state.view == "face")
    assert str(nurse.booth.stored(visit).pre_shot.skipped["tongue"]) == "Sore {mouth}"


def test_a_stray_is_looked_at_and_filed_and_another_discarded(nurse):
    page, visit = nurse.page, nurse.open()
    nurse.booth.link.strays.extend([Capture(picture("face"), "face.jpg"), Capture(b"damaged", "bad.jpg")])
    nurse.wait(lambda: page.bar.tray.text() == "Unassigned (2)")
    page.bar.tray.click()
    dialog = page.findChild(TrayDialog)
    nurse.wait(lambda: "damaged" in dialog.banner.text())
    dialog.discard.click()
    dialog.findChild(Dialog).action.click()
    nurse.wait(lambda: dialog.picture.picture is not None)
    assert not dialog.action.isEnabled()
    dialog.view.buttons["face"].click()
    dialog.action.click()
    nurse.wait(lambda: not page.bar.tray.isVisible())
    assert nurse.booth.records.visits.original(nurse.booth.stored(visit).photos["face"]) == picture("face")


def test_a_folder_is_chosen_and_an_old_photo_in_it_is_explained(qtbot, tmp_path):
    with open_booth(practice=False, source="folder") as booth:
        nurse = Nurse(qtbot, booth)
        nurse.wait(lambda: "Choose the folder" in nurse.page.bar.notice.text())
        nurse.page.bar.settings.click()
        dialog = nurse.page.findChild(CameraDialog)
        dialog.action.click()
        nurse.wait(dialog.banner.text)
        dialog.form.folder.setText(str(tmp_path))
        dialog.form.profile.setCurrentText("TFDA-1")
        dialog.action.click()
        nurse.wait(lambda: nurse.page.bar.name.text() == f"Folder {tmp_path.name} · TFDA-1")

        visit = nurse.arm()
        nurse.wait(lambda: listening(booth.link))
        (tmp_path / "old.jpg").write_bytes(with_exif(picture("tongue"), taken=datetime(2020, 1, 1)))
        nurse.wait(lambda: "earlier patient" in nurse.page.error.text())
        assert len(booth.tray()) == 1 and not booth.stored(visit).photos
        nurse.leave()
