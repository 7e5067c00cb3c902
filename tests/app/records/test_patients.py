from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.records.entities import Consent, Identity, VisitState
from app.records.patients.search import MOST_MATCHES
from models.intake import Intake
from resources.language import UserError
from tests.app.records.clinic import NAME, noise_photo, photographed, register, signed


def test_search_finds_by_everything_that_a_desk_would_type(records):
    zeng = records.patients.register(Identity("曾小明", "00123", phone="138-0000-4567"))
    foreign = records.patients.register(Identity("Mary O'Neil", "A-77"))
    register(records, "张伟")
    for typed in (
        "曾",
        "曾小明",
        "小明",
        "zxm",
        "ZX",
        "zengxiao",
        "ｚｘｍ",
        "00123",
        "123",
        "4567",
        "1380000",
    ):
        assert records.patients.search(typed) == [zeng], typed
    for typed in ("mary", "oneil", "O'N", "mo", "a-77"):
        assert records.patients.search(typed) == [foreign], typed
    for typed in ("", " ", "%", "_", "' OR 1=1 --", "\0"):
        assert records.patients.search(typed) == [], typed


def test_a_whole_match_comes_before_a_crowd_of_longer_ones(records):
    for number in range(MOST_MATCHES + 5):
        register(records, "王伟东", f"12{number}")
    wanted = register(records, "王伟", "12")
    assert records.patients.search("王伟")[0] == records.patients.search("12")[0] == wanted
    assert len(records.patients.search("ww")) == MOST_MATCHES


def test_a_scanned_number_must_match_whole(records):
    patient = register(records, number="007")
    assert records.patients.by_number("\x02００７\r\n") == patient
    assert records.patients.by_number("7") is records.patients.by_number("00") is None
    with pytest.raises(UserError, match="belongs to"):
        register(records, "别人", "007")


def test_duplicates_sound_alike_and_fit_in_sex_and_age(records):
    first = register(records, "张伟", sex="male", years=40)
    like = Identity("章伟", sex="male").aged(41, date.today())
    assert records.patients.likely_duplicates(like) == [first]
    assert not records.patients.likely_duplicates(replace(like, sex="female"))
    assert not records.patients.likely_duplicates(like.aged(70, date.today()))
    assert not records.patients.likely_duplicates(replace(like, name="赵武"))


@given(st.integers(0, 120), st.dates(date(1990, 1, 1), date(2100, 1, 1)))
def test_a_stated_age_is_the_age_on_that_day(years, day):
    assert Identity("x").aged(years, day).age_on(day) == years


def test_no_photo_without_consent_and_a_guardian_for_a_child(records):
    child = records.patients.register(Identity("小童").aged(13, date.today()))
    visit = records.visits.open(child.id)
    with pytest.raises(UserError, match="consent"):
        records.visits.add_photo(visit, "tongue", noise_photo())
    with pytest.raises(UserError, match="guardian"):
        records.patients.record_consent(child.id, Consent(photos=True))
    records.patients.record_consent(child.id, Consent(photos=True, guardian="童母"))
    assert records.visits.add_photo(visit, "tongue", noise_photo()).photos
    withdrawn = records.patients.record_consent(child.id, Consent(photos=False, training=True))
    assert not withdrawn.consent.training
    with pytest.raises(UserError, match="consent"):
        records.visits.add_photo(visit, "face", noise_photo())


def test_a_child_whose_age_is_first_given_at_the_visit_needs_a_guardian_too(records):
    visit = records.visits.open(records.patients.register(Identity("小童"), Consent(True)).id)
    records.visits.save_intake(visit, Intake(age_years=9))
    with pytest.raises(UserError, match="guardian"):
        records.visits.add_photo(visit, "tongue", noise_photo())


def test_a_merge_keeps_both_numbers_and_a_refusal_and_supersedes(records, clock):
    kept = register(records, "张伟", "1", years=40, training=True)
    own = signed(records, kept)
    clock.ahead = timedelta(hours=1)
    duplicate = register(records, "张玮", "2", years=41, training=False)
    moved = signed(records, duplicate)
    merged = records.refiling.merge(kept.id, duplicate.id)
    assert records.patients.by_number("1") == records.patients.by_number("2") == merged
    assert merged.identity == kept.identity and not merged.consent.training
    assert not records.patients.search("张玮")
    after = records.visits.get(moved.id)
    assert (after.patient.id, after.signed, after.screening) == (kept.id, None, None)
    assert (after.state, after.intake.age_years) == (VisitState.REVIEW, 40)
    assert records.visits.get(own.id).signed
    assert len([entry for entry in records.audit.entries("1") if entry.action == "registered"]) == 2


def test_a_moved_visit_leaves_the_wrong_patients_facts_behind(records, clock):
    wrong, right = register(records, "错", years=60), register(records, "对", sex="male", years=30)
    first = records.visits.open(wrong.id)
    records.visits.save_intake(first, replace(first.intake, height_cm=155, diabetes=True))
    clock.ahead = timedelta(days=1)
    visit = records.visits.open(wrong.id)
    records.visits.save_intake(visit, replace(visit.intake, weight_kg=80, pregnant=False))
    signed(records, wrong)
    moved = records.refiling.move_visit(visit.id, right.id)
    assert moved.intake == Intake(age_years=30, sex="male", weight_kg=80)
    assert (moved.patient, moved.signed, moved.screening) == (right, None, None)
    assert [line.id for line in records.visits.of(wrong.id)] == [first.id]


def test_photos_do_not_move_to_someone_who_never_consented(records):
    other = records.patients.register(Identity("别人"))
    with pytest.raises(UserError, match="consent"):
        records.refiling.move_visit(photographed(records).id, other.id)


def test_a_corrected_name_supersedes_and_a_new_phone_does_not(records):
    visit = signed(records, register(records, number="1"))
    patient = records.refiling.correct(visit.patient.id, replace(visit.patient.identity, phone="123456"))
    assert records.visits.get(visit.id).signed
    records.refiling.correct(
        patient.id, replace(patient.identity, name="欧阳华", record_number="2", sex="male")
    )
    after = records.visits.get(visit.id)
    assert (after.signed, after.intake.sex) == (None, "male")
    assert not records.patients.search(NAME) and records.patients.search("oyh")
    assert register(records, "别人", "1")  # the mistyped number is free again


def test_a_frozen_record_is_kept_and_cannot_be_used(records):
    visit = signed(records)
    records.refiling.freeze(visit.patient.id)
    assert records.visits.today() == []
    for act in (
        lambda: records.visits.get(visit.id),
        lambda: records.visits.open(visit.patient.id),
        lambda: records.reports.pdf(visit.id),
        lambda: records.refiling.erase(visit.patient.id),
    ):
        with pytest.raises(UserError, match="frozen"):
            act()
    records.refiling.freeze(visit.patient.id, False)
    assert records.visits.get(visit.id) == visit


def test_erasure_takes_rows_files_and_cache_and_leaves_a_nameless_trail(records):
    gone, other = signed(records), signed(records, register(records, "别人"), seed=5)
    records.cohort.cache().put("embedding", b"derived")
    records.refiling.erase(gone.patient.id)
    assert not records.patients.search(NAME) and records.cohort.cache().get("embedding") is None
    assert {path.name.split("-")[0] for path in records.folder.glob("files/*/*")} == {other.id}
    trail = records.audit.entries()
    assert (trail[0].action, trail[0].patient) == ("erased", gone.patient.id) and NAME not in repr(trail)
    assert records.visits.get(other.id) == other


def test_a_given_name_is_found_by_either_reading_without_making_a_namesake_of_it(records):
    patient = records.patients.register(Identity("李长乐"))
    for typed in ("lichangle", "lcl", "lcy", "lizhangyue"):
        assert records.patients.search(typed) == [patient]
    assert not records.patients.likely_duplicates(Identity("李常月"))
