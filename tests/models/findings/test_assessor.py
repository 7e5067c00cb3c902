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
from models.recipes.findings.noise import exposed
from models.recipes.findings.tongues import masked_tongue, photos_of, tonguexpert_labels
from models.segmentation.face import FaceSegmenter
from models.subject import SIDE
from resources import FOLDER
from tests.models.measurements.drawn import BODY, dotted, drawn_tongue

ASSESSOR = Assessor()
SPOTS = [(x, y) for x in range(130, 260, 18) for y in range(230, 320, 18)]


@pytest.fixture(scope="module")
def face():
    return FaceSegmenter().find(read_photo(FOLDER / "practice/face.jpg").rgb)


def assess(subject, calibrated=True, discoloured=False):
    return ASSESSOR.assess(subject, measure(subject), calibrated, discoloured)


def values(subject, **how):
    return {name: finding.value for name, finding in assess(subject, **how).findings.items()}


def relit(subject, gains):
    return replace(subject, rgb=exposed(subject.rgb, np.array(gains)))


def test_a_plain_tongue_has_nothing_remarkable():
    found = assess(drawn_tongue())
    assert [name for name, finding in found.findings.items() if finding.remarkable] == []
    assert found.overlays == {}
    assert msgspec.json.decode(msgspec.json.encode(found.findings), type=dict[str, Finding]) == found.findings
    assert (found.findings["body_colour"].basis, found.findings["spots"].basis) == ("learned", "rule")


@pytest.mark.parametrize("gain", [0.6, 1, 1.2])
@pytest.mark.parametrize(
    ("tongue", "name", "value"),
    [
        (drawn_tongue((195, 140, 135), (195, 165, 160)), "body_colour", "pale"),
        (drawn_tongue((185, 98, 108)), "body_colour", "red"),
        (drawn_tongue((150, 55, 70)), "body_colour", "crimson"),
        (drawn_tongue((140, 95, 135), (150, 125, 145)), "body_colour", "purple"),
        (drawn_tongue(coating=(195, 155, 135)), "coating_colour", "light_yellow"),
        (drawn_tongue(coating=(195, 160, 100)), "coating_colour", "yellow"),
        (drawn_tongue(coating=(75, 68, 62)), "coating_colour", "grey_black"),
        (drawn_tongue(coating=(200, 190, 185)), "coating_amount", "thick"),
        (drawn_tongue(coating=None), "coating_amount", "none"),
        (drawn_tongue(coating=None), "coating_colour", None),
        (drawn_tongue(half_width=100), "size", "thin"),
        (drawn_tongue(half_width=100, lean=30), "deviation", None),
        (dotted(drawn_tongue(), (200, 85, 95), 35, (192, 315)), "red_tip", "present"),
        (dotted(drawn_tongue(), (185, 85, 95), 3, *SPOTS), "spots", "present"),
    ],
)
def test_a_drawn_sign_is_found_at_any_exposure(tongue, name, value, gain):
    assert values(relit(tongue, gain))[name] == value


@pytest.mark.parametrize(
    ("name", "colour", "radius", "centre", "zone"),
    [("stasis", (110, 65, 95), 9, (300, 220), "left"), ("peeling", BODY, 24, (192, 170), "centre")],
)
def test_a_mark_is_drawn_where_it_lies(name, colour, radius, centre, zone):
    found = assess(dotted(drawn_tongue(), colour, radius, centre))
    assert (found.findings[name].value, found.findings[name].zones) == ("present", (zone,))
    assert np.argwhere(found.overlays[name]).mean(axis=0)[::-1] == pytest.approx(centre, abs=3)


def test_fair_skin_does_not_make_a_tongue_red():
    assert values(drawn_tongue(skin=(205, 180, 165)))["body_colour"] == "light_red"


def test_a_washed_out_camera_does_not_make_a_tongue_pale():
    tongue = drawn_tongue()
    washed_out = cv2.transform(tongue.rgb, 0.65 * np.eye(3) + 0.35 * np.array([[0.3, 0.59, 0.11]]))
    assert values(replace(tongue, rgb=washed_out))["body_colour"] == "light_red"


def test_uncalibrated_colour_is_marked():
    findings = assess(drawn_tongue(), calibrated=False).findings
    assert {name for name in findings if findings[name].uncalibrated} == {
        "body_colour",
        "coating_colour",
        "red_tip",
    }
    assert not any(finding.uncalibrated for finding in assess(drawn_tongue()).findings.values())


@pytest.mark.parametrize("cast", [(1.15, 1, 0.75), (0.85, 1, 1.2), (1, 1.2, 1), (1, 0.82, 1)])
def test_a_cast_withholds_colour_and_nothing_else(cast, face):
    for subject in (drawn_tongue(), face):
        findings = assess(relit(subject, cast), calibrated=False).findings
        colours = [finding for finding in findings.values() if finding.item.colour]
        assert all(finding.value is None and "calibration" in str(finding.reason) for finding in colours)
        assert findings["size" if subject.view == "tongue" else "lustre"].evidence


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
    assert np.isfinite(list(measure(subject).values())).all()
    findings = assess(subject).findings
    assert list(findings) == [name for name, item in ITEMS.items() if item.source == view]
    assert all(each.value in each.item.values if each.value else each.reason for each in findings.values())
    assert msgspec.json.decode(msgspec.json.encode(findings), type=dict[str, Finding]) == findings


@pytest.mark.parametrize("sign", ["cracks", "tooth_marks"])
def test_the_shipped_network_tells_severe_from_absent_and_draws_it(datasets, sign):
    """It trained on these photos: this checks the path to the station, and is no measure of accuracy."""
    labels, photos = tonguexpert_labels(datasets), photos_of(datasets, "tonguexpert")
    severe = [name for name, row in labels.items() if row[sign] == "severe"][:100]
    absent = [name for name, row in labels.items() if row[f"predicted_{sign}"] == "none"][:100]
    drawn = [
        np.mean([sign in assess(masked_tongue(photos[name])).overlays for name in names])
        for names in (severe, absent)
    ]
    assert drawn[0] >= 0.95 and drawn[1] <= 0.15
