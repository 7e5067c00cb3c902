import socket
import threading
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import msgspec
import pytest

from devices.cameras.camera import CameraError, CameraLost, Permit
from devices.cameras.digicam import DigiCamControl
from devices.cameras.digicam_files import Incoming
from devices.cameras.digicam_web import WebInterface
from tests.devices.cameras.bench import DS01_B, linked, setup_of, until
from tests.devices.cameras.pictures import mark_of


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "张医师 & 科室" / "incoming"


@pytest.fixture
def station(program, folder):
    """Each one is a new start of the station."""

    @contextmanager
    def started(profile=DS01_B, **waits):
        camera = DigiCamControl(profile, program.port, Incoming(folder))
        vars(camera).update(waits)
        with linked(lambda: camera) as link:
            yield link

    return started


def shot_of(who, program, link):
    program.who = who
    until(lambda: link.status.ready)
    return link.shoot().result(30)


def told(link, words):
    return until(
        lambda: link.status.notice and words in str(link.status.notice.message) and link.status.notice
    )


def strays(link):
    return [mark_of(capture.data) for capture in link.strays]


def test_no_readable_copy_is_left_once_the_photo_is_stored(program, station, tmp_path):
    with station() as link:
        program.values |= {"session.folder": str(tmp_path / "elsewhere"), "session.backup": "True"}
        capture = shot_of("Li", program, link)
        assert mark_of(capture.data) == "Li"
        until(lambda: not any(program.cache.rglob("*.jpg")))
        assert [path.parent.name for path in tmp_path.rglob("*.jpg")] == ["incoming"]
        capture.release()
        assert not any(tmp_path.rglob("*.jpg")) and not program.card


def test_a_thumbnail_that_cannot_be_removed_is_told(program, station):
    (program.cache / "Large" / "1" / "12.jpg").mkdir(parents=True)
    with station(stuck_s=0.1) as link:
        told(link, "Small copies")
        (program.cache / "Large" / "1" / "12.jpg").rmdir()
        until(lambda: link.status.ready and not link.status.notice)


def test_photos_that_nobody_asked_for_go_to_the_tray_even_from_before_the_start(program, station):
    with station() as link:
        shot_of("never stored", program, link)
    program.who = "while closed"
    program.press()
    with station() as link:
        program.who = "by the button"
        program.press()
        assert mark_of(shot_of("Li", program, link).data) == "Li"
        until(lambda: len(link.strays) == 3)
        assert set(strays(link)) == {"never stored", "while closed", "by the button"}


def test_nobody_is_shot_while_a_photo_is_owed_and_it_goes_to_the_tray(program, station):
    program.holding = True
    with station(file_s=0.05) as link, pytest.raises(CameraError, match="No photo came"):
        shot_of("Li", program, link)
    with station() as link:
        told(link, "No photo came")
        with pytest.raises(CameraError):
            link.shoot().result(30)
        assert program.fired == 1
        program.holding = False
        program.transfer()
        assert mark_of(shot_of("Wang", program, link).data) == "Wang"
        assert until(lambda: strays(link)) == ["Li"]


def test_a_photo_that_has_come_is_not_owed_although_the_program_has_yet_to_note_it(program, station):
    program.sluggish = True
    with station() as link:
        assert [mark_of(shot_of(who, program, link).data) for who in ("Li", "Wang")] == ["Li", "Wang"]


def test_a_session_too_large_to_check_is_told(program, station, monkeypatch):
    monkeypatch.setattr("devices.cameras.digicam_web.MAX_BYTES", 2000)
    program.plugins += [{"IsEnabled": False}] * 100
    with station() as link:
        assert "add a new session" in str(link.status.warning)


def test_switching_the_camera_off_and_on_ends_the_wait_for_a_lost_photo(program, station):
    program.holding = True
    with station(file_s=0.05) as link:
        with pytest.raises(CameraError):
            shot_of("Li", program, link)
        told(link, "off and on")
        program.switch(True)
        until(lambda: link.status.ready)


def test_an_earlier_photo_that_gets_this_shots_name_is_not_taken_for_it(program, station):
    with station() as link:
        shot_of("first", program, link).release()
        program.who, program.holding = "earlier", True
        program.clock -= timedelta(minutes=1)
        program.press()
        program.clock += timedelta(minutes=1)
        program.holding = False
        assert mark_of(shot_of("Li", program, link).data) == "Li"
        assert until(lambda: strays(link)) == ["earlier"]


def test_live_view_never_shows_the_last_patient_and_stops_when_frozen(program, folder):
    camera = DigiCamControl(DS01_B, program.port, Incoming(folder))
    camera.connect()
    for program.who in ("Li", "Wang"):
        frames = [frame for _ in range(5) if (frame := camera.preview("face"))]
        assert {mark_of(frame) for frame in frames} == {program.who} and program.minimised
        camera.rest()
        assert not program.live
    until(lambda: camera.preview("face"))
    program.live, camera.no_frame_s = False, 0.05  # somebody closes its window
    assert camera.preview("face") is None
    notice = until(camera.warning)
    camera.no_frame_s = 8
    notice.remedy.act()
    assert until(lambda: camera.preview("face")) and not camera.warning()
    camera.close()
    assert not program.live


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        (["Canon error code: 8D01"], "could not focus"),
        (["Canon error code: 81"] * 4, "code: 81"),
        (["未将对象引用设置到对象的实例。"], "未将对象引用"),
    ],
)
def test_a_refused_shot_is_explained_and_the_next_one_works(program, station, errors, words):
    with station() as link:
        program.errors += errors
        with pytest.raises(CameraError, match=words):
            shot_of("Li", program, link)
        program.errors += ["Canon error code: 81"] * 3
        assert mark_of(shot_of("Wang", program, link).data) == "Wang"
        assert program.fired == 1


def test_a_busy_camera_is_not_tried_again_once_the_station_has_given_up(program, folder):
    camera, permit = DigiCamControl(DS01_B, program.port, Incoming(folder)), Permit()
    program.values["property.delay"] = "10"
    camera.connect()
    program.errors.append("Canon error code: 81")
    program.before = lambda verb, _: verb == "capture" and permit.end()
    with pytest.raises(CameraError, match="called off"):
        camera.shoot("face", permit)
    assert program.fired == 0 and program.values["property.delay"] == "0"


def test_a_capture_that_hangs_is_not_sent_again_and_its_photo_goes_to_the_tray(program, station):
    woken = threading.Event()
    program.before = lambda verb, _: verb == "capture" and woken.wait(30)
    with station(capture_s=0.05) as link:
        with pytest.raises(CameraLost, match="does not answer"):
            shot_of("Li", program, link)
        woken.set()
        assert until(lambda: strays(link)) == ["Li"] and program.fired == 1


def test_the_dial_is_asked_for_and_an_ignored_setting_shows_in_the_photo(program, station):
    program.camera["mode"], program.ignored = "Av", {"iso"}
    profile = msgspec.structs.replace(DS01_B, settings=DS01_B.settings | {"aperture": ("8",)})
    with station(profile) as link:
        told(link, "dial to M")
        program.camera["mode"] = "M"
        (deviation,) = profile.deviations(setup_of(shot_of("Li", program, link)))
        assert "ISO to 200" in str(deviation)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda it: it.settings.update(AllowWebserverActions=False), "allow interaction"),
        (lambda it: it.settings.update(PublicWebserver=True), "open to the internet"),
        (lambda it: it.plugins.append({"Type": "Copy File", "IsEnabled": True}), "auto export"),
        (lambda it: it.ignored.add("session.folder"), "session.folder"),
        (lambda it: it.ignored.add("transfer"), "transfer"),
    ],
)
def test_a_program_that_would_leak_a_photo_takes_none(program, station, spoil, words):
    spoil(program)
    with station() as link:
        assert words in str(link.status.trouble)


def test_a_program_that_is_not_running_is_named_with_its_port(folder, program):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        with pytest.raises(CameraLost, match=f"Start digiCamControl.*{port}"):
            DigiCamControl(DS01_B, port, Incoming(folder)).connect()


def test_a_proxy_is_not_used(program, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert Path(WebInterface(program.port).settings()["session.folder"]).name == "Pictures"
