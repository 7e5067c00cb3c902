from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.datasets import load_sample_image

from devices.photo import read_photo
from models.recipes import painting
from models.recipes.tongue.sources import public_sources
from models.segmentation.tongue import TongueSegmenter
from models.subject import SIDE
from resources import FOLDER
from tests.benchmarks.tongue_masks import found_mask, iou, true_mask


@pytest.fixture(scope="module")
def segmenter():
    return TongueSegmenter()


@pytest.fixture(scope="module")
def held_back(datasets, tmp_path_factory):
    return [
        source for source in public_sources(datasets, tmp_path_factory.mktemp("none")) if source.held_back
    ]


@pytest.mark.parametrize("collection", ["tonguexpert", "chinrest"])
def test_outlines_match_the_held_back_masks(segmenter, held_back, collection):
    sources = [source for source in held_back if source.collection == collection][:25]
    assert (
        np.mean([iou(found_mask(segmenter, read_photo(s.photo).rgb), true_mask(s)) for s in sources]) > 0.95
    )


def test_closed_mouths_and_smiles_hold_no_tongue(segmenter, held_back):
    mouths = [source for source in held_back if source.mask is None][::2]
    assert np.mean([segmenter.find(read_photo(source.photo).rgb) is None for source in mouths]) >= 0.98


@pytest.mark.parametrize(
    "rgb",
    [
        load_sample_image("flower.jpg"),
        np.full((300, 400, 3), (200, 110, 120), np.uint8),
        np.zeros((1, 1, 3), np.uint8),
        np.zeros((2, 3000, 3), np.uint8),
    ],
)
def test_other_pictures_hold_no_tongue(segmenter, rgb):
    assert segmenter.find(rgb) is None


@pytest.mark.parametrize("border", [-0.15, 0.7])
def test_the_same_tongue_is_found_however_much_of_the_frame_it_takes(segmenter, border):
    rgb = read_photo(FOLDER / "practice/tongue.jpg").rgb
    usual, px = found_mask(segmenter, rgb), int(abs(border) * len(rgb))
    if border > 0:
        mask = found_mask(
            segmenter, cv2.copyMakeBorder(rgb, px, px, px, px, cv2.BORDER_CONSTANT, value=(40,) * 3)
        )
        assert iou(mask[px:-px, px:-px], usual) > 0.96
    else:
        left, top, width, height = cv2.boundingRect(usual.view(np.uint8))
        tight = np.s_[top - 10 : top + height + 10, left - 10 : left + width + 10]
        assert iou(found_mask(segmenter, rgb[tight].copy()), usual[tight]) > 0.96


@pytest.fixture(scope="module")
def practice(segmenter):
    return segmenter.find(read_photo(FOLDER / "practice/tongue.jpg").rgb)


def test_lesions_and_black_coatings_stay_inside_the_outline(segmenter, practice):
    shares = []
    for seed, painter in enumerate([painting.lesion] * 20 + [painting.grey_black] * 5):
        rgb, sign = painter(practice.rgb, practice.labels, np.random.default_rng(seed))
        shares.append(sign[found_mask(segmenter, rgb)].sum() / sign.sum())
    assert np.mean(np.array(shares) > 0.9) >= 0.9


def test_whatever_the_tongue_surrounds_is_inside_the_outline(segmenter, practice):
    rgb = cv2.circle(practice.rgb.copy(), (SIDE // 2, SIDE // 2), 45, (20, 60, 230), -1)
    assert iou(found_mask(segmenter, rgb), practice.labels > 0) > 0.95


def test_a_first_square_that_is_too_small_does_not_clip_the_outline(segmenter, practice):
    rgb = read_photo(FOLDER / "practice/tongue.jpg").rgb
    low = replace(practice.square, top=practice.square.top + practice.square.height * 0.2).widened(0.8)
    masks = (each.labels_on_photo(rgb.shape[1::-1]) > 0 for each in (segmenter.outline(rgb, low), practice))
    assert iou(*masks) > 0.96
