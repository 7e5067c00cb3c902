from dataclasses import replace

import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devices.photo import read_photo
from models.findings.assessor import Assessor
from models.findings.finding import Finding
from models.findings.vocabulary import ITEMS
from models.measurements import measure
from models.measurements.image import grown
from models.recipes import painting
from models.recipes.findings.labels import model_labels
from models.recipes.findings.noise import exposed
from models.recipes.findings.plans import MAIN_ITEMS, PLANS
from models.recipes.findings.scoring import Tally
from models.recipes.findings.tongues import photos_of
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from models.subject import SIDE
from resources import FOLDER
from tests.models.measurements.drawn import SKIN, drawn_tongue, map_of, measured

ASSESSOR, SEGMENTER = Assessor(), TongueSegmenter()


@pytest.fixture(scope="module")
def face():
    return FaceSegmenter().find(read_photo(FOLDER / "practice/face.jpg").rgb)


@pytest.fixture(scope="module")
def tongue():
    return SEGMENTER.find(read_photo(FOLDER / "practice/tongue.jpg").rgb)


def assess(subject, calibrated=True, discoloured=False):
    tongue_map = map_of(subject)
    return ASSESSOR.assess(subject, tongue_map, measure(subject, tongue_map), calibrated, discoloured)


def values(subject, **how):
    return {name: finding.value for name, finding in assess(subject, **how).findings.items()}


def relit(subject, gains):
    return replace(subject, rgb=exposed(subject.rgb, np.array(gains)))


def tinted(tongue, gains):
    """The tongue alone, and not the skin round it."""
    return replace(tongue, rgb=np.where(tongue.labels[..., None], relit(tongue, gains).rgb, tongue.rgb))


def with_skin(tongue, colour):
    return replace(tongue, rgb=np.where(tongue.labels[..., None], tongue.rgb, np.uint8(colour)))


def painted(tongue, painter, seed=0, **how):
    rgb, where = painter(tongue.rgb, tongue.labels, np.random.default_rng(seed), **how)
    return replace(tongue, rgb=rgb), where > 0.3


def real(datasets, collection, name):
    return SEGMENTER.find(read_photo(datasets / "tongue" / collection / "photos" / f"{name}.jpg").rgb)


def test_a_plain_tongue_has_nothing_remarkable_and_each_item_says_why(tongue):
    findings = assess(tongue).findings
    assert [name for name, finding in findings.items() if finding.remarkable] == []
    assert ASSESSOR.unusual_place(tongue, map_of(tongue)) is None
    assert msgspec.json.decode(msgspec.json.encode(findings), type=dict[str, Finding]) == findings
    assert (findings["body_colour"].basis, findings["deviation"].basis) == ("learned", "rule")
    assert all(it.grounds if it.basis == "learned" else it.value or it.reason for it in findings.values())


def test_what_has_missed_its_bar_is_not_drafted(tongue):
    findings = assess(tongue).findings
    assert findings["moisture"].value is None and "not proved reliable" in str(findings["moisture"].reason)
    assert findings["stasis"].value is None and "often missed" in str(findings["stasis"].reason)


@pytest.mark.parametrize("gain", [0.6, 1, 1.1])
@pytest.mark.parametrize(
    ("gains", "value"),
    [
        ((1, 1, 1), "light_red"),
        ((1, 1.14, 1.08), "pale"),
        ((1, 0.86, 0.88), "red"),
        ((0.9, 0.55, 0.6), "crimson"),
        ((0.85, 0.9, 1.15), "purple"),
    ],
)
def test_a_body_colour_is_named_at_any_exposure(tongue, gains, value, gain):
    assert values(relit(tinted(tongue, gains), gain))["body_colour"] == value


def test_a_dim_photo_without_calibration_is_not_called_pale(tongue):
    pale = with_skin(tinted(tongue, (1, 1.12, 1.05)), SKIN)
    assert values(relit(pale, 1.1), calibrated=False)["body_colour"] == "pale"
    assert "dull camera" in str(assess(relit(pale, 0.7), calibrated=False).findings["body_colour"].reason)


@pytest.mark.parametrize("gain", [0.6, 1])
@pytest.mark.parametrize(
    ("painter", "how", "name", "value"),
    [
        (painting.thick_coating, {"yellow": 0}, "coating_amount", "thick"),
        (painting.thick_coating, {"yellow": 0}, "coating_texture", "greasy"),
        (painting.thick_coating, {"yellow": 0.9}, "coating_colour", "yellow"),
        (painting.grey_black, {}, "coating_colour", "grey_black"),
        (painting.peeling, {}, "peeling", "present"),
        (painting.stasis, {}, "stasis", "present"),
    ],
)
def test_a_painted_sign_is_found_and_drawn_where_it_lies(tongue, painter, how, name, value, gain):
    marked, where = painted(tongue, painter, **how)
    found = assess(relit(marked, gain))
    assert found.findings[name].value == value
    assert grown(where, 12)[found.overlays[name]].mean() > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_a_lesion_is_unusual_and_a_heavy_coating_is_not(tongue, seed):
    marked, where = painted(tongue, painting.lesion, seed)
    assert grown(where, 12)[ASSESSOR.unusual_place(marked, map_of(marked))].mean() > 0.7
    assert [values(marked)[name] for name in ("coating_colour", "coating_texture", "peeling")] == [None] * 3
    coated, _ = painted(tongue, painting.thick_coating, seed, yellow=0.5)
    assert ASSESSOR.unusual_place(coated, map_of(coated)) is None


def test_a_leaning_tongue_is_left_to_the_bedside():
    assert values(drawn_tongue(half_width=100, lean=30))["deviation"] is None


def test_fair_skin_does_not_make_a_tongue_red(tongue):
    fair = with_skin(tongue, (205, 180, 165))
    fair.rgb[:20, :40] = 200  # something white, to vouch for the light
    redness = [
        assess(each, calibrated=False).findings["body_colour"].evidence["body_a"] for each in (fair, tongue)
    ]
    assert (
        redness[0] == pytest.approx(redness[1], abs=0.5)
        and values(fair, calibrated=False)["body_colour"] != "red"
    )


def test_a_washed_out_camera_does_not_make_a_tongue_pale(tongue):
    washed_out = cv2.transform(tongue.rgb, 0.65 * np.eye(3) + 0.35 * np.array([[0.3, 0.59, 0.11]]))
    assert values(replace(tongue, rgb=washed_out), calibrated=False)["body_colour"] == "light_red"


def test_a_washed_out_camera_leaves_a_faint_yellow_open(tongue):
    coated, _ = painted(with_skin(tongue, SKIN), painting.thick_coating, yellow=0.45)
    assert values(coated, calibrated=False)["coating_colour"] == "light_yellow"
    grey = cv2.transform(coated.rgb, 0.65 * np.eye(3) + 0.35 * np.array([[0.3, 0.59, 0.11]]))
    grey[:20, :40] = 200
    found = assess(replace(coated, rgb=grey), calibrated=False).findings["coating_colour"]
    assert found.value is None and "washes colours out" in str(found.reason)


def test_uncalibrated_colour_is_marked(tongue):
    findings = assess(tongue, calibrated=False).findings
    assert {name for name in findings if findings[name].uncalibrated} == {"body_colour", "coating_colour"}
    assert not any(finding.uncalibrated for finding in assess(tongue).findings.values())


@pytest.mark.parametrize("cast", [(1.15, 1, 0.75), (0.85, 1, 1.2), (1, 1.2, 1), (1, 0.82, 1)])
def test_a_cast_withholds_colour_and_nothing_else(cast, tongue, face):
    for subject in (tongue, face):
        findings = assess(relit(subject, cast), calibrated=False).findings
        colours = [
            finding for finding in findings.values() if finding.item.colour and finding.name != "red_tip"
        ]
        assert all(finding.value is None and "calibration" in str(finding.reason) for finding in colours)
        assert findings["size" if subject.view == "tongue" else "lustre"].evidence


def test_a_grey_black_coating_is_named_under_a_cast(tongue):
    found = values(relit(painted(tongue, painting.grey_black)[0], (0.85, 1, 1.2)), calibrated=False)
    assert (found["body_colour"], found["coating_colour"]) == (None, "grey_black")


def test_a_stain_or_make_up_gets_no_colour_and_leaves_nothing_to_train_on(face):
    for subject in (drawn_tongue(), face):
        colours = [each for each in assess(subject, discoloured=True).findings.values() if each.item.colour]
        assert all(each.value is None and each.reason and not each.evidence for each in colours)


@given(
    st.sampled_from(["tongue", "face"]),
    st.tuples(*[st.sampled_from([0, 90, 255])] * 3),
    st.tuples(*[st.integers(0, SIDE - 1)] * 2),
    st.tuples(*[st.sampled_from([1, 3, 14, 60, SIDE])] * 2),
)
@pytest.mark.filterwarnings("error")
def test_any_mask_over_any_colour_gives_a_value_or_a_reason_and_can_be_stored(view, colour, corner, size):
    labels = cv2.rectangle(np.zeros((SIDE, SIDE), np.uint8), (*corner, *size), 1, -1)
    subject = replace(
        drawn_tongue(), view=view, rgb=np.full((SIDE, SIDE, 3), colour, np.uint8), labels=labels
    )
    assert np.isfinite(list(measured(subject).values())).all()
    findings = assess(subject).findings
    assert list(findings) == [name for name, item in ITEMS.items() if item.source == view]
    assert all(each.value in each.item.values if each.value else each.reason for each in findings.values())
    assert msgspec.json.decode(msgspec.json.encode(findings), type=dict[str, Finding]) == findings


def test_the_shipped_files_draft_the_labelled_tongues(datasets):
    """They were fitted on these photos, so this checks the path to the station and not their accuracy."""
    labels, names = model_labels("lower-face"), list(photos_of(datasets, "lower-face"))
    drafts = {name: values(real(datasets, "lower-face", name), calibrated=False) for name in names}
    for item in MAIN_ITEMS:
        plain = {name: PLANS[item].plain(labels[name]) for name in names}
        tally = Tally.of((label, drafts[name][item]) for name, label in plain.items() if label)
        assert len(tally.drafts) > 1 and tally.right > 0.6 and tally.wrong < 0.1, (item, str(tally))


@pytest.mark.parametrize(
    ("name", "item", "allowed"),
    [
        ("_DSC_0643", "body_colour", {"dusky", None}),
        ("_DSC_0643", "coating_colour", {"white", None}),
        ("_DSC_0643", "stasis", {"present"}),
        ("_DSC_0204", "coating_colour", {"white", None}),
        ("_DSC_0620", "coating_colour", {"white", None}),
        ("_DSC_0180", "coating_colour", {"white", None}),
    ],
)
def test_photos_that_were_misread_are_right_or_open(datasets, name, item, allowed):
    assert values(real(datasets, "lower-face", name), calibrated=False)[item] in allowed


@pytest.mark.parametrize(
    ("name", "item", "belied"),
    [
        ("067", "coating_colour", "grey_black"),  # orange
        ("022", "coating_colour", "grey_black"),  # a purple body
        ("099", "body_colour", "pale"),  # coated all over
        ("099", "red_tip", "present"),
        ("050", "red_tip", "present"),  # less red than the edges
        ("061", "body_colour", "pale"),  # as red as a light red tongue
        ("103", "size", "normal"),  # hardly out
        ("108", "peeling", "present"),  # a plaque
    ],
)
def test_a_draft_that_the_photo_belies_is_left_open(datasets, name, item, belied):
    assert values(real(datasets, "abnormal", name), calibrated=False)[item] != belied
