"""The flow with the cameras of a real station, and what the station remembers of them."""

import io
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from app.capture.flow import Stage
from app.station import instrument as instrument_module
from app.station.instrument import Instrument
from devices.photo import decode_photo
from resources.language import UserError
from tests.app.capture.booth import open_booth, picture, tether
from tests.devices.cameras import eos_1200d as eos
from tests.devices.cameras.bench import listening, quick_canon, simulated_body, until
from tests.devices.cameras.digicam_server import running
from tests.devices.cameras.pictures import mark_of, with_exif


@pytest.fixture
def booth(tmp_path):
    with open_booth(practice=False, source="folder", folder=str(tmp_path)) as booth:
        yield booth


def save_into(folder, booth, view, **exif):
    """As the vendor's software does, once the station waits. Returns what came of it."""
    booth.now_s += 3
    booth.until(lambda _: listening(booth.link))
    (folder / "IMG.JPG").write_bytes(with_exif(picture(view), **exif))
    return booth.until(lambda _: not (folder / "IMG.JPG").exists())


def test_a_folders_photos_are_stored_and_then_removed(booth, tmp_path):
    visit = booth.seat()
    assert str(save_into(tmp_path, booth, "tongue", mark="Li").cue.instruction) == "Tongue photo saved."
    assert save_into(tmp_path, booth, "face", mark="Li").stage is Stage.DONE
    assert [
        mark_of(booth.records.visits.original(photo)) for photo in booth.stored(visit).photos.values()
    ] == ["Li", "Li"]


@pytest.mark.parametrize("how", ["unplugged", "another camera", "the same folder, watched"])
def test_nothing_that_digicamcontrol_saves_stays_readable_without_a_connection(
    booth, tmp_path, monkeypatch, how
):
    (home := tmp_path / ".digiCamControl").mkdir()  # a watched folder's hidden parts are not looked at
    with running(home, monkeypatch) as program:
        booth.choose(source="digicam", port=program.port)
        until(lambda: booth.link.status.ready)
        incoming = Path(program.values["session.folder"])
        if how == "unplugged":
            program.switch(False)
            until(lambda: booth.link.status.trouble)
        else:
            booth.choose(source="folder", folder=str(tmp_path if how == "another camera" else incoming))
            until(lambda: booth.link.status.ready)
        program.who = "Li"
        program.press()
        booth.until(lambda _: booth.instrument.collect_leftovers() or booth.strays.filed)
        booth.link.close()
        assert list(map(mark_of, booth.tray())) == ["Li"] and not booth.link.strays
        assert not any(incoming.iterdir())
        assert how == "the same folder, watched" or not any(program.cache.rglob("*.jpg"))


def test_an_unasked_photo_goes_to_the_tray_even_while_locked(booth, tmp_path):
    until(lambda: booth.link.status.ready)
    unlocked, booth.records = booth.records, booth.records.locked()
    (tmp_path / "IMG.JPG").write_bytes(with_exif(picture("tongue"), mark="nobody"))
    booth.until(lambda _: booth.strays.filed)
    booth.records = unlocked
    assert list(map(mark_of, booth.tray())) == ["nobody"] and not list(tmp_path.iterdir())


def test_the_face_is_refused_as_the_tongue(booth, tmp_path):
    visit = booth.seat()
    assert save_into(tmp_path, booth, "face").failure
    assert not booth.stored(visit).photos


def test_tfda_1_takes_the_sites_values_and_remembers_them(booth, tmp_path):
    booth.choose(profile="TFDA-1")
    booth.seat()
    assert not save_into(tmp_path, booth, "tongue", shutter="1/125").failure
    assert "shutter speed to 1/125" in str(save_into(tmp_path, booth, "face").failure)
    tomorrow = Instrument(booth.records.folder, practice=True)
    tomorrow.link.close()
    assert tomorrow.profile.settings["shutter"] == ("1/125",)


def test_a_folder_that_holds_the_records_is_refused(booth):
    for folder in (booth.records.folder, booth.records.folder.parent, booth.records.folder / "none", ""):
        with pytest.raises(UserError, match="Choose"):
            booth.choose(folder=str(folder))


@pytest.mark.parametrize("content", ["{", '{"version": 2}', '{"profile": "Gone"}'])
def test_lost_settings_stop_the_camera_rather_than_change_the_protocol(tmp_path, content):
    (tmp_path / "camera.json").write_text(content)
    link = Instrument(tmp_path, practice=False).link
    assert "under Camera" in str(until(lambda: link.status.trouble))
    link.close()


def test_a_body_on_its_side_turns_the_live_view_as_its_photos():
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (6, 4)).save(file, "JPEG", exif=exif)
    with open_booth() as booth:
        booth.instrument.learn_mounting(decode_photo(file.getvalue(), "on its side"))
        booth.seat()
        turned = booth.until(lambda state: state.picture is not None).picture
        live = decode_photo(booth.link.frame.jpeg, "live").rgb
    assert (turned == Image.fromarray(live).transpose(Image.Transpose.ROTATE_270)).all()


def test_a_canon_that_ignores_a_setting_is_refused_and_set_again(tmp_path, monkeypatch):
    pytest.importorskip("gphoto2")
    with simulated_body(tmp_path) as body:
        body.ignores, body.picture = {eos.ISO}, picture("tongue")
        tether(monkeypatch, quick_canon(body))
        with open_booth(practice=False, auto_shutter=False) as booth:
            visit = booth.seat()
            until(lambda: booth.link.status.ready)
            body.ignores = set()
            assert "ISO to 200" in str(booth.shoot().failure)
            booth.shoot()
            assert "tongue" in booth.stored(visit).photos


@pytest.mark.parametrize(
    ("system", "used", "in_use", "suggested"),
    [
        ("linux", False, "canon", "canon"),
        ("win32", False, "folder", "digicam"),
        ("win32", True, "folder", "digicam"),
        ("darwin", False, "folder", "folder"),
        ("darwin", True, "canon", "canon"),  # as release 0.1.0 did
    ],
)
def test_each_system_has_its_default_and_a_station_keeps_its_own(
    tmp_path, monkeypatch, system, used, in_use, suggested
):
    monkeypatch.setattr(instrument_module, "SOURCES", instrument_module._SOURCES[system])
    if used:
        (tmp_path / "files" / "ab").mkdir(parents=True)

    def opened():
        instrument = Instrument(tmp_path, practice=False, has_camera=False)
        instrument.link.close()
        return instrument.choices.source, instrument.suggested_source

    assert opened() == (in_use, suggested)
    (tmp_path / "camera.json").write_text('{"version": 1, "source": "folder", "folder": "D:/EOS"}')
    assert opened() == ("folder", "folder")
