import cv2
import numpy as np
import pytest

from app.capture.flow import SHOW_S, TRIES, Stage
from app.records.entities import VisitState
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import decode_photo
from models.quality.veins import veins_problems
from tests.app.capture.booth import open_booth, picture
from tests.app.records.clinic import noise_photo
from tests.devices.cameras.bench import listening


def at_the_veins(booth):
    visit = booth.register()
    for view in ("tongue", "face"):
        visit = booth.records.visits.add_photo(visit, view, noise_photo())
    booth.flow.begin(booth.records.visits, visit)
    booth.flow.confirm(visit.id)
    return visit


def test_they_come_third_and_wait_for_the_nurse_while_the_physician_need_not():
    with open_booth(veins=True) as booth:
        visit = booth.seat()
        state = booth.until(lambda state: state.view == "veins" and state.live)
        assert "palate" in str(state.cue.instruction)
        start_s = booth.now_s
        booth.until(lambda _: booth.now_s > start_s + 5)
        stored = booth.stored(visit)
        assert set(stored.photos) == {"tongue", "face"} and stored.state == VisitState.REVIEW
        assert booth.shoot().stage is Stage.DONE
        assert booth.stored(visit).photos["veins"].name == "practice-veins.jpg"


def test_asking_for_one_patient_reaches_no_other():
    with open_booth() as booth:
        li = at_the_veins(booth)
        assert booth.flow.step().stage is Stage.DONE
        booth.flow.add_veins(li.id)
        assert booth.flow.step().stage is Stage.CONFIRM  # the patient may have left the seat
        at_the_veins(booth)
        booth.flow.add_veins(li.id)
        assert booth.flow.step().stage is Stage.DONE


def test_a_blurred_shot_is_refused_until_it_is_passed_on():
    with open_booth(veins=True) as booth:
        booth.instrument.mishaps.switch("blur", True)
        visit = at_the_veins(booth)
        for _ in range(TRIES):
            booth.now_s += SHOW_S["refused"]
            assert "blurred" in str(booth.shoot().failure)
        assert "veins" not in booth.stored(visit).photos
        booth.flow.pass_on()
        assert booth.stored(visit).photos["veins"].passed_on


def test_a_watched_folder_gives_them_too(tmp_path):
    with open_booth(
        practice=False, source="folder", folder=str(tmp_path), profile="TFDA-1", veins=True
    ) as booth:
        visit = at_the_veins(booth)
        booth.until(lambda _: listening(booth.link))
        (tmp_path / "a.jpg").write_bytes(PracticeCamera(SimulatedFaults()).shoot("veins").data)
        booth.until(lambda state: state.stage is Stage.DONE or state.failure)
        assert booth.stored(visit).photos["veins"].name == "a.jpg"


@pytest.mark.parametrize(
    ("spoil", "codes"),
    [
        (lambda rgb: rgb, []),
        (lambda rgb: rgb // 2, []),
        (lambda rgb: rgb // 5, ["too_dark"]),
        (lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 10), ["blurred"]),
        (lambda rgb: cv2.blur(rgb, (1, 60)), ["blurred"]),
        (lambda rgb: rgb[..., [1, 1, 1]].copy(), ["monochrome"]),
        (lambda rgb: np.full((1, 900, 3), 200, np.uint8), ["blurred"]),
    ],
)
def test_what_can_be_checked(spoil, codes):
    assert [it.code for it in veins_problems(spoil(decode_photo(picture("veins"), "a").rgb))] == codes
