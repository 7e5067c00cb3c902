from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import color, feature

from devices.photo import read_photo
from models.measurements import describe, measure
from models.measurements.colour import at_standard_lightness
from models.measurements.image import MeasuredImage, enlarged
from models.measurements.noise import FOLLOWED, change, noise
from models.measurements.parts import zones_of
from models.measurements.texture import LEVELS, texture_values
from models.recipes.findings.tongues import photos_of
from models.segmentation.face import FaceSegmenter
from models.subject import FACE_REGIONS, SIDE, Subject
from resources import FOLDER
from resources.colour import picture_lab
from resources.language import Language
from tests.models.measurements.drawn import BODY, WHITE_COAT, dotted, drawn_map, drawn_tongue, measured


@pytest.fixture(scope="module")
def face():
    return FaceSegmenter().find(read_photo(FOLDER / "practice/face.jpg").rgb)


def lab(values, region):
    return [values[f"{region}.lab_{channel}"] for channel in "lab"]


def true_lab(rgb):
    return color.rgb2lab(np.uint8(rgb))


def test_lab_is_scikit_images():
    rgb = np.random.default_rng(0).integers(0, 256, (100, 100, 3), np.uint8)
    rgb[0] //= 20  # the straight part of the curve
    assert np.abs(picture_lab(rgb) - color.rgb2lab(rgb)).max() < 0.03


def test_texture_is_scikit_images_and_sees_nothing_outside_the_region():
    rng = np.random.default_rng(0)
    grey = cv2.GaussianBlur(rng.integers(0, 256, (60, 60), np.uint8), (0, 0), 0.8)
    where = rng.random(grey.shape) < 0.7
    levels = np.where(where, grey // (256 // LEVELS), LEVELS).astype(np.uint8)
    matrix = feature.graycomatrix(levels, [1], np.arange(4) * np.pi / 4, LEVELS + 1, symmetric=True)
    matrix = matrix[:LEVELS, :LEVELS].sum(axis=3, keepdims=True)
    ours = texture_values(grey, where)
    for name in ("contrast", "dissimilarity", "homogeneity", "energy"):
        assert ours[name] == pytest.approx(feature.graycoprops(matrix, name).item(), rel=1e-4)


def test_stripes_have_the_difference_statistics_worked_out_by_hand():
    stripes = np.tile(np.uint8([0, 8]), (400, 200))  # three directions in four cross a stripe
    values = texture_values(stripes, np.ones(stripes.shape, bool))
    assert (values["asm"], values["entropy"]) == pytest.approx((0.625, 0.811), abs=0.002)


def test_body_and_coating_have_the_colours_that_they_were_drawn_in():
    tongue = drawn_tongue()
    values = measure(tongue, drawn_map(tongue, coating=WHITE_COAT))
    assert lab(values, "tongue.body") == pytest.approx(true_lab(BODY), abs=0.5)
    assert lab(values, "tongue.coating") == pytest.approx(true_lab(WHITE_COAT), abs=0.5)
    assert values["tongue.coating.share"] == pytest.approx(93 * 115 / (140 * 160), abs=0.03)
    assert values["tongue.length_to_width"] == pytest.approx(160 / 140, abs=0.01)
    assert values["tongue.area_share"] == pytest.approx(np.pi * 140 * 160 / SIDE**2 / 4, rel=0.02)


def test_the_other_colour_spaces():
    values = measured(drawn_tongue((200, 100, 150), None))
    y, cr, cb = cv2.cvtColor(np.uint8([[(200, 100, 150)]]), cv2.COLOR_RGB2YCrCb)[0, 0]
    assert [values[f"tongue.ycrcb_{c}"] for c in ("y", "cr", "cb")] == pytest.approx([y, cr, cb], abs=0.6)
    assert [values[f"tongue.hsi_{c}"] for c in "hsi"] == pytest.approx([-30, 1 / 3, 150])
    assert values["tongue.rgb_coating.share"] == 1  # 200 - 100 - 150 is under -45


def test_a_tongue_without_coating_has_no_coating_colour():
    tongue = drawn_tongue(coating=None)
    values = measure(tongue, drawn_map(tongue))
    assert values["tongue.coating.share"] == 0
    assert "tongue.coating.lab_l" not in values


def test_signs_are_counted_and_a_peeled_patch_is_body():
    peeled, dark = (200, 90, 100), (110, 65, 95)
    tongue = dotted(dotted(drawn_tongue(), peeled, 20, (160, 150), (230, 190)), dark, 8, (300, 220))
    values = measure(tongue, drawn_map(tongue, coating=WHITE_COAT, peeling=peeled, stasis=dark))
    assert [values[f"tongue.{sign}_count"] for sign in ("peeled", "stasis", "crack", "spot")] == [2, 1, 0, 0]
    assert values["tongue.peeled_share"] == pytest.approx(2 * 20**2 / (140 * 160), rel=0.1)
    assert values["tongue.coating.share"] == pytest.approx((93 * 115 - 2 * 20**2) / (140 * 160), abs=0.02)


@pytest.mark.parametrize(("colour", "radius"), [((235, 215, 215), 4), ((255, 255, 255), 40)])
def test_glare_is_left_out(colour, radius):
    plain = drawn_tongue(coating=None)
    shiny = measured(dotted(plain, colour, radius, *[(x, y) for x in (150, 240) for y in (120, 200, 280)]))
    assert shiny["tongue.glare_share"] > 0
    assert lab(shiny, "tongue") == pytest.approx(lab(measured(plain), "tongue"), abs=0.02)
    assert shiny["tongue.contrast"] < 0.02


def test_zones_share_the_tongue_and_left_is_the_patients():
    tongue = drawn_tongue()
    zones = zones_of(tongue.labels > 0)
    assert np.array_equal(sum(zone.astype(int) for zone in zones.values()), tongue.labels)
    assert (
        zones["left"][192, 320]
        and zones["right"][192, 64]
        and zones["tip"][340, 192]
        and zones["root"][50, 192]
    )


def test_every_face_region_is_measured_and_every_key_has_a_name(face):
    values, glare = measured(face), enlarged(MeasuredImage.of(face).glare)
    for name, region in FACE_REGIONS.items():
        expected = color.rgb2lab(face.rgb)[(face.labels == region) & ~glare].mean(axis=0)
        assert lab(values, f"face.{name}") == pytest.approx(expected, abs=1)
    keys = [*values, *measured(drawn_tongue())]
    assert len({Language("zh")(describe(key)) for key in keys}) == len(keys)


@given(st.tuples(*[st.integers(60, 180)] * 3), st.floats(0.6, 1.6))
def test_standard_lightness_undoes_exposure(rgb, light):
    xyz = color.rgb2xyz(np.uint8(rgb))
    one, other = (at_standard_lightness(color.xyz2lab(xyz * each)) for each in (1, light))
    assert one == pytest.approx(other, abs=1e-6)


def test_another_resolution_gives_the_same_values(datasets):
    for photo in list(photos_of(datasets, "tonguexpert").values())[:12]:
        rgb = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)
        mask = (cv2.imread(str(photo.parent.with_name("masks") / f"{photo.stem}.png"), 0) > 0).view(np.uint8)
        small = cv2.resize(rgb, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
        large = cv2.resize(rgb, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
        one, other = (measured(Subject.from_labels("tongue", each, mask)) for each in (small, large))
        for region in ("tongue", "tongue.body", "tongue.coating", "tongue.tip"):
            assert lab(one, region) == pytest.approx(lab(other, region), abs=0.5)
        assert one["tongue.homogeneity"] == pytest.approx(other["tongue.homogeneity"], rel=0.1)


def test_an_empty_mask_measures_nothing():
    assert measured(replace(drawn_tongue(), labels=np.zeros((SIDE, SIDE), np.uint8))) == {}


@pytest.mark.parametrize("key", FOLLOWED)
def test_a_change_within_the_noise_is_no_change(key):
    assert noise(key) > 0
    assert change(key, 10, 10 + 0.9 * noise(key)) == 0
    assert change(key, 10, 10 - 2 * noise(key)) == pytest.approx(-2 * noise(key))
