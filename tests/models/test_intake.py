from contextlib import suppress
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.intake import FIELDS, Intake, parse_answer, parse_intake, typed_pressure, weight_query
from resources.language import CODES, Language, UserError


def test_every_input_has_one_field_and_no_heading_is_shared():
    assert [field.attribute for field in FIELDS.values()] == [field.name for field in fields(Intake)]
    headings = [heading for field in FIELDS.values() for heading in field.headings]
    assert len(headings) == len(set(headings))


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("age", "５５", 55),
        ("age", "45 岁", 45),
        ("age", 0, 0),
        ("height", "１６８．５㎝", 168.5),
        ("height", "168。5", 168.5),
        ("weight", "130斤", 65),
        ("weight", "130 斤", 65),
        ("weight", "65公斤", 65),
        ("sex", "男", "male"),
        ("sex", " Female ", "female"),
        ("diabetes", "是", True),
        ("diabetes", "否", False),
        ("diabetes", 1.0, True),
        ("diabetes", False, False),
        ("diabetes", "", None),
        ("diabetes", "不详", None),
        ("waist", float("nan"), None),
        ("chest_pain", "无", "none"),
        ("chest_pain", "none", "none"),
        ("description", " 舌淡红，苔薄白 ", "舌淡红，苔薄白"),
    ],
)
def test_what_a_nurse_types_is_understood(name, typed, meant):
    assert parse_answer(name, typed) == meant


@pytest.mark.parametrize("code", CODES)
def test_whatever_is_shown_can_be_typed_back(code):
    for field in FIELDS.values():
        for choice in field.choices:
            answer = parse_answer(field.name, choice.value)
            assert parse_answer(field.name, Language(code)(field.show(answer))) == answer


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ({"height": 1.72}, "metres"),
        ({"height": "1.7 m"}, "metres"),
        ({"height": "1米72"}, "metres"),
        ({"waist": "2.4"}, "尺"),
        ({"waist": "2尺4"}, "尺"),
        ({"waist": "二尺四"}, "尺"),
        ({"waist": 32, "age": 40}, "inches"),
        ({"waist": 28}, "inches"),
        ({"systolic": 16}, "kPa"),
        ({"systolic": 80, "diastolic": 120}, "swapped"),
        ({"age": -1}, "from 0 to 120"),
        ({"age": "inf"}, "from 0 to 120"),
        ({"weight": "150 lb"}, "from 2 to 300 kg"),
        ({"sex": "1"}, "female, male"),
        ({"smoking": "sometimes"}, "yes, no"),
        ({"sex": "male", "pregnant": "yes"}, "a man"),
        ({"description": "苔" * 2001}, "2000"),
    ],
)
def test_bad_input_names_its_cause(raw, cause):
    with pytest.raises(UserError, match=cause):
        parse_intake(raw)


def test_a_child_may_have_a_small_waist():
    assert parse_intake({"age": 3, "waist": 47}).waist_cm == 47


@given(
    st.dictionaries(st.sampled_from(list(FIELDS)), st.text() | st.floats() | st.integers() | st.booleans())
)
def test_any_input_gives_a_possible_patient_or_a_sentence(raw):
    with suppress(UserError):
        intake = parse_intake(raw)
        for field in FIELDS.values():
            if field.range and intake[field.name] is not None:
                assert field.range[0] <= intake[field.name] <= field.range[1]


def test_a_weight_in_jin_is_questioned():
    slim = {"height": 160, "waist": 68}
    assert weight_query(parse_intake(slim | {"weight": 48})) is None
    assert "斤" in str(weight_query(parse_intake(slim | {"weight": 96})))
    assert "light" in str(weight_query(parse_intake(slim | {"weight": 24})))


def test_a_full_stop_after_an_answer_changes_nothing():
    assert parse_intake({"sex": "Female.", "diabetes": "是。"}) == parse_intake(
        {"sex": "female", "diabetes": "yes"}
    )


@pytest.mark.parametrize(
    ("raw", "mmhg"),
    [
        ({"systolic": 45, "diastolic": 25}, (45, 25)),
        ({"systolic": 310, "diastolic": 130}, (310, 130)),
        ({"systolic": "200/120mmHg"}, (200, 120)),
        ({"systolic": "２００／１２０", "diastolic": 120}, (200, 120)),
        ({"systolic": "26.7/16 kPa"}, (200, 120)),
    ],
)
def test_an_extreme_pressure_is_valid(raw, mmhg):
    intake = parse_intake(raw)
    assert (intake.systolic_mmhg, intake.diastolic_mmhg) == typed_pressure(raw) == mmhg


@pytest.mark.parametrize(
    ("systolic", "diastolic", "mmhg"),
    [
        (35, 15, (35, 15)),
        (400, 200, (400, 200)),
        (120, 200, (200, 120)),
        (26.7, 16, (200, 120)),
        (">200", "", (200, None)),
        ("", "200/120", (200, 120)),
        ("130/80, 200/120", "", (200, 120)),
        ("200/120", 80, (200, 120)),
        ("120/80/72", "", (120, 80)),
        ("140-150", "", (150, None)),
        (12, 80, (None, 80)),
        (999, -99, (None, None)),
        (0, 0, (None, None)),
        ("2026-03-05", "", (None, None)),
        ("2026/3/5", "", (None, None)),
    ],
)
def test_a_refused_pressure_is_still_given_to_triage(systolic, diastolic, mmhg):
    raw = {"systolic": systolic, "diastolic": diastolic}
    with pytest.raises(UserError):
        parse_intake(raw)
    assert typed_pressure(raw) == mmhg
