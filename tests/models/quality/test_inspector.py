from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devices.photo import read_photo
from models.quality import Inspector
from models.recipes.surface import open_mouth
from models.segmentation.face import FaceSegmenter
from models.segmentation.face_regions import fill, outline
from models.segmentation.surface import Part
from models.segmentation.tongue import TongueSegmenter
from models.subject import SIDE, VIEWS, Region
from resources import FOLDER
from tests.benchmarks import bearing, quality, spoiled, unusual_tongues


@pytest.fixture(scope="module")
def inspector():
    return Inspector(TongueSegmenter(), FaceSegmenter())


@pytest.fixture(scope="module")
def codes(inspector):
    return lambda view, rgb: [problem.code for problem in inspector.inspect(view, rgb).problems]


@pytest.fixture(scope="module")
def pictures(inspector):
    """Each practice picture at the live view's size, with its subject's mask."""
    found = {}
    for view in VIEWS:
        rgb = cv2.resize(read_photo(FOLDER / "practice" / f"{view}.jpg").rgb, (1056, 704), interpolation=3)
        subject = inspector.inspect(view, rgb).subject
        whole = (
            subject.labels
            if view == "tongue"
            else fill(np.zeros((SIDE, SIDE), np.uint8), outline(subject.landmarks))
        )
        found[view] = rgb, subject.square.paste(whole, (1056, 704), smooth=False)
    return found


def mixed(inside, outside, mask):
    return np.where(mask[..., None] > 0, inside, outside)


def moved(rgb, degrees=0, scale=1, right=0):
    matrix = cv2.getRotationMatrix2D((528, 352), degrees, scale)
    matrix[0, 2] += right
    return cv2.warpAffine(rgb, matrix, (1056, 704), borderValue=(40, 40, 40))


@pytest.mark.parametrize("view", VIEWS)
def test_the_practice_pictures_pass_as_photos_and_live(codes, pictures, view):
    assert codes(view, read_photo(FOLDER / "practice" / f"{view}.jpg").rgb) == []
    assert codes(view, pictures[view][0]) == []


@pytest.mark.parametrize(("view", "given_as"), [VIEWS, VIEWS[::-1]])
def test_the_other_view_is_named_as_such(inspector, pictures, view, given_as):
    inspection = inspector.inspect(given_as, pictures[view][0])
    assert inspection.subject is None
    assert [problem.code for problem in inspection.problems] == ["wrong_view"]


@pytest.mark.parametrize("view", VIEWS)
def test_an_empty_chamber_and_an_unlit_one_are_told_apart(codes, view):
    assert codes(view, np.full((704, 1056, 3), 120, np.uint8)) == ["nothing_there"]
    assert codes(view, np.full((704, 1056, 3), 5, np.uint8))[0] == "too_dark"


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    ("code", "spoil"),
    [
        ("blurred", spoiled.defocused),
        ("motion", spoiled.streaked),
        ("cut_off", spoiled.cut_off),
        *(("covered", partial(spoiled.covered, material=material)) for material in spoiled.UNSEEN.values()),
        ("too_dark", lambda rgb, mask, rng: rgb // 4),
        ("too_bright", lambda rgb, mask, rng: cv2.convertScaleAbs(rgb, alpha=1.7)),
    ],
)
def test_a_fault_is_named_first(codes, pictures, view, code, spoil):
    for seed in range(3):
        assert codes(view, spoil(*pictures[view], np.random.default_rng(seed)))[:1] == [code]


@pytest.mark.parametrize("view", VIEWS)
def test_focus_is_judged_on_the_subject_and_not_the_ground(codes, pictures, view):
    rgb, mask = pictures[view]
    soft, near = cv2.GaussianBlur(rgb, (0, 0), 5), cv2.dilate(mask, np.ones((21, 21)))
    assert codes(view, mixed(rgb, soft, near)) == []
    assert codes(view, mixed(soft, rgb, near)) == ["blurred"]


@pytest.mark.parametrize("view", VIEWS)
def test_glare_is_refused(codes, pictures, view):
    rgb, mask = pictures[view]
    left, top, width, height = cv2.boundingRect(mask)
    spot = cv2.circle(
        np.zeros_like(rgb), (left + width // 3, top + height * 3 // 5), width // 5, (200,) * 3, -1
    )
    assert "glare" in codes(view, cv2.add(rgb, cv2.GaussianBlur(spot, (0, 0), width / 20)))


@pytest.mark.parametrize("gains", [(0.7, 0.7, 1.0), (1.05, 1.3, 1.3), (0.85, 0.5, 0.55), (0.55, 0.7, 0.7)])
def test_a_purple_pale_crimson_or_grey_tongue_passes(codes, pictures, gains):
    rgb, mask = pictures["tongue"]
    assert codes("tongue", mixed(cv2.transform(rgb, np.diag(gains)), rgb, mask)) == []


def test_a_tongue_as_smooth_as_a_mirror_passes(codes, pictures):
    rgb, mask = pictures["tongue"]
    assert codes("tongue", mixed(cv2.medianBlur(rgb, 21), rgb, cv2.erode(mask, np.ones((11, 11))))) == []


def test_a_tongue_that_is_hardly_out_is_asked_for(codes, pictures):
    rgb, mask = pictures["tongue"]
    _, top, _, height = cv2.boundingRect(mask)
    short = cv2.resize(rgb[top : top + height], None, fx=1, fy=0.4, interpolation=cv2.INTER_AREA)
    assert codes("tongue", np.vstack([rgb[:top], short, rgb[top + height :]])) == ["not_out"]


@pytest.mark.parametrize("name", ["114", "116"])
def test_a_tongue_inside_the_mouth_is_refused_as_a_photo_and_live(inspector, datasets, name):
    rgb = read_photo(datasets / f"tongue/abnormal/photos/{name}.jpg").rgb
    photo = inspector.inspect("tongue", rgb)
    for inspection in (photo, inspector.inspect_live("tongue", rgb, photo.followed)):
        (problem,) = inspection.problems
        assert problem.code == "not_out" and "inside the mouth" in str(problem.advice)


@pytest.mark.parametrize("out", [False, True])
def test_a_tongue_in_a_drawn_mouth_passes_only_if_it_is_put_out(inspector, codes, pictures, out):
    face, tongue = (inspector.inspect(view, pictures[view][0]).subject for view in ("face", "tongue"))
    lips = (face.labels == Region.LIPS) * np.uint8(Part.LIPS)
    drawn = (
        open_mouth.with_tongue(
            np.random.default_rng(seed), (face.rgb, lips), (tongue.rgb, tongue.labels), out
        )
        for seed in range(10)
    )
    refused = sum("not_out" in codes("tongue", rgb) for rgb, _ in drawn)
    assert refused == 0 if out else refused >= 8


@pytest.mark.parametrize("painter", unusual_tongues.PAINTERS.values(), ids=unusual_tongues.PAINTERS)
def test_a_lesion_or_a_heavy_coating_is_not_taken_for_a_cover(inspector, codes, pictures, painter):
    tongue = inspector.inspect("tongue", pictures["tongue"][0]).subject
    painted = (painter(tongue.rgb, tongue.labels, np.random.default_rng(seed))[0] for seed in range(10))
    assert sum(codes("tongue", rgb) == [] for rgb in painted) >= 9


def test_a_whole_tongue_that_is_cropped_at_its_root_is_not_cut_off(codes, pictures):
    rgb, mask = pictures["tongue"]
    _, top, _, height = cv2.boundingRect(mask)
    assert codes("tongue", rgb[top + height // 30 :].copy()) == []
    assert codes("tongue", rgb[top + height // 4 :].copy()) == ["cut_off"]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("turns", "cause"), [(1, "on its side"), (2, "upside down"), (3, "on its side")])
def test_a_turned_photo_is_named_as_such(inspector, pictures, view, turns, cause):
    (problem,) = inspector.inspect(view, np.rot90(pictures[view][0], turns).copy()).problems
    assert problem.code == "turned" and cause in str(problem.advice)


@pytest.mark.parametrize("degrees", [-25, 25])
def test_a_deviated_tongue_is_upright(codes, pictures, degrees):
    assert codes("tongue", moved(pictures["tongue"][0], degrees)) == []


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.85, 0.65), (1, 0.7, 0.72), (0.7, 0.85, 1)])
def test_a_photo_in_grey_or_any_one_tint_is_refused(codes, pictures, view, tint):
    assert codes(view, quality.as_jpeg(bearing.toned(pictures[view][0], tint)))[0] == "monochrome"


@pytest.mark.parametrize("folder", ["tongue/biohit", "face/framing"])
def test_real_photos_are_called_turned_or_monochrome_only_when_they_are(inspector, datasets, folder):
    counts = bearing.tally(inspector, datasets, folder, most=3, step=6)
    assert counts["called turned"] == counts["called monochrome"] == 0
    assert [counts[f"{name} named"] for name in bearing.SPOILERS] == [counts["spoiled"]] * 5 != [0] * 5


def test_framing_and_pose(inspector, codes, pictures):
    face = pictures["face"][0]
    assert codes("face", moved(face, degrees=8)) == []
    (tilted,) = inspector.inspect("face", moved(face, degrees=25)).problems
    assert (tilted.code, str(tilted.advice)) == ("pose", "Ask the patient to hold the head upright.")
    assert codes("face", moved(face, scale=0.45, right=410)) == ["off_centre"]
    assert codes("tongue", moved(pictures["tongue"][0], scale=0.2))[0] == "too_small"


@pytest.mark.parametrize("view", VIEWS)
def test_the_frame_before_saves_the_search_but_changes_no_verdict(inspector, pictures, view):
    rgb = pictures[view][0]
    before = inspector.inspect(view, rgb).subject
    for frame in (
        moved(rgb, right=12),
        moved(rgb, right=-280),
        np.full_like(rgb, 120),
        pictures["face"][0],
        pictures["tongue"][0],
    ):
        followed, fresh = inspector.inspect_live(view, frame, before), inspector.inspect_live(view, frame)
        assert followed.problems == fresh.problems
        if fresh.subject:
            assert followed.subject.square.left == pytest.approx(fresh.subject.square.left, abs=0.015)


@settings(max_examples=25)
@given(
    st.sampled_from(VIEWS),
    st.integers(0, 700),
    st.integers(0, 1000),
    st.integers(1, 704),
    st.integers(1, 1056),
)
def test_any_scrap_of_a_picture_gets_a_subject_or_a_problem(
    inspector, pictures, view, top, left, rows, columns
):
    inspection = inspector.inspect(view, pictures[view][0][top : top + rows, left : left + columns].copy())
    assert inspection.problems or inspection.subject.labels.any()


@pytest.mark.parametrize("collection", quality.COLLECTIONS)
def test_real_photos_of_people_never_trained_on(inspector, datasets, collection):
    trials = list(quality.trials(inspector, datasets, collection, scored=True, most=8))
    wrong = [trial for trial in trials if trial[-2] != trial[-1]]
    assert len(trials) >= 40
    assert len(wrong) <= 0.06 * len(trials), wrong


def test_dark_skin_passes(codes, datasets):
    faces = [
        rgb for _, group, rgb, _ in quality.photos(datasets, "london", True, 38) if group.endswith("black")
    ]
    assert len(faces) >= 3
    assert [codes("face", rgb) for rgb in faces] == [[]] * len(faces)


def test_a_tongue_shown_to_the_face_view_is_followed_until_a_face_takes_its_place(inspector, pictures):
    before = inspector.inspect("face", pictures["tongue"][0]).followed
    still = inspector.inspect_live("face", pictures["tongue"][0], before)
    assert before.view == "tongue" and not still.subject and still.problems[0].code == "wrong_view"
    assert inspector.inspect_live("face", pictures["face"][0], still.followed).ok
