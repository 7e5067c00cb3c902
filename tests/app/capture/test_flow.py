from dataclasses import replace
from datetime import timedelta

import pytest

from app.capture.coach import REST
from app.capture.flow import DESERTED_S, SHOW_S, Stage
from app.records.entities import VisitState
from devices.calibration.calibrate import calibrate
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import decode_photo
from resources.language import Text, UserError
from tests.app.capture.booth import open_booth
from tests.app.records.clinic import noise_photo
from tests.app.unusual import call_unusual, when_refused
from tests.devices.cameras.bench import until


@pytest.fixture
def booth():
    with open_booth(auto_shutter=False) as booth:
        yield booth


def done(state):
    return state.stage is Stage.DONE


def test_the_shutter_takes_the_tongue_and_then_the_face_by_itself(booth):
    booth.instrument.set_auto_shutter(True)
    visit = booth.seat()
    assert booth.until(lambda _: booth.stored(visit).photos) and list(booth.stored(visit).photos) == [
        "tongue"
    ]
    assert not booth.until(done).can_shoot
    stored = booth.stored(visit)
    assert {view: photo.name for view, photo in stored.photos.items()} == {
        "tongue": "practice-tongue.jpg",
        "face": "practice-face.jpg",
    }
    assert stored.state == VisitState.REVIEW
    until(lambda: booth.link.frame is None)


def test_nothing_is_shot_until_this_very_patient_is_confirmed(booth):
    li, wang = booth.register("Li"), booth.register("Wang")
    booth.flow.begin(booth.records.visits, wang)
    booth.flow.confirm(li.id)
    booth.flow.skip(li.id, "tongue", Text("Declined"))
    assert not booth.stored(wang).pre_shot.skipped
    booth.flow.shoot()
    assert booth.flow.step().stage is Stage.CONFIRM
    assert booth.link._request is None and booth.link.frame is None


def test_a_shot_never_silently_replaces_one_that_was_filed_meanwhile(booth):
    booth.choose(auto_shutter=False)
    visit = booth.seat()
    theirs = booth.records.visits.add_photo(visit, "tongue", noise_photo()).photos
    assert "changed meanwhile" in str(booth.shoot().failure)
    assert booth.stored(visit).photos == theirs and len(booth.tray()) == 1
    booth.until(lambda state: state.live)
    assert booth.shoot().cue.mood == "good" and booth.stored(visit).photos != theirs


def test_no_consent_no_shutter(booth):
    visit = booth.register(consent=False)
    booth.flow.begin(booth.records.visits, visit)
    with pytest.raises(UserError, match="onsent"):
        booth.flow.confirm(visit.id)
    assert booth.flow.step().stage is Stage.CONFIRM


def test_a_shot_under_way_at_a_change_of_patient_goes_to_the_tray(booth):
    li = booth.seat("Li")
    booth.until(lambda state: state.can_shoot)
    booth.flow.shoot()
    until(lambda: booth.flow._armed.request.done())
    wang = booth.seat("Wang")
    booth.until(lambda _: booth.strays.filed)
    assert len(booth.tray()) == 1
    assert not booth.stored(li).photos and not booth.stored(wang).photos


def test_an_empty_chair_disarms(booth):
    booth.seat()
    booth.now_s += DESERTED_S + 1
    assert booth.flow.step().stage is Stage.CONFIRM


def test_a_failed_shot_says_why_and_returns_to_live_view(booth):
    booth.instrument.mishaps.switch("blur", True)
    visit = booth.seat()
    state = booth.shoot()
    assert str(state.failure).startswith("Not saved.") and "focus" in str(state.failure)
    assert state.picture is not None and not state.live
    assert booth.until(lambda state: state.live).failure
    assert not booth.stored(visit).photos


def test_after_three_failures_the_best_shot_may_be_passed_on(booth):
    mishaps, visit = booth.instrument.mishaps, booth.seat()
    offered = []
    for active in ({"blur", "cover"}, {"cover"}, {"blur", "cover"}):
        booth.flow.pass_on()
        mishaps.active = frozenset(active)
        offered.append(booth.shoot().can_pass_on)
    assert offered == [False, False, True] and not booth.stored(visit).photos
    booth.flow.pass_on()
    photo = booth.stored(visit).photos["tongue"]
    assert photo.passed_on
    assert (
        booth.records.visits.original(photo)
        == PracticeCamera(SimulatedFaults(frozenset({"cover"}))).shoot("tongue").data
    )
    assert booth.flow.step().view == "face"


def test_a_tongue_held_out_is_given_a_rest(booth):
    booth.seat()
    booth.until(lambda state: state.cue.instruction == REST)
    booth.until(lambda state: state.cue.mood == "good")


def test_a_skipped_view_keeps_its_reason_and_a_parked_visit_resumes(booth):
    visit = booth.seat()
    booth.flow.skip(visit.id, "tongue", Text("Declined"))
    booth.flow.end()
    booth.flow.begin(booth.records.visits, booth.stored(visit))
    state = booth.flow.step()
    assert (state.stage, state.view) == (Stage.CONFIRM, "face")
    assert booth.stored(visit).pre_shot.skipped == {"tongue": Text("Declined")}


def test_a_view_can_be_shot_again(booth):
    visit = booth.seat()
    booth.flow.skip(visit.id, "tongue", Text("Declined"))
    booth.shoot()
    booth.flow.begin(booth.records.visits, booth.stored(visit), again="tongue")
    booth.flow.confirm(visit.id)
    assert done(booth.shoot())
    assert set(booth.stored(visit).photos) == {"tongue", "face"} and not booth.stored(visit).pre_shot.skipped


def test_a_pulled_cable_is_the_instruction_and_the_visit_goes_on(booth):
    visit = booth.seat()
    booth.instrument.mishaps.switch("unplug", True)
    assert not booth.until(lambda state: "cable" in str(state.cue.instruction)).can_shoot
    booth.instrument.mishaps.switch("unplug", False)
    booth.shoot()
    assert "tongue" in booth.stored(visit).photos


def test_a_full_disk_is_not_called_saved_and_the_photo_reaches_the_tray_later(booth, monkeypatch):
    def full(*_):
        raise UserError(Text("The disk is full."))

    visit = booth.seat()
    with monkeypatch.context() as patch:
        patch.setattr(booth.records.store, "keep_file", full)
        assert str(booth.shoot().cue.instruction) == "Not saved. The disk is full."
        assert "waiting to be stored" in str(booth.strays.trouble)
    booth.until(lambda _: booth.strays.filed)
    assert len(booth.tray()) == 1 and not booth.stored(visit).photos


def test_a_photo_keeps_the_calibration_only_if_it_holds(booth):
    chart = PracticeCamera(SimulatedFaults()).shoot("chart")
    booth.calibration = good = calibrate(decode_photo(chart.data, chart.name)).calibration
    visit = booth.seat()
    booth.shoot()
    booth.now_s += SHOW_S["saved"]
    booth.calibration = replace(good, made_at=good.made_at - timedelta(days=2))
    assert "expired" in str(booth.shoot().uncalibrated_because)
    photos = booth.stored(visit).photos
    assert (photos["tongue"].calibration, photos["face"].calibration) == (good, None)


def test_a_profile_of_one_view_hands_the_visit_on(booth):
    booth.instrument.profile_folder.mkdir()
    (booth.instrument.profile_folder / "own.toml").write_text('version = 1\nname = "Box"\nviews = ["tongue"]')
    booth.instrument.read_profiles()
    booth.choose(profile="Box")
    visit = booth.seat()
    assert done(booth.shoot())
    assert booth.stored(visit).state == VisitState.REVIEW


@pytest.mark.parametrize("then", ["pass on", "shoot again", "skip"])
def test_a_refused_shot_of_an_unusual_tongue_is_kept_for_the_physician(booth, monkeypatch, then):
    call_unusual(monkeypatch, when_refused)
    booth.instrument.mishaps.switch("blur", True)
    visit = booth.seat()
    booth.until(lambda state: state.can_shoot)
    booth.flow.shoot()
    state = booth.until(lambda state: state.failure)
    assert "Have the physician look" in str(state.cue.instruction) and state.can_pass_on
    kept = booth.stored(visit).unusual_photo
    assert kept.unusual.labels.any() and not booth.stored(visit).photos
    booth.instrument.mishaps.switch("blur", False)
    if then == "pass on":
        booth.flow.pass_on()
    elif then == "skip":
        booth.flow.skip(visit.id, "tongue", Text("Declined"))
    else:
        booth.shoot()
    booth.flow.skip(visit.id, "face", Text("Declined"))
    (line,) = booth.records.visits.today()
    assert line.state == VisitState.REVIEW and line.awaits_look
    assert booth.stored(visit).unusual_photo == kept and booth.records.visits.original(kept)
