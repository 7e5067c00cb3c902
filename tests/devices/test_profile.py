import io
from dataclasses import asdict, replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devices.photo import read_header
from devices.profile import read_profiles
from devices.setup import Setup
from resources.language import Language
from tests.devices.cameras.pictures import plain_jpeg, with_exif

KEPT = Setup("Canon EOS 1200D", "1", "Manual", "1/200", "5.6", "200", "Daylight", "Faithful", "sRGB", "Off")
OWN = 'version = 1\nname = "自制灯箱"\nviews = ["tongue"]\n[settings]\niso = ["100"]\n'


@pytest.fixture
def profiles(tmp_path):
    return read_profiles(tmp_path)[0]


@pytest.fixture
def real(datasets):
    return Setup.of(
        read_header(io.BytesIO((datasets / "photo-files" / "eos-1300d-18mp.jpg").read_bytes()))[1]
    )


def test_a_real_canon_photo_tells_its_set_up(real):
    assert real == Setup(
        *(
            "Canon EOS 1300D",
            "223073000724",
            "Manual",
            "1/160",
            "10",
            "400",
            "Auto",
            "Standard",
            "sRGB",
            "Off",
        ),
        lighting_optimizer="Strong",
        white_balance_shift="0,0",
        white_balance_bracketing="Off",
        style_details="0,0,0",
        highlight_priority="Off",
        peripheral_correction="On",
    )


def test_every_profile_refuses_the_real_photos_optimizer(real, tmp_path):
    (tmp_path / "own.toml").write_text(OWN, "utf-8")
    for profile in read_profiles(tmp_path)[0].values():
        assert "请将相机的自动亮度优化设为“关”：这张照片用的是“强”。" in map(
            Language("zh"), profile.deviations(real)
        )
    assert "Auto Lighting Optimizer" in str(real.automatic()[-1])


def shot_with(**settings):
    return Setup.of(read_header(io.BytesIO(with_exif(plain_jpeg(), **settings)))[1])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"optimizer": 1}, "Auto Lighting Optimizer"),
        ({"shift": (-1, 0)}, "white balance shift"),
        ({"shift": (0, 4)}, "white balance shift"),
        ({"bracket": 2}, "white balance bracketing"),
        ({"kelvin": 4000}, "colour temperature"),
        ({"details": (0, 0, -2)}, "picture style's contrast, saturation or colour tone"),
        ({"details": (0, 3, 0)}, "picture style's contrast, saturation or colour tone"),
        ({"highlight": 1}, "highlight tone priority"),
        ({"peripheral": 0}, "peripheral illumination correction"),
    ],
)
def test_what_changes_colour_ends_a_calibration_but_not_one_that_never_noted_it(change, named):
    chart, photo = shot_with(white=9), shot_with(white=9, **change)
    assert list(map(str, chart.differences(photo))) == [named]
    as_stored_by_0_1_0 = msgspec.convert(dict(list(asdict(chart).items())[:10]), Setup)
    assert as_stored_by_0_1_0.differences(photo) == as_stored_by_0_1_0.automatic() == []


@given(st.data())
def test_a_damaged_maker_note_never_fails(data):
    exif = read_header(io.BytesIO(with_exif(plain_jpeg())))[1]
    note = bytearray(exif["MakerNote"])
    for place, byte in data.draw(st.lists(st.tuples(st.integers(0, len(note) - 1), st.integers(0, 255)))):
        note[place] = byte
    assert Setup.of(exif | {"MakerNote": bytes(note)}).iso == "200"


@given(
    st.dictionaries(
        st.sampled_from(["ExposureTime", "FNumber", "ISOSpeedRatings", "ExposureProgram", "Flash", "Model"]),
        st.one_of(st.floats(), st.text(), st.binary(), st.tuples(), st.tuples(st.integers())),
    ),
    st.binary(max_size=80),
)
def test_damaged_exif_still_gives_a_set_up_that_equals_itself(exif, note):
    exif |= {"Make": "Canon", "MakerNote": note + b"II*\0" + bytes(4)}
    assert Setup.of(exif).differences(Setup.of(exif)) == []


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"mode": "Av"}, "Turn the camera's mode dial to M."),
        ({"shutter": "1/160"}, "Set the camera's shutter speed to 1/200: the photo was taken with 1/160."),
        ({"aperture": "8"}, "Set the camera's aperture to f/5.6: the photo was taken with f/8."),
        (
            {"white_balance": "Auto"},
            "Set the camera's white balance to Daylight: the photo was taken with Auto.",
        ),
        ({"flash": "On"}, "Set the camera's flash to Off: the photo was taken with On."),
        ({"iso": None}, "The photo does not record its ISO: make the camera's software keep the EXIF data."),
    ],
)
def test_ds01_b_names_each_deviation(profiles, change, told):
    assert profiles["DS01-B"].deviations(KEPT) == []
    assert list(map(str, profiles["DS01-B"].deviations(replace(KEPT, **change)))) == [told]


def test_tfda_1_claims_no_exposure_and_then_enforces_the_sites(profiles):
    profile, site = profiles["TFDA-1"], replace(KEPT, shutter="1/125", aperture="6.3")
    assert profile.deviations(site) == profile.deviations(KEPT) == profile.deviations(Setup()) == []
    fixed = profile.at_site(profile.site_values(site))
    assert fixed.deviations(site) == [] and fixed.site_values(KEPT) == {}
    assert len(fixed.deviations(KEPT)) == 2


def test_an_automatic_setting_never_becomes_the_sites(profiles):
    automatic = replace(KEPT, white_balance="Auto")
    assert "white_balance" not in profiles["TFDA-1"].site_values(automatic)
    assert "“自动”" in Language("zh")(*profiles["TFDA-1"].deviations(automatic))


def test_bundled_profiles_are_bilingual(profiles):
    assert [set(profile.about) for profile in profiles.values()] == [{"en", "zh"}] * 3


def test_a_clinic_adds_its_own_as_notepad_saves_it(tmp_path):
    (tmp_path / "own.toml").write_text(OWN, "utf-8-sig")
    profiles, faults = read_profiles(tmp_path)
    assert (list(profiles), faults) == (["DS01-B", "TFDA-1", "UVC", "自制灯箱"], [])


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("version = 1", "version = 2"),
        ('["tongue"]', '["face", "tongue"]'),
        ("iso =", "isso ="),
        ('["100"]', "100"),
        ('["100"]', '["ISO 100"]'),
        ("自制灯箱", "DS01-B"),
        ("[settings]", "[settings"),
    ],
)
def test_a_faulty_profile_is_named_and_the_others_stay(tmp_path, right, wrong):
    (tmp_path / "own.toml").write_text(OWN.replace(right, wrong), "utf-8")
    profiles, (fault,) = read_profiles(tmp_path)
    assert "own.toml" in str(fault)
    assert list(profiles) == ["DS01-B", "TFDA-1", "UVC"] and profiles["DS01-B"].settings["iso"] == ("200",)
