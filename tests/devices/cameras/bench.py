"""What the camera tests share: quick timings, waiting, and a simulated body on its cable."""

import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from devices.cameras.link import CameraLink, Timing
from devices.photo import decode_photo
from devices.profile import read_profile
from devices.setup import Setup
from resources import FOLDER
from tests.devices.cameras.eos_1200d import Eos1200D

QUICK = Timing(patience_s=20, poll_s=0.01, frame_s=0.01, first_retry_s=0.02, last_retry_s=0.1)
DS01_B = read_profile(FOLDER / "profiles" / "ds01-b.toml")


def until(condition, limit_s=20):
    """Generous, since it only costs time when a test fails."""
    deadline_s = time.monotonic() + limit_s
    while not (answer := condition()):
        assert time.monotonic() < deadline_s, "waited in vain"
        time.sleep(0.003)
    return answer


def listening(link):
    """Whether the watched folder was scanned since the request, so that a photo saved now would answer it."""
    since_s = link._request and link._request.since_s
    return since_s is not None and link._make_camera()._looked_s >= since_s


def setup_of(capture):
    return Setup.of(decode_photo(capture.data, capture.name).exif)


@contextmanager
def simulated_body(home: Path):
    """The driver writes its own settings under the home folder, so it gets one of its own."""
    body = Eos1200D()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("XDG_CONFIG_HOME", str(home))
        try:
            yield body
        finally:
            body.resume.set()
            body.focus_found.set()
            body.cable.close()


def quick_canon(body, **waits):
    from tests.devices.cameras.loopback_canon import LoopbackCanon

    waits = {"busy_s": 0.001, "focus_s": 0, "hunt_s": 30} | waits  # a loaded machine is not a hunting lens
    return lambda: LoopbackCanon(DS01_B, body.cable.port, **waits)


@contextmanager
def linked(make_camera, timing=QUICK):
    link = CameraLink(make_camera, timing)
    try:
        until(lambda: link.status.name or link.status.notice)
        yield link
    finally:
        link.close()
