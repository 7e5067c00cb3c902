from dataclasses import replace
from datetime import timedelta

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devices.calibration import load_calibration
from devices.calibration.calibrate import calibrate
from devices.calibration.chart import reference_lab
from devices.calibration.correction import METHODS
from devices.calibration.fitting import fit
from devices.calibration.history import CalibrationHistory, lamp_levels, lamp_warning
from devices.cameras.practice import draw_chart
from resources.colour import D50, decode, delta_e00, from_lab, to_bytes, to_lab
from resources.language import UserError
from tests.devices.calibration import lights
from tests.devices.calibration.spoilt import as_photo

EXIF = {"Model": "EOS 1200D", "FNumber": 5.6, "WhiteBalance": 1, "DateTimeOriginal": "2026:03:05 08:00:00"}
labs = st.tuples(st.floats(1, 100), st.floats(-90, 90), st.floats(-90, 90)).map(np.array)


def calibration_of(light=1.0, exif=EXIF):
    return calibrate(as_photo(to_bytes(decode(draw_chart() / 255) * light), exif), "after-2014").calibration


@pytest.fixture(scope="module")
def calibration():
    return calibration_of()


@given(labs, labs)
def test_colour_differences_agree_with_colour_science(first, second):
    assert delta_e00(first, second) == pytest.approx(lights.colour.delta_E(first, second), abs=1e-6)


@given(labs)
def test_lab_comes_back_from_linear_light(lab):
    assert to_lab(from_lab(lab, D50), D50) == pytest.approx(lab, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_picture_is_corrected_as_the_patches_were(method):
    seen = lights.CASTS[1](lights.chart_spectra())
    fitted = fit(method, seen / 255, reference_lab("before-2014"))
    picture = np.broadcast_to(seen, (4000, 24, 3))  # several bands, and not contiguous
    assert (
        np.abs(fitted.correction.apply(picture).astype(int) - to_bytes(from_lab(fitted.after, D50))).max()
        <= 1
    )


def test_a_patch_has_no_say_in_the_fit_that_leaves_it_out():
    seen, reference = lights.CASTS[2](lights.chart_spectra()) / 255, reference_lab("before-2014")
    altered = reference.copy()
    altered[8, 1] -= 20
    one, other = (fit("curves_roots", seen, each) for each in (reference, altered))
    assert np.abs(one.left_out[8] - other.left_out[8]).max() < 0.05
    assert np.abs(one.after[8] - other.after[8]).max() > 2


def test_it_holds_for_the_same_camera_on_the_same_day(calibration):
    next_year = calibration.made_at + timedelta(days=365)
    assert calibration.objection(EXIF | {"DateTimeOriginal": "2026:03:05 17:00:00"}, next_year) is None
    assert "apart" in str(calibration.objection(EXIF | {"DateTimeOriginal": "2026:03:06 07:50:00"}))
    assert "expired" in str(calibration.objection(EXIF | {"DateTimeOriginal": "    :  :  "}, next_year))
    assert "aperture" in str(calibration.objection(EXIF | {"FNumber": 8}))
    assert "camera model" in str(calibration.objection({}))


def test_automatic_white_balance_never_grades_colour(calibration):
    automatic = calibration_of(exif=EXIF | {"WhiteBalance": 0})
    assert calibration.grades_colour
    assert not automatic.grades_colour
    assert "white balance" in str(automatic.fitness)


def test_a_chart_without_exif_holds_for_no_photo_that_names_its_camera():
    nameless = calibration_of(exif={})
    assert "EOS 1200D" in str(nameless.objection(EXIF))
    assert "aperture" in str(nameless.objection({"FNumber": 8}))
    assert nameless.objection({}) is nameless.doubt((704, 1056)) is None
    assert nameless.doubt((800, 600))


def test_a_file_from_before_frames_and_gains_were_kept_corrects_as_it_did(calibration, tmp_path):
    fields = msgspec.to_builtins(calibration)
    del fields["frame_px"], fields["correction"]["gains"]
    (tmp_path / "c.json").write_bytes(msgspec.json.encode(fields))
    opened = load_calibration(tmp_path / "c.json")
    assert opened == replace(calibration, frame_px=None)
    assert opened.objection(EXIF) is opened.doubt((800, 600)) is None


def test_one_that_cannot_grade_colour_is_not_in_force(calibration, tmp_path):
    history = CalibrationHistory(tmp_path)
    history.add(calibration)
    history.add(calibration_of(exif=EXIF | {"WhiteBalance": 0}))
    assert history.in_force() is None


def test_a_file_comes_back_whole(calibration, tmp_path):
    CalibrationHistory(tmp_path).add(calibration)
    assert load_calibration(tmp_path / "calibrations" / "000001.json") == calibration


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:500],
        lambda data: data.replace(b'"version":1', b'"version":2'),
        lambda data: data.replace(b'"matrix":[[', b'"matrix":[[1,'),
        lambda data: data.replace(b'"made_at":"2', b'"made_at":"9999-12-31T23:00:00Z","x":"2'),
        lambda data: b"\xff\xd8\xff",
    ],
)
def test_a_damaged_file_is_refused(calibration, tmp_path, damage):
    path = tmp_path / "c.json"
    path.write_bytes(damage(msgspec.json.encode(calibration)))
    with pytest.raises(UserError, match=r"c\.json is not a calibration"):
        load_calibration(path)


def test_only_the_last_one_made_is_in_force(calibration, tmp_path):
    history = CalibrationHistory(tmp_path)
    assert history.in_force() is None
    history.add(replace(calibration, made_at=calibration.made_at + timedelta(days=9)))  # a wrong clock
    assert history.in_force() is None
    history.add(calibration)
    assert history.in_force() == calibration
    assert history.in_force(calibration.made_at + timedelta(hours=23)) is None
    (tmp_path / "calibrations" / "000003.json").write_text("{")
    assert history.in_force() is None
    assert len(history.all()) == 2


def test_an_ageing_lamp_shows_but_another_aperture_does_not(calibration):
    aged = calibration_of(np.array([0.87, 0.85, 0.75]))
    first, last = readings = lamp_levels([calibration, calibration_of(0.5, EXIF | {"FNumber": 8}), aged])
    assert last.brightness_percent == pytest.approx(85, abs=1.5)
    assert last.yellowness > first.yellowness + 4
    assert "85%" in str(lamp_warning(readings))
    assert lamp_warning(readings[:1]) is None
