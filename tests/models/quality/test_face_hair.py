from collections import Counter

import numpy as np
import pytest

from models.quality import Inspector, metrics
from models.recipes import london
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from models.subject import Region
from resources import FOLDER
from tests.benchmarks import faces, painted_faces

HAIR = [name for name in faces.PAINTERS if name.endswith(("beard", "fringe"))]


@pytest.fixture(scope="module")
def inspector():
    return Inspector(TongueSegmenter(), FaceSegmenter())


@pytest.fixture(scope="module")
def practice():
    rgb = faces.read(FOLDER / "practice/face.jpg")
    return rgb, FaceSegmenter().mesh.find(rgb)


@pytest.mark.parametrize("name", HAIR)
def test_hair_passes_and_is_not_measured(inspector, practice, name):
    rgb, points = practice
    hairy = faces.PAINTERS[name](rgb, points, np.random.default_rng(0))
    inspection = inspector.inspect("face", hairy)
    assert inspection.problems == ()
    labels = inspection.subject.labels_on_photo(rgb.shape[1::-1])
    hair = np.abs(hairy.astype(int) - rgb).max(axis=2) > 40
    assert hair[labels > 0].mean() < 0.05 and (labels == Region.LIPS).any()


@pytest.mark.parametrize("name", [name for name in faces.PAINTERS if name not in HAIR])
@pytest.mark.parametrize("beard", [False, True])
def test_a_mask_or_a_hand_is_refused_even_over_a_beard(inspector, practice, name, beard):
    (rgb, points), rng = practice, np.random.default_rng(0)
    if beard:
        rgb = painted_faces.bearded(rgb, points, rng, painted_faces.HAIR["black"])
    problems = inspector.inspect("face", faces.PAINTERS[name](rgb, points, rng)).problems
    assert "hand or mask" in str(problems[0].advice)


def test_painted_on_people_never_trained_on(inspector, datasets):
    people = [person for person in london.volunteers(datasets) if person.held_back][::8]
    answers = Counter((name in HAIR, code) for name, _, code in faces.painted_answers(inspector, people))
    assert answers[True, "passed"] >= 0.95 * len(people) * len(HAIR)
    assert answers[False, "passed"] == len(people)  # the unpainted ones


def test_a_turned_head_is_not_told_to_lower_a_hand(datasets):
    found = faces.east_asian(datasets, "*0.jpg")
    advice = [
        str(problems[0].advice) for face, problems in found if abs(metrics.yaw_deg(face.landmarks)) > 20
    ]
    assert len(advice) >= 15 and not any("mask" in words for words in advice)
    assert np.mean(["to turn" in words for words in advice]) >= 0.85
