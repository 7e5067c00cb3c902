import cv2
import pytest

from devices.calibration.calibrate import calibrate
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import decode_photo


def photo(scene, *faults):
    capture = PracticeCamera(SimulatedFaults(frozenset(faults))).shoot(scene)
    return decode_photo(capture.data, capture.name)


def test_a_tint_is_taken_out_by_a_calibration_under_the_same_tint():
    calibration = calibrate(photo("chart", "tint")).calibration
    plain = calibrate(photo("chart")).calibration.correct(photo("tongue").rgb)
    tinted = photo("tongue", "tint")
    assert calibration.objection(tinted.exif) is None
    assert cv2.absdiff(tinted.rgb, photo("tongue").rgb).mean() > 5
    assert cv2.absdiff(calibration.correct(tinted.rgb), plain).mean() < 2


@pytest.mark.parametrize("scene", ["tongue", "face", "chart"])
def test_live_view_is_the_size_of_a_canons(scene):
    assert decode_photo(PracticeCamera(SimulatedFaults()).preview(scene), "live").size == (1056, 704)
