"""The link ends a camera's permit to fire, however the station comes to give up."""

import threading
from dataclasses import replace

import pytest

from devices.cameras.camera import HUNG, Camera, CameraError, CameraLost, Capture
from resources.language import text
from tests.devices.cameras.bench import QUICK, linked, until


class SlowToFocus(Camera):
    def __init__(self):
        self.focusing, self.focused, self.finished = threading.Event(), threading.Event(), threading.Event()
        self.shots = 0

    def connect(self):
        return text("{name}", name="slow")

    def poll(self):
        return []

    def shoot(self, scene, permit):
        self.focusing.set()
        self.focused.wait(30)
        try:
            permit.check()
            self.shots += 1
            return Capture(b"photo", "a.jpg")
        finally:
            self.finished.set()


GIVING_UP = {
    "cancelled": lambda link, request: link.cancel(request),
    "called off": lambda link, _: link.call_off(),
    "another camera chosen": lambda link, _: link.reconnect(),
    "closed": lambda link, _: threading.Thread(target=link.close).start(),
    "timed out": lambda *_: None,
}


@pytest.mark.parametrize("how", GIVING_UP)
def test_the_shutter_never_fires_once_the_station_has_given_up(how):
    camera = SlowToFocus()
    with linked(lambda: camera, replace(QUICK, patience_s=0.5) if how == "timed out" else QUICK) as link:
        until(lambda: link.status.ready)
        request = link.shoot()
        until(camera.focusing.is_set)
        GIVING_UP[how](link, request)
        assert isinstance(request.exception(30), CameraError)
        camera.focused.set()
        until(camera.finished.is_set)
        assert (camera.shots, list(link.strays)) == (0, [])


@pytest.mark.parametrize("spare", [False, True])
@pytest.mark.parametrize("arrived", [False, True])
def test_a_withdrawn_photo_goes_to_the_tray_unless_it_is_of_no_patient(spare, arrived):
    class SlowToSend(SlowToFocus):
        def shoot(self, scene, permit):
            self.focusing.set()
            self.focused.wait(30)
            return Capture(b"photo", "a.jpg", self.finished.set)

    camera = SlowToSend()
    with linked(lambda: camera) as link:
        request = link.shoot(spare)
        until(camera.focusing.is_set)
        if arrived:
            camera.focused.set()
            request.result(30)
        link.cancel(request)
        camera.focused.set()
        until(lambda: link.strays or camera.finished.is_set())
        assert (len(link.strays), camera.finished.is_set()) == (not spare, spare)


def test_the_nurse_is_told_of_a_lost_camera_before_it_has_been_closed():
    class Stuck(SlowToFocus):
        def shoot(self, scene, permit):
            raise CameraLost(HUNG)

        def close(self):
            self.finished.wait(60)
            return []

    camera = Stuck()
    with linked(lambda: camera, replace(QUICK, patience_s=60)) as link:
        assert link.shoot().exception(20).message == link.status.trouble == HUNG
        camera.finished.set()


def test_a_new_request_takes_the_place_of_the_last_and_fires_once():
    camera = SlowToFocus()
    with linked(lambda: camera) as link:
        link.shoot()
        until(camera.focusing.is_set)
        request = link.shoot()
        camera.focused.set()
        assert request.result(30).data == b"photo"
        assert (camera.shots, list(link.strays)) == (1, [])
