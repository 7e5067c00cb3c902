from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.intake import FIELDS, Intake, parse_intake
from models.triage import Urgency, triage, valid_answers
from models.triage.rules import RULES
from resources.language import CODES, Language

NOW, TODAY, SOON, ROUTINE = Urgency.NOW, Urgency.TODAY, Urgency.SOON, Urgency.ROUTINE
PREGNANT, TREATED = {"age": 31, "sex": "female", "pregnant": "yes"}, {"age": 60, "bp_medicine": "yes"}
BOY, GIRL = {"age": 9, "sex": "male"}, {"age": 9, "sex": "female"}
CASES = [
    (PREGNANT, "168/105", NOW, "very_high"),
    (PREGNANT, "160/", NOW, "very_high"),
    (PREGNANT, "150/110", NOW, "very_high"),
    (PREGNANT, "159/109", TODAY, "raised"),
    (PREGNANT, "140/80", TODAY, "raised"),
    (PREGNANT | {"age": 17}, "130/90", TODAY, "raised"),
    (PREGNANT | TREATED, "145/92", TODAY, "raised"),
    (PREGNANT, "139/89", ROUTINE, "not_raised"),
    ({"age": 31, "sex": "female"}, "145/92", SOON, "raised"),
    ({"age": 31, "sex": "female"}, "168/105", SOON, "raised"),
    ({"age": 31, "sex": "female", "pregnant": "no"}, "145/92", ROUTINE, "raised"),
    ({}, "180/", NOW, "very_high"),
    ({}, "150/110", NOW, "very_high"),
    ({}, "179/109", SOON, "raised"),
    ({}, "140/70", ROUTINE, "raised"),
    ({}, "139/89", ROUTINE, "not_raised"),
    ({}, "90/60", ROUTINE, "not_raised"),
    ({}, "/85", ROUTINE, "unjudged"),
    ({}, "120/", ROUTINE, "unjudged"),
    ({}, "78/46", NOW, "very_low"),
    ({}, "79/", NOW, "very_low"),
    ({}, "80/60", SOON, "low"),
    ({}, "100/59", ROUTINE, "low"),
    ({"chest_pain": "nonspecific"}, "89/60", NOW, "low"),
    ({"chest_pain": "none"}, "89/60", SOON, "low"),
    ({"chest_pain": "nonspecific"}, "90/55", ROUTINE, "low"),
    (BOY, "136/88", SOON, "raised"),
    (BOY, "118/60", SOON, "raised"),
    (BOY, "117/73", ROUTINE, "not_raised"),
    (GIRL, "117/73", SOON, "raised"),
    ({"age": 9}, "117/73", ROUTINE, "unjudged"),
    (BOY, "148/80", NOW, "very_high"),
    (BOY, "86/50", TODAY, "low"),
    (BOY, "79/50", NOW, "very_low"),
    (BOY | {"age": 3}, "78/46", ROUTINE, "not_raised"),
    (BOY | {"age": 1}, "90/55", ROUTINE, "unjudged"),
    (BOY | {"age": 1}, "120/80", SOON, "raised"),
    (TREATED, "176/104", SOON, "uncontrolled"),
    ({"hypertension": "yes"}, "146/84", ROUTINE, "uncontrolled"),
    (TREATED, "190/100", NOW, "very_high"),
    (TREATED, "132/82", ROUTINE, "not_raised"),
    (TREATED, "96/56", SOON, "low"),
    (TREATED | {"age": 84}, "146/80", ROUTINE, "not_raised"),
    (TREATED | {"age": 84}, "150/80", ROUTINE, "uncontrolled"),
    (TREATED | {"age": 84}, "146/56", SOON, "low"),
    (TREATED | {"age": 84, "diabetes": "yes"}, "146/80", ROUTINE, "uncontrolled"),
    ({"age": 84}, "146/80", ROUTINE, "raised"),
    ({"age": 70}, "110/56", SOON, "low"),
    ({"chest_pain": "unstable"}, "120/80", NOW, "not_raised"),
    ({"chest_pain": "typical", "known_cad": "yes"}, "120/80", SOON, "not_raised"),
    ({"chest_pain": "atypical"}, "120/80", SOON, "not_raised"),
]


def judged(answers, pressure):
    return triage(
        parse_intake(answers | dict(zip(("systolic", "diastolic"), pressure.split("/"), strict=True)))
    )


@pytest.mark.parametrize(("answers", "pressure", "urgency", "verdict"), CASES)
def test_each_patient_is_judged_by_the_right_limit(answers, pressure, urgency, verdict):
    found = judged(answers, pressure)
    assert (found.urgency, found.pressure.rule.verdict) == (urgency, verdict)
    assert ("See a physician now" in str(found.emergency)) == (urgency == NOW)


def test_every_rule_is_reached_and_names_its_source():
    found = [judged(answers, pressure) for answers, pressure, *_ in CASES]
    reached = {each.pressure.rule.code for each in found} | {a.code for each in found for a in each.alerts}
    assert reached == RULES.keys()
    assert all(rule.source and bool(rule.sign) == (rule.urgency > ROUTINE) for rule in RULES.values())


def _answers(field):
    if field.kind == "number":
        return st.integers(*map(int, field.range))
    return st.booleans() if field.kind == "yes_no" else st.sampled_from([c.value for c in field.choices])


PATIENTS = st.builds(
    Intake, **{f.attribute: st.none() | _answers(f) for f in FIELDS.values() if f.kind != "text"}
)


@settings(max_examples=400)
@given(PATIENTS)
def test_any_subset_of_inputs_gets_an_answer_and_only_a_judged_reading_is_normal(intake):
    found, high, low = triage(intake), intake.systolic_mmhg, intake.diastolic_mmhg
    assert (found.pressure is not None) == bool(high or low)
    for say in map(Language, CODES):
        assert all(say(alert.line) for alert in found.alerts)
        assert not found.pressure or f"{high or low}" in say(found.pressure.reading)
    if found.pressure and found.pressure.rule.verdict == "not_raised":
        assert high and low and 70 < high < 150 and low < 90
        assert intake.is_child or (high >= 90 and low >= 60)
    if intake.chest_pain == "unstable" or (high or 0) >= 180 or (low or 0) >= 110 or (high or 99) < 70:
        assert found.emergency


@settings(max_examples=400)
@given(PATIENTS, st.sampled_from([{"pregnant": True}, {"bp_medicine": True}, {"chest_pain": "typical"}]))
def test_a_further_yes_never_calms_an_emergency(intake, more):
    if triage(intake).emergency and intake.chest_pain != "unstable":
        assert triage(replace(intake, **more)).emergency


@given(st.dictionaries(st.sampled_from(list(FIELDS)), st.text(max_size=8) | st.floats()))
def test_no_other_answer_hides_an_emergency(rubbish):
    for dangerous in ({"systolic": "200", "diastolic": "120"}, {"chest_pain": "不稳定"}):
        assert triage(valid_answers(rubbish | dangerous)).emergency


@pytest.mark.parametrize(
    ("raw", "urgent"),
    [
        ({"systolic": "120", "diastolic": "200"}, True),
        ({"systolic": "75", "diastolic": "120"}, False),
        ({"systolic": "85", "diastolic": "55", "chest_pain": "有"}, True),
        ({"systolic": "400", "diastolic": "90"}, True),
        ({"systolic": "168", "diastolic": "?!", "pregnant": "yes", "sex": "male"}, True),
    ],
)
def test_a_pressure_that_is_refused_is_still_triaged(raw, urgent):
    assert bool(triage(valid_answers(raw)).emergency) == urgent


def test_a_bare_yes_is_chest_pain_and_a_smoker_s_answer_is_not():
    def pain(typed):
        return valid_answers({"chest_pain": typed}).chest_pain

    assert {pain(typed) for typed in ("Yes.", "有", "１", 1.0, True)} == {"nonspecific"}
    assert {pain(typed) for typed in ("吸烟", "已戒烟", "former", "0", "")} == {None}
