from datetime import datetime, time, timedelta

import pytest

from app.packs.need import need_of
from app.records.entities import Diagnosis, VisitState
from app.records.patients.registry import load_patient
from app.records.records import practice_records
from app.records.storage.store import new_id
from app.records.visits.cohort import write_diagnosis
from app.records.visits.rows import insert_photo, visit_row
from models.intake import Intake
from resources.language import Language
from tests.app.packs.watched import LIVER, add_visit
from tests.app.records.clinic import noise_photo


@pytest.fixture
def records():
    with practice_records(Language("en")) as opened:
        yield opened


def enrol(records, outcomes, days_ago, imported=False, training=True, again=None, **answers):
    with records.session.transaction() as tx:
        at = tx.at - timedelta(days_ago)
        patient = again and load_patient(tx.sql, visit_row(tx.sql, again).patient_id)
        for outcome in outcomes:
            how = {"at": at.replace(hour=9)}
            if imported:
                how = {"at": datetime.combine(at.date(), time(), at.tzinfo), "import_key": new_id()}
            state = VisitState.IMPORTED if imported else VisitState.SIGNED
            visit_id = add_visit(tx, Intake(50, "female", **answers), state, patient, training, **how)
            insert_photo(tx, visit_id, "tongue", noise_photo(side=8))
            write_diagnosis(tx, visit_id, LIVER, Diagnosis(outcome, "ultrasound", at.date()))
    return visit_id


def need(records):
    return need_of(
        LIVER, records.cohort.surveys({LIVER: ["tongue"]})[LIVER].eligible, records.store.now().date()
    )


def test_an_empty_clinic_is_told_patients_and_no_months(records):
    found = need(records)
    assert found.assumed and found.a_month is None and found.prove.months is None
    assert found.confirm.patients < 300 < 990 < found.prove.patients


def test_the_pace_is_of_recent_new_consenting_eligible_patients_at_the_station(records):
    old = enrol(records, ["no"] * 4, 400)
    for month in range(6):
        enrol(records, ["yes", "no", "no", "no"], 10 + 30 * month)
    before = need(records)
    assert before.a_month == pytest.approx(4, abs=0.05) and before.shares["yes"] == 0.25
    assert before.prove.months == pytest.approx((222 / (0.25 * 0.75) - 28) / 4, rel=0.01)

    enrol(records, ["yes"] * 3, 5, training=False)
    enrol(records, ["yes"] * 3, 5, known_fatty_liver=True)
    enrol(records, ["no"] * 3, 5, again=old)
    assert need(records) == before


def test_an_import_lowers_the_need_and_is_no_pace(records):
    enrol(records, ["yes", "no"] * 20, 3, imported=True)
    found = need(records)
    assert (found.prove.patients, found.prove.months, found.assumed) == (4 * 222 - 40, None, False)


def test_a_new_clinic_is_judged_by_its_own_days_and_one_without_cases_is_told_years(records):
    enrol(records, ["no"] * 15, 60)
    enrol(records, ["no"] * 15, 0)
    found = need(records)
    assert found.a_month == pytest.approx(15, abs=0.1) and found.confirm.months > 120
