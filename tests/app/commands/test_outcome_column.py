"""A condition's rules hold under any heading of its diagnosis."""

from argparse import Namespace

import pytest

from app.commands.cohort_table import CohortTable
from models.intake import Intake
from models.risk.eligibility import condition_of, intake_objection
from models.training.data.study import plan
from models.training.job import Job
from resources.language import Language
from tests.app.commands.tables import write

HEADINGS = {
    "hypertension": (
        *("hypertension_diagnosis", "高血压诊断", "是否高血压", "高血压病", "原发性高血压", "HTN", "High BP"),
        "Hypertension (diagnosed)",
    ),
    "fatty_liver": (
        "NAFLD",
        "脂肪肝诊断",
        "B超脂肪肝",
        "非酒精性脂肪性肝病",
        "MAFLD(1=是 0=否)",
        "脂肪肝 NAFLD",
    ),
    "cad": ("CHD", "冠心病诊断", "Coronary artery disease", "冠脉造影确诊冠心病"),
    "gynaecological": ("gynecological", "妇科病", "Gynecologic disease"),
}
KNOWN = {
    "hypertension": "bp_medicine",
    "fatty_liver": "known_fatty_liver",
    "cad": "known_cad",
    "gynaecological": "known_gynaecological",
}


def cohort(tmp_path, asked, columns):
    """`columns` gives the further cells of row n."""
    rows = [
        {
            "id": n,
            "age": 40 + n % 30,
            "waist": 70 + n % 23,
            "systolic": 110 + n % 41,
            "diastolic": 70 + n % 19,
        }
        | columns(n)
        for n in range(80)
    ]
    write(tmp_path / "t.csv", rows)
    arguments = Namespace(table=tmp_path / "t.csv", calibration=None, despite_quality=False)
    return CohortTable(arguments, asked, Language("en"))


def study_of(table):
    return plan(table.cases(), Job(table.outcome, None, "selectornet"), table.leave_out)


@pytest.mark.parametrize(("condition", "heading"), [(c, h) for c in HEADINGS for h in HEADINGS[c]])
def test_any_heading_gives_the_conditions_pack_without_those_already_diagnosed(tmp_path, condition, heading):
    for asked in (heading, condition):  # as `train` names it, and as `evaluate` does by default
        table = cohort(tmp_path, asked, lambda n: {heading: n % 2, KNOWN[condition]: int(n < 10)})
        study = study_of(table)
        assert (table.outcome, len(study.cases)) == (condition, 70)
        assert ("systolic" in [factor.name for factor in study.factors]) == (condition != "hypertension")


@pytest.mark.parametrize("asked", ["hypertension", "hypertension_diagnosis"])
def test_beside_its_diagnosis_hypertension_is_what_the_patient_knew(tmp_path, asked):
    table = cohort(tmp_path, asked, lambda n: {"hypertension": int(n < 10), "hypertension_diagnosis": n % 2})
    assert table.rows_by_label == {"yes": 40, "no": 40} and len(study_of(table).cases) == 70


def test_grades_are_an_outcome_of_their_own_under_the_conditions_rules(tmp_path):
    table = cohort(tmp_path, "脂肪肝分度", lambda n: {"脂肪肝分度": "轻中重"[n % 3], "alcohol": int(n < 10)})
    assert (table.outcome, len(study_of(table).cases)) == ("脂肪肝分度", 70)
    assert intake_objection(table.outcome, Intake(known_fatty_liver=True))


def test_a_gynaecological_cohort_needs_no_sex_to_be_tested_on(tmp_path):
    cases = cohort(tmp_path, "妇科疾病", lambda n: {"妇科疾病": n % 2}).cases()
    assert {case.intake.sex for case in cases} == {"female"}


@pytest.mark.parametrize(
    "other",
    ["portal hypertension", "妊娠期高血压", "高血压肾病", "高血压家族史", "no_hypertension", "cadence"],
)
def test_another_disease_is_not_taken_for_the_condition(other):
    assert condition_of(other) == other
