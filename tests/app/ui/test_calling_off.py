"""The shutter does not fire once the nurse has left a patient, however busy the flow's thread is."""

import threading

import pytest
from PySide6.QtCore import Qt

from devices.cameras.camera import CameraError
from devices.cameras.practice import PracticeCamera
from tests.app.ui.test_capture_page import nurse  # noqa: F401

LEAVING = {
    "another patient": lambda her: her.current.open(her.booth.register("Wang").id),
    "another page, or the lock": lambda her: her.page.hide(),
    "parking": lambda her: her.page.controls.park.click(),
    "closing": lambda her: her.page.shut_down(),
}


@pytest.mark.parametrize("how", LEAVING)
def test_leaving_calls_off_a_shot_that_is_still_focusing(nurse, monkeypatch, how):  # noqa: F811
    focusing, disk_answers, refusals = threading.Event(), threading.Event(), []

    def hunt(camera, scene, permit):
        focusing.set()
        with pytest.raises(CameraError) as refusal:
            permit.check(after_s=120)
        refusals.append(refusal.value)
        raise refusal.value

    monkeypatch.setattr(PracticeCamera, "shoot", hunt)
    nurse.arm()
    nurse.wait(lambda: nurse.page.state.can_shoot)
    nurse.press(Qt.Key.Key_Space)
    nurse.wait(focusing.is_set)
    nurse.page._background.run(lambda: disk_answers.wait(120))
    try:
        LEAVING[how](nurse)
        nurse.wait(lambda: refusals)
    finally:
        disk_answers.set()
