from dataclasses import replace
from datetime import date, timedelta

import msgspec
import numpy as np
import pytest

from app.records.entities import Consent, Diagnosis, PreShotAnswers, VisitState
from app.records.visits.cohort import LabelledVisit
from app.screening.result import Screening
from app.screening.screener import Screener
from app.tables import read_table
from app.transfer.export import export
from app.transfer.importing.archive import ArchiveImport, read_archive
from devices.photo import read_photo
from models.findings.review import Review
from models.intake import Intake
from models.subject import SIDE, Square
from resources import FOLDER
from resources.language import UserError, text
from tests.app.records.clinic import noise_photo, photographed, register, render, signed, with_results

MASK = (Square(0.1, 0.1, 0.5, 0.5), np.tri(SIDE, dtype=np.uint8))
CHANGES = {
    "input": lambda visits, v: visits.save_intake(v.id, replace(v.intake, weight_kg=60)),
    "reshoot": lambda visits, v: visits.add_photo(v.id, "tongue", noise_photo(9)),
    "mask": lambda visits, v: visits.save_mask(v.id, "tongue", MASK),
    "stain": lambda visits, v: visits.save_answers(v.id, PreShotAnswers(stained=True)),
    "override": lambda visits, v: visits.accept_photo(v.id, "face"),
    "review": lambda visits, v: visits.save_review(v.id, Review(note="复诊")),
}


@pytest.mark.parametrize("kind", CHANGES)
def test_any_change_supersedes_the_report_and_the_old_pdf_stays(records, kind):
    visit = signed(records)
    first = records.reports.pdf(visit.id)
    changed = CHANGES[kind](records.visits, visit)
    assert (changed.signed, changed.state) == (None, VisitState.REVIEW)
    assert (changed.screening is None) == (kind != "review")
    with pytest.raises(UserError, match="no signed report"):
        records.reports.pdf(visit.id)
    again = records.reports.sign(with_results(records, changed), render)
    assert again.signed.version == 2
    assert records.reports.pdf(visit.id, 1) == first != records.reports.pdf(visit.id)


def test_saving_what_is_already_there_leaves_the_signature(records):
    visit = signed(records)
    records.visits.save_intake(visit.id, visit.intake)
    records.visits.save_review(visit.id, visit.review)
    records.visits.save_answers(visit.id, visit.pre_shot)
    records.visits.save_mask(visit.id, "tongue", None)
    records.visits.set_state(visit.id, VisitState.CLOSED)
    records.visits.save_results(visit, Screening(Intake(age_years=1), {}, {}), {})
    assert records.visits.get(visit.id) == visit


@pytest.mark.parametrize("kind", CHANGES)
def test_what_changed_since_the_physician_looked_is_not_signed(records, kind):
    seen = photographed(records)
    with_results(records, CHANGES[kind](records.visits, seen))
    with pytest.raises(UserError, match="changed meanwhile"):
        records.reports.sign(seen, render)
    assert not records.visits.get(seen.id).reports


def test_results_of_an_older_state_are_dropped(records):
    seen = photographed(records)
    CHANGES["reshoot"](records.visits, seen)
    assert with_results(records, seen).screening is None


def test_a_reshoot_keeps_the_old_photo_and_ends_its_mask_and_override(records):
    visit = photographed(records)
    records.visits.accept_photo(visit.id, "tongue")
    stored = records.visits.save_mask(visit.id, "tongue", MASK).photos["tongue"]
    assert np.array_equal(stored.mask.labels, MASK[1]) and stored.accepted_by
    new = CHANGES["reshoot"](records.visits, visit).photos["tongue"]
    assert (new.mask, new.accepted_by, new.file.read()) == (None, None, noise_photo(9).original)
    assert stored.file.read() == noise_photo(0).original


def test_real_results_and_masks_come_back_as_they_were_computed(records):
    visit = records.visits.open(register(records).id)
    records.visits.add_photo(visit.id, "face", read_photo(FOLDER / "practice" / "face.jpg"))
    records.visits.accept_photo(visit.id, "face")
    stored, examinations = records.visits.recompute(visit.id, Screener())
    assert stored.screening.views["face"] == examinations["face"].result
    assert stored.screening.views["face"].analysed
    assert np.array_equal(stored.photos["face"].used_mask.labels, examinations["face"].subject.labels)


def test_a_return_visit_asks_again_for_weight_pressure_and_symptoms(records, clock):
    patient = register(records, years=50)
    first = records.visits.open(patient.id)
    assert records.visits.open(patient.id).id == first.id
    asked = {
        "weight_kg": 70,
        "waist_cm": 80,
        "systolic_mmhg": 150,
        "chest_pain": "typical",
        "pregnant": False,
    }
    lasting = {"height_cm": 160, "diabetes": True}
    records.visits.save_intake(first.id, replace(first.intake, hypertension=False, **asked, **lasting))
    clock.ahead = timedelta(days=366)
    assert records.visits.open(patient.id).intake == Intake(age_years=51, sex="female", **lasting)


def test_todays_list_follows_the_visit_and_puts_emergencies_first(records, clock):
    done = signed(records)
    waiting, urgent = (records.visits.open(register(records, name).id) for name in "甲乙")
    records.visits.save_intake(urgent.id, Intake(chest_pain="unstable"))
    assert records.visits.add_photo(waiting.id, "tongue", noise_photo()).state == VisitState.PHOTOS
    records.visits.skip(waiting.id, "face", text("{words}", words="拒绝"))
    lines = records.visits.today()
    assert lines[0].id == urgent.id and lines[0].triage.emergency
    states = {urgent.id: VisitState.PHOTOS, waiting.id: VisitState.REVIEW}
    assert {line.id: line.state for line in lines} == {**states, done.id: VisitState.SIGNED}
    clock.ahead = timedelta(days=1)
    assert {line.id: line.state for line in records.visits.today()} == states


def test_the_tray_takes_photos_while_locked_and_gives_each_to_one_visit(records):
    visit = records.visits.open(register(records).id)
    records.session.lock()
    late, stray = (records.tray.add("late.jpg", noise_photo(seed).original) for seed in (3, 4))
    records.session.admit(records.session.account.name)
    assert records.tray.assign(late, visit.id, "face").photos["face"].file.read() == noise_photo(3).original
    with pytest.raises(UserError, match="no longer"):
        records.tray.assign(late, visit.id, "tongue")
    records.tray.discard(stray)
    assert records.tray.all() == [] and len(list(records.folder.glob("files/*/*"))) == 1


def test_the_stations_own_export_imports_as_already_known(records, tmp_path):
    signed(records)
    export(records.session, tmp_path / "all.csv", identified=True)
    (row,) = read_table(tmp_path / "all.csv").rows
    assert (tmp_path / row["report"]).read_bytes().startswith(b"%PDF")
    again = ArchiveImport(records.session, None, read_archive(tmp_path / "all.csv"))
    assert [it.outcome for it in again.rows()] == ["known"]


def test_the_cohort_has_only_consent_and_a_diagnosis_near_the_photo(records):
    def case(name, training=True, days_ago=0, value="yes"):
        visit = signed(records, register(records, name, training=training))
        known = value and Diagnosis(value, "超声", date.today() - timedelta(days_ago))
        return records.cohort.set_diagnoses(visit.id, {"fatty_liver": known})

    good = case("好")
    case("未同意", training=False), case("太久", days_ago=200), case("未查", value=None)
    records.refiling.freeze(case("封存").patient.id)
    records.patients.record_consent(case("撤回").patient.id, Consent(True, False))
    piped = msgspec.json.encode(records.cohort.labelled("fatty_liver"))
    (only,) = msgspec.json.decode(piped, type=list[LabelledVisit])
    assert (only.visit_id, only.photos["tongue"].file.read()) == (good.id, noise_photo().original)
    assert good.signed and "好" not in piped.decode()
    counts = records.cohort.counts("fatty_liver")
    assert (counts.by_outcome, counts.unlabelled, counts.without_consent) == ({"yes": 1}, 2, 3)


def test_a_patient_who_knew_the_diagnosis_before_the_visit_is_counted_apart(records):
    for name, known in (("早知", True), ("新查", False), ("未问", None)):
        visit = records.visits.open(register(records, name, training=True).id)
        records.visits.save_intake(visit.id, Intake(known_fatty_liver=known))
        records.cohort.set_diagnoses(visit.id, {"fatty_liver": Diagnosis("yes", "超声", date.today())})
    counts = records.cohort.counts("fatty_liver", views=())
    assert (counts.by_outcome, counts.ineligible, counts.unlabelled) == ({"yes": 2}, 1, 0)


def test_a_visit_cannot_be_read_again_while_the_station_is_locked(records):
    visit = signed(records)
    records.session.lock()
    with pytest.raises(UserError, match="Log in first"):
        records.visits.get(visit.id, audited=False)
