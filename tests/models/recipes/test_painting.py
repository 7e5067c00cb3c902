from functools import partial

import cv2
import numpy as np
import pytest

from devices.photo import read_photo
from models.recipes import painting
from models.segmentation.tongue import TongueSegmenter
from resources import FOLDER

PAINTERS = [painting.grey_black, painting.peeling, painting.stasis, painting.lesion, painting.harmless]


@pytest.fixture(scope="module")
def tongue():
    return TongueSegmenter().find(read_photo(FOLDER / "practice/tongue.jpg").rgb)


def painted(painter, tongue, times=12):
    return [painter(tongue.rgb, tongue.labels, np.random.default_rng(seed)) for seed in range(times)]


def lab(rgb, sign):
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[sign > 0.5].mean(axis=0)


@pytest.mark.parametrize("side", [256, 384])
@pytest.mark.parametrize("painter", [*PAINTERS, partial(painting.thick_coating, yellow=0.5)])
def test_a_painter_changes_a_copy_of_the_tongue_and_nothing_round_it(painter, side, tongue):
    rgb, mask = (cv2.resize(each, (side, side)) for each in (tongue.rgb, tongue.labels))
    before = rgb.copy()
    for seed in range(12):
        picture, sign = painter(rgb, mask, np.random.default_rng(seed))
        assert (picture.dtype, sign.dtype, sign.shape) == (np.uint8, np.float32, mask.shape)
        assert 0 <= sign.min() < sign.max() <= 1
        assert not sign[mask == 0].any()
        assert np.array_equal(picture[mask == 0], rgb[mask == 0])
        assert (picture != rgb)[sign > 0].any()
    assert np.array_equal(picture, painter(rgb, mask, np.random.default_rng(seed))[0])
    assert np.array_equal(rgb, before)


@pytest.mark.parametrize("painter", [painting.grey_black, painting.stasis])
def test_dark_signs_are_darker_than_the_tongue_was(painter, tongue):
    for picture, sign in painted(painter, tongue):
        assert lab(picture, sign)[0] < lab(tongue.rgb, sign)[0] - 3


def test_a_peeled_patch_is_redder_than_the_coating_round_it(tongue):
    for picture, sign in painted(painting.peeling, tongue):
        around = cv2.dilate(sign, np.ones((21, 21))) * tongue.labels - sign
        assert lab(picture, sign)[1] > lab(picture, around)[1] + 3


def test_a_thick_coating_is_as_yellow_as_asked(tongue):
    white, light, deep = (
        np.mean([lab(*each)[2] for each in painted(partial(painting.thick_coating, yellow=yellow), tongue)])
        for yellow in (0, 0.4, 0.9)
    )
    assert white + 5 < light < deep - 5


def test_lesions_run_from_small_to_large(tongue):
    shares = [sign.sum() / tongue.labels.sum() for _, sign in painted(painting.lesion, tongue, 60)]
    assert 0.01 < min(shares) < 0.05
    assert 0.3 < max(shares) < 0.6
