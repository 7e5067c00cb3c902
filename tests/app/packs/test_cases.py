from datetime import date
from pathlib import Path

import msgspec
import pytest

from app.packs.cases import case_of, kept_cameras
from app.records.access.rights import Role
from app.records.entities import Consent, Diagnosis, Identity, Settings
from app.records.records import create_records
from app.records.visits import cohort
from devices.calibration.calibrate import calibrate
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import decode_photo, read_photo
from resources import FOLDER


@pytest.fixture
def records(tmp_path):
    with create_records(tmp_path / "data", Settings("Clinic"), "Dr Li", "a long password")[0] as opened:
        opened.accounts.set_roles("Dr Li", list(Role))
        yield opened


def add_visit(records, outcome, photo=None, calibration=None, training=True):
    patient = records.patients.register(Identity("王芳"), Consent(photos=True, training=training))
    visit = records.visits.open(patient.id)
    photo = photo or read_photo(FOLDER / "practice" / "tongue.jpg")
    records.visits.add_photo(visit, "tongue", photo, calibration)
    known = outcome and Diagnosis(outcome, "ultrasound", date.today())
    return records.cohort.set_diagnoses(visit.id, {"fatty_liver": known})


def test_a_case_knows_its_camera_calibration_day_and_override(records):
    chart, tongue = (
        decode_photo(shot.data, shot.name)
        for shot in map(PracticeCamera(SimulatedFaults()).shoot, ("chart", "tongue"))
    )
    records.visits.accept_photo(add_visit(records, "yes", tongue, calibrate(chart).calibration), "tongue")
    add_visit(records, "no")
    cases = {it.outcome: case_of(it, None) for it in records.cohort.labelled("fatty_liver")}
    shot, brought = cases["yes"], cases["no"]
    assert tongue.exif["Model"] in shot.camera and shot.calibration and shot.overridden
    assert (brought.camera, brought.calibration, brought.overridden) == (None, None, False)
    assert shot.day == date.today()


def test_a_second_run_knows_the_camera_without_opening_the_photo(records):
    shot = PracticeCamera(SimulatedFaults()).shoot("tongue")
    add_visit(records, "yes", photo := decode_photo(shot.data, shot.name))
    [visit] = records.cohort.labelled("fatty_liver")
    with kept_cameras(records.cohort.cache()) as cameras:
        first = case_of(visit, None, cameras)
    for file in visit.files.values():
        Path(file.path).unlink()
    with kept_cameras(records.cohort.cache()) as cameras:
        assert photo.exif["Model"] in first.camera == case_of(visit, None, cameras).camera


def test_the_visits_outside_the_cohort_are_counted_and_only_consenting_ones_sampled(records, monkeypatch):
    monkeypatch.setattr(cohort, "MAX_UNLABELLED", 2)
    undiagnosed = {add_visit(records, None).id for _ in range(3)}
    add_visit(records, "yes"), add_visit(records, "yes", training=False)
    piped = msgspec.json.encode(records.cohort.unselected("fatty_liver"))
    others = msgspec.json.decode(piped, type=cohort.Unselected)
    assert len({visit.visit_id for visit in others.unlabelled} & undiagnosed) == len(others.unlabelled) == 2
    assert (others.unlabelled_total, [*others.left_out.values()]) == (3, [1])
