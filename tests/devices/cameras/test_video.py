from functools import cache

import cv2
import numpy as np
import pytest

from devices.calibration.calibrate import calibrate
from devices.calibration.calibration import video_lock
from devices.cameras.camera import CameraError, CameraLost, Permit
from devices.cameras.practice import draw_chart
from devices.cameras.video import VideoCamera
from devices.cameras.video_stream import video_devices
from devices.photo import decode_photo, read_photo
from devices.setup import Setup
from resources import FOLDER
from tests.devices.cameras.webcam import LAPTOP, LIGHT_BOX, Webcam, plug_in

SMALL = (240, 160)
systems = pytest.mark.parametrize("system", ["linux", "win32"])


@cache
def picture(scene):
    return draw_chart() if scene == "chart" else read_photo(FOLDER / "practice" / f"{scene}.jpg").rgb


def connected(patch, turns=0, **traits):
    webcam = Webcam(**{"size": SMALL} | traits)
    plug_in(patch, webcam)
    camera = VideoCamera(LIGHT_BOX, turns)
    camera.connect()
    return webcam, camera


def shot(scene, webcam, camera, rgb=None):
    webcam.show(picture(scene) if rgb is None else rgb)
    capture = camera.shoot(scene, Permit())
    return decode_photo(capture.data, capture.name)


def laptop():
    return Webcam("Integrated Camera", (0x04F2, 0xB6BE), size=SMALL)


def test_only_the_chosen_camera_is_ever_opened(monkeypatch):
    box, own = Webcam(size=SMALL), laptop()
    plug_in(monkeypatch, box, own)
    assert video_devices() == {LIGHT_BOX: 0, LAPTOP: 1}
    box.plugged = False  # the laptop's now has its number
    with pytest.raises(CameraLost, match="is not found"):
        VideoCamera(LIGHT_BOX).connect()
    assert own.opened == 0


def test_of_two_alike_neither_stands_in_for_the_other(monkeypatch):
    first, second = Webcam(size=SMALL), Webcam(size=SMALL)
    plug_in(monkeypatch, first, second)
    chosen, _ = video_devices()
    first.plugged = False
    with pytest.raises(CameraLost, match="is not found"):
        VideoCamera(chosen).connect()


def test_a_camera_that_another_program_holds_is_explained(monkeypatch):
    with pytest.raises(CameraLost, match="close other programs"):
        connected(monkeypatch, held_by_another=True)


@systems
def test_neither_the_photo_nor_the_live_view_is_a_held_frame(monkeypatch, system):
    webcam, camera = connected(monkeypatch, system=system)
    shot("chart", webcam, camera)  # so that no frames are spent on finding an exposure
    red, blue = (np.full((2, 3, 3), colour, np.uint8) for colour in ((200, 60, 60), (60, 60, 200)))
    webcam.show(red)
    assert shot("face", webcam, camera, blue).rgb.mean((0, 1)).argmax() == 2
    webcam.show(red)
    assert decode_photo(camera.preview("face"), "live").rgb.mean((0, 1)).argmax() == 0


def test_a_frozen_picture_is_neither_shown_nor_shot(monkeypatch):
    webcam, camera = connected(monkeypatch)
    assert camera.preview("face")
    webcam.frozen = True
    assert camera.preview("face") is None
    with pytest.raises(CameraLost, match="frozen"):
        shot("face", webcam, camera)


def test_the_photo_has_the_full_size_and_is_turned_as_chosen(monkeypatch):
    webcam, camera = connected(monkeypatch, turns=1, size=(1500, 1000))
    top_bright = np.zeros((2, 3, 3), np.uint8)
    top_bright[0] = 200
    photo = shot("face", webcam, camera, top_bright)
    assert photo.size == (1000, 1500)
    assert photo.rgb[:, :100].mean() > 150 > photo.rgb[:, -100:].mean()


@systems
def test_a_calibration_holds_only_for_proven_photos_of_its_own_lock(monkeypatch, system):
    webcam, camera = connected(monkeypatch, system=system, size=(600, 400))
    before = shot("face", webcam, camera)
    assert Setup.of(before.exif).automatic() and "Photograph the chart" in str(camera.warning().message)
    calibration = calibrate(shot("chart", webcam, camera)).calibration
    assert calibration.grades_colour and camera.warning() is None
    assert "did not show" in str(calibration.objection(before.exif))
    assert calibration.objection(shot("face", webcam, camera).exif) is None

    webcam.deaf = ("colour",)  # it falls back to automatic, and reports nothing
    assert "did not show" in str(calibration.objection(shot("face", webcam, camera).exif))
    webcam.deaf = ()
    camera.close()
    camera.connect()
    shot("chart", webcam, camera)  # and say that this chart is refused, for glare
    assert "restarted" in str(calibration.objection(shot("face", webcam, camera).exif))


def test_a_chart_photo_that_moves_the_exposure_ends_the_lock_of_the_chart_before(monkeypatch):
    webcam, camera = connected(monkeypatch)
    assert camera.lock() == ""
    lock = video_lock(shot("chart", webcam, camera).exif)
    assert lock and lock == camera.lock() == video_lock(shot("chart", webcam, camera).exif)
    shot("chart", webcam, camera, picture("tongue") // 3)  # pressed by mistake, and refused
    assert camera.lock() not in ("", lock)


@pytest.mark.parametrize("control", [cv2.CAP_PROP_SATURATION, cv2.CAP_PROP_AUTO_WB])
def test_a_control_that_another_program_changed_calls_for_a_new_chart(monkeypatch, control):
    webcam, camera = connected(monkeypatch)
    shot("chart", webcam, camera)
    webcam.set(control, 1)
    assert video_lock(shot("face", webcam, camera).exif) == "" and camera.warning()
    shot("chart", webcam, camera)
    assert video_lock(shot("face", webcam, camera).exif)


@pytest.mark.parametrize(
    ("traits", "named"),
    [
        ({"deaf": ("exposure",)}, "its exposure,"),
        ({"deaf": ("colour",)}, "its white balance,"),
        ({"gain_loop_s": 0.2}, "its exposure"),
        ({"gain_loop_s": 20}, "its exposure"),
        ({"gain_loop_s": 1, "most_gain": 0}, "its exposure"),
        ({"colour_loop_s": 20}, "its white balance,"),
    ],
)
def test_a_camera_that_only_seems_locked_gives_no_chart_but_still_takes_photos(monkeypatch, traits, named):
    webcam, camera = connected(monkeypatch, **traits)
    webcam.show(picture("chart"))
    webcam.run(60)  # by now its picture is as steady as a locked one
    with pytest.raises(CameraError, match=named):
        shot("chart", webcam, camera)
    assert named in str(camera.warning().message)
    assert video_lock(shot("face", webcam, camera).exif) == ""


@pytest.mark.parametrize("seed", range(4))
def test_a_locked_camera_is_proven_whatever_its_pace_and_although_the_subject_moves(monkeypatch, seed):
    traits = {"fps": (5, 8, 15, 30)[seed], "contrast": (0.8, 1.3)[seed % 2], "sway": 0.01, "seed": seed}
    webcam, camera = connected(monkeypatch, **traits)
    lock = video_lock(shot("chart", webcam, camera).exif)
    assert lock and video_lock(shot("tongue", webcam, camera).exif) == lock


@pytest.mark.parametrize("contrast", [1, 2.2])  # the second has no gamma, so a stop doubles each level
@pytest.mark.parametrize("lamp", [-2, 3])
def test_the_chart_is_exposed_without_clipping_and_patients_get_the_same(monkeypatch, contrast, lamp):
    webcam, camera = connected(monkeypatch, contrast=contrast)
    webcam._gain = lamp
    chart = shot("chart", webcam, camera)
    assert 110 < np.percentile(chart.rgb.max(2), 99) <= 241
    webcam.show(picture("chart") // 4)  # the Calibration page is opened on an empty box
    for _ in range(20):
        camera.preview("chart")
    assert Setup.of(shot("face", webcam, camera).exif) == Setup.of(chart.exif)
