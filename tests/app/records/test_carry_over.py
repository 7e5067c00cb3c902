from dataclasses import replace
from datetime import timedelta

from app.records.entities import VisitState
from tests.app.records.clinic import register


def visit_after(records, clock, patient, days, **answers):
    """What the visit started with."""
    clock.ahead = timedelta(days=days)
    visit = records.visits.open(patient.id)
    records.visits.save_intake(visit, replace(visit.intake, **answers))
    records.visits.set_state(visit, VisitState.CLOSED)
    return visit.intake


def test_a_yes_lasts_past_a_visit_that_did_not_ask_until_it_is_denied(records, clock):
    patient = register(records)
    visit_after(records, clock, patient, 0, smoking=True, bp_medicine=True, alcohol=True)
    visit_after(records, clock, patient, 30, smoking=None, bp_medicine=None, alcohol=False)
    started = visit_after(records, clock, patient, 60)
    assert (started.smoking, started.bp_medicine, started.alcohol) == (True, True, None)


def test_a_sex_given_only_at_a_visit_is_carried_over(records, clock):
    patient = register(records, sex=None)
    visit_after(records, clock, patient, 0, sex="female")
    assert visit_after(records, clock, patient, 30).sex == "female"


def test_a_pregnancy_lasts_42_weeks_from_when_it_was_first_told(records, clock):
    patient = register(records, years=30)
    visit_after(records, clock, patient, 0, pregnant=True)
    assert visit_after(records, clock, patient, 150).pregnant
    assert visit_after(records, clock, patient, 290).pregnant
    assert visit_after(records, clock, patient, 300, pregnant=True).pregnant is None
    assert visit_after(records, clock, patient, 330).pregnant
