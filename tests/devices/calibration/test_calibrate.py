import cv2
import numpy as np
import pytest

from devices.calibration.calibrate import calibrate
from devices.calibration.chart import reference_lab
from devices.cameras.practice import draw_chart
from devices.photo import decode_photo, read_photo
from resources.colour import D50, from_lab, to_bytes
from tests.devices.calibration import lights
from tests.devices.calibration.spoilt import SPOILERS, as_photo, close_up, moved

TRUE = to_bytes(from_lab(reference_lab("after-2014"), D50))
USABLE = ("booth.png", "classic.png", "hand-held.jpg", "passport.png", "small-dim.jpg", "strobe-dark.png")


@pytest.fixture(scope="module")
def booth(datasets):
    photo = read_photo(datasets / "charts/usable/booth.png")
    attempt = calibrate(photo)
    return attempt, *close_up(photo, attempt.inspection)


def refusal_of(rgb):
    attempt = calibrate(as_photo(rgb))
    assert attempt.calibration is None
    return attempt.inspection.refusal


@pytest.mark.parametrize("name", USABLE)
def test_a_usable_chart_is_sampled_where_opencv_finds_its_patches(datasets, name):
    photo = read_photo(datasets / "charts/usable" / name)
    attempt = calibrate(photo)
    detector = cv2.mcc.CCheckerDetector.create()
    assert detector.process(np.ascontiguousarray(photo.rgb[..., ::-1]))
    theirs = np.reshape(detector.getBestColorChecker().getColorCharts(), (24, 4, 2)).mean(1)
    ours = attempt.inspection.outlines.mean(1) * photo.rgb.shape[1::-1]
    assert np.linalg.norm(ours - theirs, axis=1).max() < 0.3 * np.linalg.norm(theirs[1] - theirs[0])
    assert attempt.calibration.leave_one_out_00 < attempt.calibration.before_00


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("unusable/partly-hidden.png", "hidden"),
        ("hard/home-printed-rotated.jpg", "clipped"),
        ("hard/tiny.jpg", "no_chart"),
        ("../face/london/neutral", "no_chart"),
    ],
)
def test_other_real_photos_are_refused(datasets, name, code):
    path = datasets / "charts" / name
    assert refusal_of(read_photo(min(path.glob("*.jpg")) if path.is_dir() else path).rgb).code == code


def test_the_light_booth_is_good_enough_to_grade_colour(booth):
    calibration = booth[0].calibration
    assert calibration.after_00 < calibration.leave_one_out_00 <= 2.5
    assert calibration.grades_colour


@pytest.mark.parametrize("seed", range(6))
def test_turning_slanting_and_mirroring_change_nothing(booth, seed):
    attempt, rgb, _ = booth
    again = calibrate(as_photo(moved(rgb, np.random.default_rng(seed))))
    assert again.calibration
    assert np.abs(again.inspection.patches - attempt.inspection.patches).max() < 3 / 255


@pytest.mark.parametrize("spoil", SPOILERS)
def test_a_spoilt_chart_is_refused_for_its_own_reason(booth, spoil):
    _, rgb, place = booth
    random = np.random.default_rng(0)
    assert [refusal_of(spoil(rgb, place, random)).code for _ in range(3)] == [SPOILERS[spoil]] * 3


@pytest.mark.parametrize("sigma", [2.3, 3, 5])
def test_a_defocused_chart_is_called_so(booth, sigma):
    assert refusal_of(cv2.GaussianBlur(booth[1], (0, 0), sigma)).code == "blurred"


def test_a_defocused_photo_and_a_moved_chart_are_called_so(datasets):
    assert "out of focus" in str(refusal_of(read_photo(datasets / "faults/chart-defocused.jpg").rgb).reason)
    assert refusal_of(cv2.blur(draw_chart(), (50, 1))).code == "blurred"


@pytest.mark.parametrize(("lamp", "most"), [((1, 1, 1), 2.4), ((1.6, 1, 0.5), 2.7), ((0.7, 1, 2), 2.7)])
def test_a_real_camera_with_no_gamma_or_white_balance_is_calibrated(datasets, lamp, most):
    rgb = cv2.transform(read_photo(datasets / "charts/usable/industrial-linear.jpg").rgb, np.diag(lamp))
    assert calibrate(as_photo(rgb)).calibration.leave_one_out_00 < most


@pytest.mark.parametrize("lamp", [(1, 1, 0.5), (1.3, 0.9, 0.6), (1.2, 0.7, 0.3), (0.9, 0.6, 0.3)])
def test_a_channel_lost_in_a_dark_patch_is_not_taken_for_a_cover(datasets, lamp):
    rgb = read_photo(datasets / "charts/usable/industrial-linear.jpg").pixels()
    dimmed = cv2.cvtColor(cv2.transform(rgb, np.diag(lamp)), cv2.COLOR_RGB2BGR)
    refusal = calibrate(decode_photo(cv2.imencode(".jpg", dimmed)[1].tobytes(), "x")).inspection.refusal
    assert refusal is None or refusal.code == "dark"


@pytest.mark.parametrize("lamp", ["D65", "A", "FL11"])
def test_a_bare_sensor_is_calibrated_under_any_lamp_and_a_stain_still_shows(lamp):
    colours = lights.bare_sensor(lamp, lights.NIKON)(lights.chart_spectra())
    calibration = calibrate(as_photo(draw_chart(colours=colours))).calibration
    assert calibration.leave_one_out_00 < 2.4
    assert np.median(np.abs(calibration.correct(colours[None]).astype(int) - TRUE)) <= 3
    colours[8] = colours[3]
    assert "moderate red" in str(refusal_of(draw_chart(colours=colours)).reason)


def test_a_stained_patch_is_named():
    colours = TRUE.copy()
    colours[8] = (150, 110, 70)
    assert "moderate red" in str(refusal_of(draw_chart(colours=colours)).reason)


def test_a_larger_chart_that_holds_the_same_colours_is_refused():
    colours = np.random.default_rng(0).integers(60, 240, (8, 10, 3), np.uint8)
    colours[2:6, 2:8] = TRUE.reshape(4, 6, 3)
    picture = np.kron(colours, np.pad(np.ones((40, 40, 1), np.uint8), ((5, 5), (5, 5), (0, 0))))
    assert refusal_of(picture).code == "wrong_chart"


@pytest.mark.parametrize(
    ("picture", "code"),
    [
        (draw_chart() // 6, "dark"),
        (draw_chart((96, 64)), "too_small"),
        (cv2.addWeighted(draw_chart(), 0.55, draw_chart(), 0, 95), "glare"),
        (draw_chart()[..., [1, 1, 1]], "monochrome"),
        (np.zeros((1, 1, 3), np.uint8), "no_chart"),
        (np.zeros((2, 5000, 3), np.uint8), "no_chart"),
        (np.random.default_rng(0).integers(0, 256, (600, 800, 3), np.uint8), "no_chart"),
    ],
    ids=["dark", "small", "veiled", "monochrome", "one pixel", "a strip", "noise"],
)
def test_a_hopeless_picture_is_refused(picture, code):
    assert refusal_of(picture).code == code


def test_a_chart_far_away_is_read_from_the_full_photo():
    picture = np.full((3456, 5184, 3), 90, np.uint8)
    picture[900:1100, 3000:3300] = draw_chart((300, 200))
    photo = decode_photo(cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes(), "far.jpg")
    assert np.abs(calibrate(photo).inspection.patches * 255 - TRUE).max() < 4


def test_a_chart_with_every_colour_astray_breaks_the_protocols_limit():
    lab = reference_lab("after-2014")
    lab[:18] += np.random.default_rng(2).choice([-9, 9], (18, 3)) * (0.3, 1, 1)
    attempt = calibrate(as_photo(draw_chart(colours=to_bytes(from_lab(lab, D50)))))
    assert attempt.inspection.refusal.code == "limit"
    assert attempt.calibration is None
    assert max(patch.after_ab for patch in attempt.fitted.patches) > 10


@pytest.mark.parametrize("edition", ["before-2014", "after-2014"])
def test_the_edition_is_told_from_a_clean_photo_unless_it_is_given(edition):
    photo = as_photo(draw_chart(colours=to_bytes(from_lab(reference_lab(edition), D50) * 0.9)))
    assert calibrate(photo).calibration.edition == edition
    assert calibrate(photo, "before-2014").calibration.edition == "before-2014"


TONGUES = np.array([[(190, 120, 125), (175, 100, 105), (200, 170, 165)], [(150, 85, 100)] * 3])


def test_one_tongue_agrees_under_any_tint_and_tone_curve():
    assert np.median(lights.disagreement(lights.CASTS, TONGUES, calibrated=False)) > 10
    assert np.median(lights.disagreement(lights.CASTS, TONGUES)) <= 1.5


def test_unlike_lamps_and_sensors_are_brought_much_closer():
    """Not to 1.5: these spectra are made up from RGB, and are like neither the chart's nor flesh."""
    cameras = [box.photograph for box in lights.PROTOCOL_BOXES]
    before, after = (np.median(lights.disagreement(cameras, TONGUES, flag)) for flag in (False, True))
    assert after < before / 3
