import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devices.cameras import folder as folder_module
from devices.cameras.camera import CameraLost
from devices.cameras.folder import CLOCK_SLACK_S, CameraClock, WatchedFolder
from tests.devices.cameras.bench import linked, listening, until
from tests.devices.cameras.pictures import mark_of, plain_jpeg, with_exif
from tests.devices.test_colour_space import tagged
from tests.devices.test_photo import UPRIGHT, saved


def photo(mark, **exif):
    return with_exif(plain_jpeg((640, 480)), mark=mark, **exif)


@pytest.fixture
def camera(tmp_path):
    camera = WatchedFolder(tmp_path, settle_s=0)
    camera.connect()
    return camera


@pytest.fixture
def link(tmp_path):
    camera = WatchedFolder(tmp_path, settle_s=0.02)
    with linked(lambda: camera) as link:
        yield link


def asked(link):
    request = link.shoot()
    until(lambda: listening(link))
    return request


@pytest.mark.parametrize("written", [0, 20, 1500, -2])
def test_a_file_is_given_only_when_whole_and_only_once(camera, tmp_path, written):
    (tmp_path / "a.jpg").write_bytes(photo("Li")[:written])
    assert camera.poll() == camera.poll() == []
    (tmp_path / "a.jpg").write_bytes(photo("Li"))
    assert [capture.data for capture in camera.poll()] == [photo("Li")]
    assert camera.poll() == []


def test_a_jpeg_that_never_gets_its_end_marker_is_given_after_a_wait(camera, tmp_path, monkeypatch):
    (tmp_path / "a.jpg").write_bytes(photo("Li")[:-2])
    assert camera.poll() == []
    monkeypatch.setattr(folder_module, "UNENDED_S", 0)
    assert [capture.name for capture in camera.poll()] == ["a.jpg"]


@pytest.mark.parametrize(
    ("name", "kind"), [("a.webp", "WEBP"), ("a.AVIF", "AVIF"), ("a.HIF", "HEIF"), ("a.jpg", "WEBP")]
)
def test_other_formats_are_given(camera, tmp_path, name, kind):
    (tmp_path / name).write_bytes(saved(UPRIGHT, kind))
    assert [capture.name for capture in camera.poll()] == [name]


def test_an_hdr_photo_is_named_as_such(camera, tmp_path, monkeypatch):
    (tmp_path / "a.HIF").write_bytes(tagged("HEIF", UPRIGHT, 9, 16))
    assert camera.poll() == []
    monkeypatch.setattr(folder_module, "GIVE_UP_S", -1)
    assert "HDR" in str(camera.warning().message)


def test_a_file_reserved_at_its_full_size_is_not_given_half_filled(camera, tmp_path):
    whole = photo("Li")
    (tmp_path / "a.jpg").write_bytes(whole[:1500].ljust(len(whole), b"\0"))
    assert camera.poll() == []


def test_a_photo_stays_until_released_and_then_goes_with_its_raw_twin(camera, tmp_path):
    day = tmp_path / "2027_01_01 舌象"
    day.mkdir()
    (day / "IMG_1.JPG").write_bytes(photo("Li"))
    (day / "IMG_1.CR2").write_bytes(b"raw")
    (day / "notes.txt").write_text("not ours")
    (capture,) = camera.poll()
    assert len(list(day.iterdir())) == 3
    capture.release()
    assert [path.name for path in day.iterdir()] == ["notes.txt"]
    (day / "IMG_1.CR2").write_bytes(b"a twin that came late")
    camera.poll()
    assert [path.name for path in day.iterdir()] == ["notes.txt"]


def test_releasing_spares_a_newer_photo_under_the_same_name(camera, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo("Li"))
    (first,) = camera.poll()
    (tmp_path / "a.jpg").write_bytes(photo("Wang Wei"))
    first.release()
    assert [mark_of(capture.data) for capture in camera.poll()] == ["Wang Wei"]


def test_a_file_that_cannot_be_removed_is_told_and_tried_again(camera, tmp_path, monkeypatch):
    def locked(*_, **__):
        raise PermissionError

    (tmp_path / "a.jpg").write_bytes(photo("Li"))
    (capture,) = camera.poll()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", locked)
        capture.release()
        assert camera.poll() == []
        assert "cannot be removed" in str(camera.warning().message)
    camera.poll()
    assert not list(tmp_path.iterdir())
    assert camera.warning() is None


def test_earlier_photos_are_left_alone_until_the_nurse_sends_them_to_the_tray(tmp_path):
    (tmp_path / "old.jpg").write_bytes(photo("yesterday"))
    camera = WatchedFolder(tmp_path, settle_s=0)
    with linked(lambda: camera) as link:
        request = asked(link)
        assert "unencrypted" in str(link.status.warning)
        link.status.notice.remedy.act()
        assert mark_of(until(lambda: link.strays)[0].data) == "yesterday"
        assert not request.done()


def test_a_file_begun_before_the_request_is_not_its_answer(link, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo("Li")[:900])
    request = asked(link)
    (tmp_path / "a.jpg").write_bytes(photo("Li"))
    assert mark_of(until(lambda: link.strays)[0].data) == "Li"
    (tmp_path / "b.jpg").write_bytes(photo("Wang"))
    assert mark_of(request.result(30).data) == "Wang"


def test_an_old_photo_that_arrives_now_is_not_the_answer(link, tmp_path):
    request = asked(link)
    (tmp_path / "a.jpg").write_bytes(photo("Li", taken=datetime.now() - timedelta(seconds=30)))
    assert mark_of(until(lambda: link.strays)[0].data) == "Li"
    (tmp_path / "b.jpg").write_bytes(photo("Wang", taken=datetime.now()))
    assert mark_of(request.result(30).data) == "Wang"


def test_what_came_while_the_folder_was_away_is_not_the_answer(tmp_path):
    here, away = tmp_path / "here", tmp_path / "away"
    here.mkdir()
    camera = WatchedFolder(here, settle_s=0)
    camera.connect()
    here.rename(away)
    with pytest.raises(CameraLost):
        camera.poll()
    (away / "a.jpg").write_bytes(photo("Li"))
    away.rename(here)
    asked_s = time.monotonic()
    camera.connect()
    assert camera.poll()[0].made_after_s < asked_s


@pytest.mark.parametrize(("name", "told"), [("a.jpg", "damaged"), ("a.cr2", "RAW")])
def test_a_file_that_never_becomes_a_photo_is_named(camera, tmp_path, monkeypatch, name, told):
    (tmp_path / name).write_bytes(b"not a photo")
    assert camera.poll() == [] and camera.warning() is None
    monkeypatch.setattr(folder_module, "GIVE_UP_S", 0)
    assert told in str(camera.warning().message)


def test_a_link_to_a_photo_elsewhere_is_not_followed(tmp_path):
    watched, album = tmp_path / "watched", tmp_path / "album"
    watched.mkdir(), album.mkdir()
    camera = WatchedFolder(watched, settle_s=0)
    camera.connect()
    (album / "a.jpg").write_bytes(photo("Li"))
    (watched / "album").symlink_to(album)
    (watched / "a.jpg").symlink_to(album / "a.jpg")
    assert camera.poll() == []


def test_a_crowded_folder_is_refused(camera, tmp_path, monkeypatch):
    monkeypatch.setattr(folder_module, "MAX_ENTRIES", 2)
    for name in "abc":
        (tmp_path / name).touch()
    with pytest.raises(CameraLost, match="over 2 files"):
        camera.poll()


@given(st.floats(-1e8, 1e8), st.floats(20, 1e4))
def test_any_clock_is_learned_by_the_second_photo_and_an_old_one_still_shows(error_s, older_s):
    clock, now = CameraClock(), 1.8e9
    clock.age_s(now + error_s, now)
    assert clock.age_s(now + 10 + error_s, now + 10) < CLOCK_SLACK_S
    assert clock.age_s(now + 30 + error_s - older_s, now + 30) > CLOCK_SLACK_S


def test_a_heap_of_old_photos_does_not_pass_for_a_slow_clock():
    clock, now = CameraClock(), 1.8e9
    assert all(clock.age_s(now - 3600 + n, now + n * 0.5) > 3000 for n in range(30))
