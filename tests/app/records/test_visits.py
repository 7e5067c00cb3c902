from dataclasses import replace
from datetime import date, timedelta

import msgspec
import numpy as np
import pytest

from app.records.entities import Consent, Diagnosis, PreShotAnswers, VisitState
from app.records.visits.cohort import LabelledVisit
from app.records.visits.writes import StaleVisit
from app.screening.result import Screening
from app.screening.screener import Screener
from app.station.filing import Filing, Handover, Place
from app.station.tray import Tray
from app.tables.reader import read_table
from app.transfer.export import export
from app.transfer.importing.archive import read_archive
from app.transfer.importing.imports import Imports
from app.visit.analysis import VisitAnalysis
from devices.photo import read_photo
from models.findings.review import Review
from models.intake import Intake
from models.subject import SIDE, Square
from resources import FOLDER
from resources.language import UserError, text
from tests.app.records.clinic import noise_photo, photographed, register, render, signed, with_results

MASK = (Square(0.1, 0.1, 0.5, 0.5), np.tri(SIDE, dtype=np.uint8))
CHANGES = {
    "input": lambda visits, v: visits.save_intake(v, replace(v.intake, weight_kg=60)),
    "reshoot": lambda visits, v: visits.add_photo(v, "tongue", noise_photo(9)),
    "mask": lambda visits, v: visits.save_mask(v, "tongue", MASK),
    "stain": lambda visits, v: visits.save_pre_shot(v, PreShotAnswers(stained=True)),
    "override": lambda visits, v: visits.accept_photo(v, "face"),
    "review": lambda visits, v: visits.save_review(v, Review(note="复诊")),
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
    records.visits.save_intake(visit, visit.intake)
    records.visits.save_review(visit, visit.review)
    records.visits.save_pre_shot(visit, visit.pre_shot)
    records.visits.save_mask(visit, "tongue", None)
    records.visits.set_state(visit, VisitState.CLOSED)
    records.visits.save_results(visit, Screening(Intake(age_years=1), {}, {}), {})
    assert records.visits.get(visit.id) == visit


@pytest.mark.parametrize("kind", CHANGES)
def test_what_changed_since_the_physician_looked_is_not_signed(records, kind):
    seen = photographed(records)
    with_results(records, CHANGES[kind](records.visits, seen))
    with pytest.raises(UserError, match="changed meanwhile"):
        records.reports.sign(seen, render)
    assert not records.visits.get(seen.id).reports


RIVALS = {
    "input": lambda visits, v: visits.save_intake(v, replace(v.intake, systolic_mmhg=190)),
    "reshoot": lambda visits, v: visits.add_photo(v, "tongue", noise_photo(8)),
    "mask": lambda visits, v: visits.add_photo(v, "tongue", noise_photo(8)),
    "stain": lambda visits, v: visits.save_pre_shot(v, PreShotAnswers(make_up=True)),
    "override": lambda visits, v: visits.add_photo(v, "face", noise_photo(8)),
    "review": lambda visits, v: visits.save_review(v, Review(note="first")),
}


@pytest.mark.parametrize("kind", CHANGES)
@pytest.mark.parametrize("since", ["changed", "signed", "moved"])
def test_a_stale_write_is_refused_and_changes_nothing(records, kind, since):
    base = photographed(records)
    if since == "changed":
        stored = RIVALS[kind](records.visits, base)
    elif since == "signed":
        stored = records.reports.sign(base, render)
    else:
        stored = records.refiling.move_visit(base.id, register(records, "别人").id)
    with pytest.raises(StaleVisit):
        CHANGES[kind](records.visits, base)
    assert records.visits.get(base.id) == stored


def test_writes_to_different_parts_do_not_get_in_each_others_way(records):
    base = photographed(records)
    for kind in ("input", "stain", "override", "reshoot", "review"):
        visit = CHANGES[kind](records.visits, base)
    assert (visit.intake.weight_kg, visit.pre_shot.stained, visit.review.note) == (60, True, "复诊")
    assert visit.photos["face"].accepted_by and visit.photos["tongue"] != base.photos["tongue"]


def test_a_visit_handed_on_meanwhile_is_not_closed_from_an_old_list(records):
    visit = records.visits.open(register(records).id)
    (line,) = records.visits.today()
    records.visits.set_state(visit, VisitState.REVIEW)
    with pytest.raises(StaleVisit):
        records.visits.set_state(line, VisitState.CLOSED)


def test_a_signed_visit_is_not_signed_over(records):
    with pytest.raises(UserError, match="already signed"):
        records.reports.sign(signed(records), render)


def test_only_the_report_in_force_is_printed(records):
    visit = signed(records)
    records.reports.note_printed(visit.id, 1)
    with pytest.raises(UserError, match="changed meanwhile"):
        records.reports.note_printed(visit.id, None)
    CHANGES["review"](records.visits, visit)
    records.reports.note_printed(visit.id, None)
    with pytest.raises(UserError, match="changed meanwhile"):
        records.reports.note_printed(visit.id, 1)


def test_an_erased_photos_id_never_fetches_the_next_patients(records):
    gone = photographed(records)
    records.refiling.erase(gone.patient.id)
    assert photographed(records, seed=5).photos["tongue"].id == gone.photos["tongue"].id
    with pytest.raises(UserError, match="erased"):
        records.visits.photo(gone.photos["tongue"])


def test_results_of_an_older_state_are_dropped(records):
    seen = photographed(records)
    CHANGES["reshoot"](records.visits, seen)
    assert with_results(records, seen).screening is None


def test_a_reshoot_keeps_the_old_photo_and_ends_its_mask_and_override(records):
    visit = photographed(records)
    records.visits.accept_photo(visit, "tongue")
    stored = records.visits.save_mask(visit, "tongue", MASK).photos["tongue"]
    assert np.array_equal(stored.mask.labels, MASK[1]) and stored.accepted_by
    new = CHANGES["reshoot"](records.visits, visit).photos["tongue"]
    assert (new.mask, new.accepted_by, records.visits.original(new)) == (None, None, noise_photo(9).original)
    assert records.visits.original(stored) == noise_photo(0).original


def test_real_results_and_masks_come_back_as_they_were_computed(records):
    visit = records.visits.open(register(records).id)
    visit = records.visits.add_photo(visit, "face", read_photo(FOLDER / "practice" / "face.jpg"))
    visit = records.visits.accept_photo(visit, "face")
    examinations = VisitAnalysis(records.visits, Screener()).examine(visit).examinations
    stored = records.visits.get(visit.id)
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
    records.visits.save_intake(first, replace(first.intake, hypertension=False, **asked, **lasting))
    clock.ahead = timedelta(days=366)
    assert records.visits.open(patient.id).intake == Intake(age_years=51, sex="female", **lasting)


def test_todays_list_follows_the_visit_and_puts_emergencies_first(records, clock):
    done = signed(records)
    waiting, urgent = (records.visits.open(register(records, name).id) for name in "甲乙")
    records.visits.save_intake(urgent, Intake(chest_pain="unstable"))
    assert records.visits.add_photo(waiting, "tongue", noise_photo()).state == VisitState.PHOTOS
    Filing(records.session).hand_in(
        Handover(Place.of(waiting, "face"), skipped_because=text("{words}", words="拒绝"))
    )
    lines = records.visits.today()
    assert lines[0].id == urgent.id and lines[0].triage.emergency
    states = {urgent.id: VisitState.PHOTOS, waiting.id: VisitState.REVIEW}
    assert {line.id: line.state for line in lines} == {**states, done.id: VisitState.SIGNED}
    clock.ahead = timedelta(days=1)
    assert {line.id: line.state for line in records.visits.today()} == states


def test_the_tray_takes_photos_while_locked_and_gives_each_to_one_visit(records):
    visit = records.visits.open(register(records).id)
    for seed in (3, 4):
        Filing(records.locked().session).hand_in(Handover(None, noise_photo(seed).file))
    late, stray = (it.id for it in Tray(records.session).all())
    assert (
        records.visits.original(Tray(records.session).assign(late, visit, "face").photos["face"])
        == noise_photo(3).original
    )
    with pytest.raises(UserError, match="no longer"):
        Tray(records.session).assign(late, visit, "tongue")
    Tray(records.session).discard(stray)
    assert Tray(records.session).all() == [] and len(list(records.folder.glob("files/*/*"))) == 1


def test_the_stations_own_export_imports_as_already_known(records, tmp_path):
    signed(records)
    export(records.session, tmp_path / "all.csv", identified=True)
    (row,) = read_table(tmp_path / "all.csv").rows
    assert (tmp_path / row["report"]).read_bytes().startswith(b"%PDF")
    again = Imports(records.session, None).rows(read_archive(tmp_path / "all.csv"))
    assert [it.outcome for it in again] == ["known"]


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
    assert (only.visit_id, only.files[only.photos["tongue"].id].read()) == (good.id, noise_photo().original)
    assert good.signed and "好" not in piped.decode()
    counts = records.cohort.counts("fatty_liver")
    assert (counts.by_outcome, counts.unlabelled, counts.without_consent) == ({"yes": 1}, 2, 3)


def test_a_patient_who_knew_the_diagnosis_before_the_visit_is_counted_apart(records):
    for name, known in (("早知", True), ("新查", False), ("未问", None)):
        visit = records.visits.open(register(records, name, training=True).id)
        records.visits.save_intake(visit, Intake(known_fatty_liver=known))
        records.cohort.set_diagnoses(visit.id, {"fatty_liver": Diagnosis("yes", "超声", date.today())})
    counts = records.cohort.counts("fatty_liver", views=())
    assert (counts.by_outcome, counts.ineligible, counts.unlabelled) == ({"yes": 2}, 1, 0)


def test_conditions_that_are_surveyed_together_each_keep_their_own_photos_and_diagnoses(records):
    known = {it: Diagnosis("yes", "超声", date.today()) for it in ("fatty_liver", "hypertension")}
    for name, views in (("舌", ["tongue"]), ("舌面", ["tongue", "face"]), ("面", ["face"])):
        visit = records.visits.open(register(records, name, training=True).id)
        for view in views:
            records.visits.add_photo(visit, view, noise_photo())
        records.cohort.set_diagnoses(visit.id, known)
    wanted = {"fatty_liver": ["tongue"], "hypertension": ["tongue", "face"], "cad": ["face"]}
    counts = [it.counts for it in records.cohort.surveys(wanted).values()]
    assert [(it.by_outcome, it.unlabelled) for it in counts] == [({"yes": 2}, 0), ({"yes": 1}, 0), ({}, 2)]


def test_a_visit_cannot_be_read_again_while_the_station_is_locked(records):
    visit = signed(records)
    records = records.locked()
    with pytest.raises(UserError, match="Log in first"):
        records.visits.get(visit.id, audited=False)
