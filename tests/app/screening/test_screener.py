from dataclasses import replace

import numpy as np
import pytest

from app.screening.result import Shot
from app.screening.screener import Screener
from devices.calibration.calibrate import calibrate
from devices.cameras.practice import draw_chart
from devices.photo import decode_photo, read_photo
from devices.setup import AUTO, Setup
from resources import FOLDER
from tests.devices.calibration import lights
from tests.devices.calibration.spoilt import as_photo
from tests.devices.test_colour_space import tagged


@pytest.fixture(scope="module")
def screener():
    return Screener()


@pytest.fixture(scope="module")
def tongue():
    return as_photo(read_photo(FOLDER / "practice/tongue.jpg").rgb[::2, ::2])


def test_a_calibration_that_cannot_grade_colour_alters_nothing(screener, tongue):
    good = calibrate(as_photo((draw_chart() * (1, 0.9, 0.8)).astype(np.uint8))).calibration
    loose = replace(good, patches=tuple(replace(patch, left_out_00=3.5) for patch in good.patches))
    plain = screener.examine("tongue", Shot(tongue))
    assert screener.examine("tongue", Shot(tongue, good)).result.measurements != plain.result.measurements
    for unfit, cause in ((loose, "3.50"), (replace(good, setup=Setup(white_balance=AUTO)), "white balance")):
        examined = screener.examine("tongue", Shot(tongue, unfit))
        assert cause in str(examined.result.not_corrected_because)
        assert replace(examined.result, not_corrected_because=None) == plain.result
        assert (examined.subject.rgb == plain.subject.rgb).all()
        assert (unfit.correct(tongue.rgb) == tongue.rgb).all()  # as exports and the pictures shown call it


def test_a_tongue_from_a_camera_with_no_gamma_is_checked_as_corrected(screener, tongue):
    camera = lights.bare_sensor("D65", lights.NIKON, exposure=0.6)
    calibration = calibrate(as_photo(camera(lights.spectra_of(draw_chart((528, 352)))))).calibration
    photo = as_photo(camera(lights.spectra_of(tongue.rgb)))
    assert screener.examine("tongue", Shot(photo)).result.problems[0].code == "too_dark"
    true, found = (
        screener.examine("tongue", shot).result for shot in (Shot(tongue), Shot(photo, calibration))
    )
    for name in ("tongue.lab_l", "tongue.lab_a", "tongue.lab_b"):
        assert found.measurements[name] == pytest.approx(true.measurements[name], abs=3.5)


def test_a_stored_hdr_photo_is_shown_with_its_cause_and_never_measured(screener, tongue):
    photo = decode_photo(tagged("PNG", tongue.rgb, 9, 16), "old.png", stored=True)
    examined = screener.examine("tongue", Shot(photo, despite_quality=True))
    assert examined.subject and not examined.result.analysed
    assert "HDR" in str(examined.result.problems[0].advice)
