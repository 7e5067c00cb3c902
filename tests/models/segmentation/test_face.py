import cv2
import numpy as np
import pytest

from devices.photo import read_photo
from models.segmentation.face import FaceSegmenter
from models.subject import Region
from resources import FOLDER
from tests.benchmarks import face_regions


@pytest.fixture(scope="module")
def segmenter():
    return FaceSegmenter()


@pytest.fixture(scope="module")
def rgb():
    return read_photo(FOLDER / "practice/face.jpg").rgb


def test_the_regions_lie_where_a_physician_looks_for_them(segmenter, rgb):
    labels = segmenter.find(rgb).labels_on_photo((1584, 1056))
    places = {
        (792, 300): Region.FOREHEAD,
        (640, 570): Region.ZYGOMA,
        (944, 570): Region.ZYGOMA,
        (640, 670): Region.CHEEK,
        (944, 670): Region.CHEEK,
        (792, 570): Region.NOSE,
        (792, 740): Region.LIPS,
        (792, 835): Region.JAW,
        (792, 668): Region.REST,
        (678, 478): Region.OUTSIDE,  # an eye
        (660, 405): Region.OUTSIDE,  # a brow
        (792, 160): Region.OUTSIDE,  # hair
        (792, 930): Region.OUTSIDE,  # the chin rest
    }
    assert {(x, y): Region(labels[y, x]) for x, y in places} == places


def test_resolution_changes_nothing(segmenter, rgb):
    small = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    first, second = (segmenter.find(picture).labels_on_photo((792, 528)) for picture in (rgb, small))
    assert np.mean((first == second)[first > 0]) > 0.96


def test_what_covers_the_skin_is_left_out(segmenter, rgb):
    plastered = cv2.rectangle(rgb.copy(), (600, 600), (700, 700), (120, 170, 210), -1)
    assert not segmenter.find(plastered).labels_on_photo((1584, 1056))[610:690, 610:690].any()


def test_a_tongue_or_noise_is_no_face(segmenter):
    assert segmenter.find(np.random.default_rng(0).integers(0, 256, (400, 600, 3), np.uint8)) is None
    assert segmenter.find(read_photo(FOLDER / "practice/tongue.jpg").rgb[330:900, 520:1060].copy()) is None


def test_real_faces_never_trained_on(segmenter, datasets):
    scores = face_regions.score(
        segmenter, [p for p in face_regions.london.volunteers(datasets) if p.held_back]
    )
    assert scores["six regions found"].all()
    assert scores["lip Dice"].mean() >= 0.92
    assert scores["pupils and brows left out"].all()
