"""What holds for each kind of camera, seen through the link."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from devices.cameras.camera import CameraError, Permit
from devices.cameras.digicam import DigiCamControl
from devices.cameras.digicam_files import Incoming
from devices.cameras.folder import WatchedFolder
from devices.cameras.link import CameraLink
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.cameras.video import VideoCamera
from devices.photo import decode_photo
from devices.profile import Profile, read_profile
from resources import FOLDER
from tests.devices.cameras.bench import DS01_B, linked, listening, quick_canon, setup_of, until
from tests.devices.cameras.pictures import plain_jpeg, with_exif
from tests.devices.cameras.webcam import LIGHT_BOX, Webcam, plug_in


@dataclass
class Rig:
    make_camera: Callable
    unplug: Callable
    plug: Callable
    press: Callable = lambda: None  # where the station cannot fire the shutter itself
    profile: Profile = DS01_B
    link: CameraLink | None = None

    def shoot(self):
        until(lambda: self.link.status.ready)
        request = self.link.shoot()
        self.press()
        return request


@pytest.fixture(params=["canon", "digicam", "video", "folder", "practice"])
def rig(request, tmp_path, monkeypatch):
    if request.param == "canon":
        body = request.getfixturevalue("body")
        rig = Rig(quick_canon(body), body.cable.unplug, lambda: setattr(body.cable, "plugged", True))
    elif request.param == "digicam":
        program = request.getfixturevalue("program")
        camera = DigiCamControl(DS01_B, program.port, Incoming(tmp_path / "incoming"))
        rig = Rig(lambda: camera, lambda: program.switch(False), lambda: program.switch(True))
    elif request.param == "video":
        plug_in(monkeypatch, webcam := Webcam(size=(240, 160)))
        switches = (lambda on=on: setattr(webcam, "plugged", on) for on in (False, True))
        rig = Rig(
            lambda: VideoCamera(LIGHT_BOX), *switches, profile=read_profile(FOLDER / "profiles/uvc.toml")
        )
    elif request.param == "practice":
        faults = SimulatedFaults()
        switches = (lambda on=on: faults.switch("unplug", on) for on in (True, False))
        rig = Rig(lambda: PracticeCamera(faults), *switches)
    else:
        here, away = tmp_path / "here", tmp_path / "away"
        here.mkdir()
        folder = WatchedFolder(here, settle_s=0.02)

        def press():
            until(lambda: listening(rig.link))
            (here / "IMG_0001.JPG").write_bytes(with_exif(plain_jpeg()))

        rig = Rig(lambda: folder, lambda: here.rename(away), lambda: away.rename(here), press)
    with linked(rig.make_camera) as rig.link:
        yield rig


def test_a_shot_is_a_photo_that_keeps_the_protocol(rig):
    assert rig.profile.deviations(setup_of(rig.shoot().result(30))) == []
    assert not rig.link.strays


def test_live_view_runs_only_on_a_tethered_camera(rig):
    rig.link.watch(rig, True)
    rig.shoot().result(30)
    if rig.link.status.tethered:
        assert decode_photo(until(lambda: rig.link.frame).jpeg, "live").rgb.ndim == 3
    else:
        assert rig.link.frame is None


def test_unplugging_is_told_refuses_shots_and_mends_itself(rig):
    rig.unplug()
    trouble = until(lambda: rig.link.status.trouble)
    with pytest.raises(CameraError) as refusal:
        rig.link.shoot().result(30)
    assert refusal.value.message == trouble
    rig.plug()
    assert rig.shoot().result(30).data


def test_a_photo_whose_request_was_withdrawn_is_a_stray(rig):
    request = rig.shoot()
    capture = request.result(30)
    rig.link.cancel(request)
    assert list(rig.link.strays) == [capture]


@pytest.mark.parametrize("rig", ["canon", "digicam", "video", "practice"], indirect=True)
def test_nothing_is_shot_once_the_station_has_given_up(rig):
    rig.link.close()
    camera, permit = rig.make_camera(), Permit()
    camera.connect()
    permit.end()
    with pytest.raises(CameraError, match="called off"):
        camera.shoot("tongue", permit)
    assert camera.poll() + camera.close() == []
