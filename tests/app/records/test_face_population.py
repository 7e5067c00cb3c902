"""The faces that a visit is judged against, from the records to the window."""

from datetime import timedelta

import pytest

from app.clinic.remeasuring import remeasure
from app.records.entities import Consent, PreShotAnswers
from app.records.records import practice_records
from app.records.visits import face_population
from app.station.station import CurrentLogin
from app.ui.grades import GradesPanel
from models.findings.face_population import MIN_FACES
from models.quality import Problem
from resources.language import Language, text
from tests.app.records.clinic import Clock, register
from tests.app.records.studio import Studio
from tests.app.ui.driver import until
from tests.released import later_version

pytestmark = pytest.mark.slow

SAY, DAY = Language("en"), timedelta(days=1)


@pytest.fixture(scope="module")
def studio():
    return Studio()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def records(clock):
    with practice_records(SAY, clock) as opened:
        yield opened


def count(records):
    return len(records.visits.face_population())


def test_grading_begins_by_itself_and_a_visit_keeps_the_population_of_its_day(qtbot, studio, records, clock):
    def progress():
        panel = GradesPanel(CurrentLogin(records), studio.screener.assessor, SAY)
        qtbot.addWidget(panel)
        panel.show()
        until(lambda: panel.faces.text() and not panel.counting.busy)
        return panel.faces.text()

    for _ in range(MIN_FACES - 1):
        studio.sign(records)
    clock.ahead += DAY
    waiting = studio.shoot(records)
    opened = studio.complexion(records, waiting)
    assert opened.value is None and "49 of the 50" in str(opened.reason)
    studio.sign(records)
    assert "until the clinic has 50 faces. It has 49." in progress()

    clock.ahead += DAY
    assert studio.complexion(records, waiting) == opened
    assert studio.complexion(records, studio.shoot(records)).value == "normal"
    assert "against 50 of" in progress()


def test_only_one_fit_face_of_each_consenting_patient_counts(studio, records, clock):
    returning = studio.sign(records).patient
    studio.sign(records, returning)
    studio.sign(records, register(records, training=False))
    studio.sign(records, discoloured=True)
    studio.sign(records, calibrated=False)
    studio.sign(records, problems=(Problem("blurred", text("Make-up hides the face's own colour.")),))
    clock.ahead += DAY
    studio.sign(records, returning, discoloured=True)
    clock.ahead += DAY
    assert count(records) == 1


def test_a_face_leaves_as_soon_as_it_is_withdrawn(studio, records, clock):
    frozen, erased, refusing, made_up = (studio.sign(records) for _ in range(4))
    clock.ahead += DAY
    assert count(records) == 4
    records.refiling.freeze(frozen.patient.id)
    assert count(records) == 3
    records.refiling.erase(erased.patient.id)
    assert count(records) == 2
    records.patients.record_consent(refusing.patient.id, Consent(True, False))
    assert count(records) == 1
    records.visits.save_pre_shot(made_up, PreShotAnswers(make_up=True))
    assert count(records) == 0
    records.refiling.freeze(frozen.patient.id, False)
    assert count(records) == 1


def test_the_latest_faces_are_kept(studio, records, clock, monkeypatch):
    monkeypatch.setattr(face_population, "MOST_FACES", 2)
    for lightness in (50, 55, 60):
        measured = studio.result.measurements.items()
        studio.sign(records, measurements={k: lightness if k.endswith("lab_l") else v for k, v in measured})
        clock.ahead += DAY
    assert [face.lightness for face in records.visits.face_population()] == [60, 55]


def test_after_an_update_a_face_counts_once_it_has_been_measured_again(studio, records, clock, monkeypatch):
    visit = studio.sign(records, photo=studio.face)
    clock.ahead += DAY
    later_version.yellower(monkeypatch)
    assert count(records) == 0
    remeasure(records.store, studio.screener, visit.id)
    (face,) = records.visits.face_population()
    was = studio.result.measurements["face.lips.lab_b"]
    assert face.by_item["lip_colour"][2] == pytest.approx(was + later_version.YELLOWER)
