"""The first release's clinic, opened by a version whose measurements have changed."""

import csv
import fnmatch
import math
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

from app.cli import main
from app.clinic.grades import load_grades, propose_grades
from app.clinic.remeasuring import remeasure
from app.packs.library import PackLibrary
from app.records.backup.make import back_up
from app.records.storage.faults import DiskFault
from app.records.storage.sealed import SealedFile
from app.records.visits.remeasured import outdated_visit_ids, save_remeasured
from app.screening.screener import Screener
from app.transfer.export import export
from app.visit.follow_up import changed_findings
from models.findings.vocabulary import ITEMS
from models.measurements import versions
from models.measurements.versions import has_changed
from models.risk.photo.layouts import LAYOUTS
from resources.language import Language, UserError, text
from tests.app.records.clinic import path_of
from tests.released import later_version
from tests.released.clinic import FACTS, RETURNING, VISITS, Clinic, remeasure_all, restore_backup
from tests.released.later_version import YELLOWER
from tests.released.test_clinic import assert_visit_is_whole
from tests.released.upgraded import stamp_pack

SCREENED = [name for name, facts in VISITS.items() if facts["risks"]]


@pytest.fixture(scope="module")
def screener():
    return Screener()


def assert_trends_are_whole_and_yellower(clinic, trends):
    for key, points in clinic.trends().items():
        shift = YELLOWER if key.endswith("lab_b") else 0
        assert points == [[at, pytest.approx(was + shift, abs=0.02)] for at, was in trends[key]]


def test_measuring_again_brings_back_every_point_of_the_releases_trends(trends):
    for key, points in FACTS["trends"].items():
        assert [at for at, _ in trends[key]] == [at for at, _ in points]
        if not has_changed(key, since=1):
            assert trends[key] == [[at, pytest.approx(was, abs=0.02)] for at, was in points]


def differences(clinic, screener):
    """For each name of a measurement, finding or mask: whether it differs with no entry to say so."""
    unrecorded = defaultdict(bool)
    for visit in map(clinic.visit, SCREENED):
        for view, stored in visit.screening.views.items():
            old = visit.remeasured.get(view, stored)
            examined = screener.examine(view, clinic.shot(visit, view))
            new = examined.result
            differs = {
                key: new.measurements.get(key)
                != pytest.approx(old.measurements.get(key, math.nan), rel=0.01, abs=1e-3)
                for key in {*old.measurements, *new.measurements}
            }
            for name, finding in new.findings.items():
                was = old.findings.get(name, replace(finding, value=None, evidence={}))
                regraded = was.basis != "clinic" and finding.value != was.value
                moved = finding.evidence != pytest.approx(was.evidence, rel=0.01, abs=1e-3)
                differs[ITEMS[name].key] = regraded or moved
            if old is stored and old.analysed:  # remeasuring keeps no mask
                used = visit.photos[view].used_mask.labels
                differs[f"{view}.picture"] = (examined.subject.labels != used).mean() > 0.001
            for key, different in differs.items():
                unrecorded[key] |= different and not has_changed(key, old.measurements_version)
    return unrecorded


def test_every_change_since_the_release_is_recorded(clinic, screener):
    """If this fails, a value has changed that `models/measurements/versions.py` does not name.

    It sees nothing of a view that an entry since the release names with `*`.
    """
    found = differences(clinic, screener)
    assert [key for key, unrecorded in found.items() if unrecorded] == []
    known = {*found, *(item.key for item in ITEMS.values()), *(f"method.{method}" for method in LAYOUTS)}
    misspelt = [name for entry in versions.CHANGES for name in entry if not fnmatch.filter(known, name)]
    assert not misspelt


def test_a_change_that_is_not_recorded_is_caught(upgraded, screener, monkeypatch):
    later_version.shift(monkeypatch, "tongue.lab_b", 0.1)
    later_version.shift(monkeypatch, "face.lab_b", 0.1)
    later_version.record(monkeypatch, "face.*")
    found = differences(upgraded, screener)
    assert found["tongue.lab_b"] and not found["face.lab_b"] and not found["tongue.lab_a"]


def test_trends_are_whole_again_and_nothing_signed_has_changed(clinic, screener, monkeypatch, trends):
    remeasure_all(clinic, screener)
    before, entries = {name: clinic.visit(name) for name in VISITS}, len(clinic.audit())
    later_version.yellower(monkeypatch)
    assert sorted(VISITS[name]["id"] for name in SCREENED) == outdated_visit_ids(clinic.records.store)
    remeasure_all(clinic, screener)

    assert not outdated_visit_ids(clinic.records.store) and len(clinic.audit()) == entries
    assert_trends_are_whole_and_yellower(clinic, trends)
    for name in VISITS:
        assert clinic.visit(name) == before[name]  # its results, revision, state and reports
        assert_visit_is_whole(clinic, name)
    amended, refused = (clinic.visit(name).remeasured for name in ("amended", "refused"))
    assert amended["tongue"].mask_corrected and amended["tongue"].calibrated
    assert refused["tongue"].analysed and not refused["face"].analysed  # only the tongue was overridden
    assert clinic.visit("stained").remeasured["tongue"].discoloured
    assert not clinic.verify().problems


def test_a_trend_never_mixes_two_definitions(upgraded, screener, monkeypatch, trends):
    later_version.yellower(monkeypatch)
    assert upgraded.trends()["tongue.body.lab_b"] == []
    assert upgraded.trends()["tongue.body.lab_a"] == trends["tongue.body.lab_a"]
    remeasure(upgraded.records.store, screener, VISITS["signed"]["id"])
    assert [at for at, _ in upgraded.trends()["tongue.body.lab_b"]] == [VISITS["signed"]["id"]]


def test_only_the_view_that_changed_is_measured_again_through_several_versions(
    upgraded, screener, monkeypatch, trends
):
    later_version.yellower(monkeypatch)
    remeasure_all(upgraded, screener)
    later_version.more_cracks(monkeypatch)
    assert upgraded.visit("signed").views_to_remeasure == ["tongue"]
    remeasure_all(upgraded, screener)
    now = versions.current_version()
    made_by = {view: it.measurements_version for view, it in upgraded.visit("signed").remeasured.items()}
    assert made_by == {"tongue": now, "face": now - 1}
    pairs = zip(upgraded.trends()["tongue.crack_share"], trends["tongue.crack_share"], strict=True)
    assert all(new > old for (_, new), (_, old) in pairs)


def test_values_from_a_newer_version_are_not_trusted(upgraded, screener, monkeypatch, trends):
    with monkeypatch.context() as newer:
        later_version.yellower(newer)
        later_version.record(newer, "face.lab_l")
        remeasure_all(upgraded, screener)
    later_version.record(monkeypatch, "tongue.body.lab_b")
    assert upgraded.trends()["tongue.body.lab_b"] == []
    remeasure_all(upgraded, screener)
    ((_, first), *_), ((_, was), *_) = (it["tongue.body.lab_b"] for it in (upgraded.trends(), trends))
    assert first == pytest.approx(was, abs=0.02)


def test_the_work_resumes_after_a_restart_and_a_restore(released, screener, monkeypatch, tmp_path, trends):
    later_version.yellower(monkeypatch)
    with Clinic.open(released / "data") as clinic:
        done, *rest = outdated_visit_ids(clinic.records.store)
        remeasure(clinic.records.store, screener, done)
        back_up(clinic.records.session, tmp_path / "half.wzb")
    restore_backup(tmp_path / "half.wzb", tmp_path / "restored")
    for data in (released / "data", tmp_path / "restored"):
        with Clinic.open(data) as clinic:
            assert outdated_visit_ids(clinic.records.store) == rest
            remeasure_all(clinic, screener)
            assert_trends_are_whole_and_yellower(clinic, trends)


@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda path: path.write_bytes(b"rot")], ids=["lost", "damaged"]
)
def test_a_lost_photo_is_skipped_until_it_is_asked_for_again(clinic, screener, monkeypatch, harm, trends):
    later_version.yellower(monkeypatch)
    path = path_of(clinic.records, clinic.visit("signed").photos["tongue"])
    sealed = path.read_bytes()
    harm(path)
    remeasure_all(clinic, screener)
    assert not outdated_visit_ids(clinic.records.store)
    assert clinic.visit("signed").views_to_remeasure == ["tongue"]
    assert len(clinic.trends()["tongue.body.lab_b"]) == len(FACTS["trends"]["tongue.body.lab_b"]) - 1
    path.write_bytes(sealed)
    remeasure(clinic.records.store, screener, VISITS["signed"]["id"])
    assert_trends_are_whole_and_yellower(clinic, trends)


def test_a_failing_disk_is_not_taken_for_a_lost_photo(clinic, screener, monkeypatch):
    def fail(_):
        raise DiskFault(text("The records have been closed."))

    later_version.yellower(monkeypatch)
    monkeypatch.setattr(SealedFile, "read", fail)
    with pytest.raises(DiskFault):
        remeasure(clinic.records.store, screener, VISITS["signed"]["id"])
    assert VISITS["signed"]["id"] in outdated_visit_ids(clinic.records.store)


def test_a_frozen_patient_is_left_alone_until_unfrozen(clinic, screener, monkeypatch):
    later_version.yellower(monkeypatch)
    store, refiling, visit = clinic.records.store, clinic.records.refiling, clinic.visit("signed")
    refiling.freeze(visit.patient.id)
    assert visit.id not in outdated_visit_ids(store) and remeasure(store, screener, visit.id) is None
    save_remeasured(store, visit, visit.screening.views)  # as if frozen while it was being measured
    refiling.freeze(visit.patient.id, False)
    assert visit.id in outdated_visit_ids(store) and not clinic.visit("signed").remeasured


def test_an_erased_patient_is_passed_over(clinic, screener, monkeypatch):
    later_version.yellower(monkeypatch)
    store, visit = clinic.records.store, clinic.visit("signed")
    clinic.records.refiling.erase(visit.patient.id)
    save_remeasured(store, visit, visit.screening.views)
    assert remeasure(store, screener, visit.id) is None and not clinic.verify().problems


def test_values_of_a_mask_that_has_been_replaced_are_dropped(clinic, screener, monkeypatch):
    later_version.yellower(monkeypatch)
    store = clinic.records.store
    measured = remeasure(store, screener, VISITS["amended"]["id"])
    clinic.drop_corrected_mask("amended")
    assert not clinic.visit("amended").remeasured
    clinic.screen_again("amended")
    save_remeasured(store, measured, measured.remeasured)  # a late answer for the old mask
    visit = clinic.visit("amended")
    assert not visit.remeasured and not visit.comparable_views["tongue"].mask_corrected
    assert visit.id not in outdated_visit_ids(store)


def test_an_export_holds_one_definition_of_each_colour(upgraded, screener, monkeypatch, tmp_path):
    def first_row(name):
        export(upgraded.records.session, tmp_path / name, patient_id=upgraded.patient(RETURNING).id)
        with (tmp_path / name).open(encoding="utf-8-sig") as table:
            return next(csv.DictReader(table))

    signed = first_row("signed.csv")
    later_version.yellower(monkeypatch)
    waiting = first_row("waiting.csv")
    assert (waiting["tongue_lab_a"], waiting["tongue_lab_b"]) == (signed["tongue_lab_a"], "")
    remeasure_all(upgraded, screener)
    expected = float(signed["tongue_lab_b"]) + YELLOWER
    assert float(first_row("done.csv")["tongue_lab_b"]) == pytest.approx(expected, abs=0.02)


def test_a_changed_rule_is_not_shown_as_a_changed_patient(upgraded, screener, monkeypatch):
    def changed():
        return {old.name for old, _ in changed_findings(upgraded.visit("signed"), upgraded.visit("amended"))}

    # As if the old rule had drafted something else. Only the cracks are a physician's word.
    store = upgraded.records.store
    for name, value in {"signed": "crimson", "amended": "purple"}.items():
        visit = upgraded.visit(name)
        tongue = visit.remeasured["tongue"]
        drafts = {"body_colour": value, "cracks": "none"}
        findings = {key: replace(tongue.findings[key], value=it) for key, it in drafts.items()}
        save_remeasured(store, visit, visit.remeasured | {"tongue": replace(tongue, findings=findings)})
    assert changed() == {"body_colour", "cracks"}
    later_version.record(monkeypatch, "tongue.body_colour")
    assert changed() == {"cracks"}
    remeasure_all(upgraded, screener)
    drafts = [upgraded.visit(name).comparable_views["tongue"].findings for name in ("signed", "amended")]
    assert all(each["body_colour"].evidence for each in drafts)
    assert not {each["body_colour"].value for each in drafts} & {"crimson", "purple"}


def test_grades_are_refitted_on_todays_evidence_only(upgraded, screener, monkeypatch):
    def refitted():
        return [each.name for each in propose_grades(upgraded.records)]

    assert "cracks" in refitted()
    later_version.record(monkeypatch, "tongue.cracks")
    assert "cracks" not in refitted()
    remeasure_all(upgraded, screener)
    assert "cracks" in refitted()


def test_adopted_grades_are_set_aside_only_if_their_finding_changed(upgraded, monkeypatch):
    later_version.record(monkeypatch, "tongue.cracks", "face.*")
    assert upgraded.screen_again("waiting").findings()["body_colour"].basis == "clinic"
    assert not load_grades(upgraded.records.folder).why_set_aside
    later_version.record(monkeypatch, "tongue.body_colour")
    assert upgraded.screen_again("waiting").findings()["body_colour"].basis != "clinic"
    assert "Tongue body colour" in str(load_grades(upgraded.records.folder).why_set_aside)


def test_a_pack_is_shown_the_bundled_grades_that_it_was_trained_on(upgraded, screener):
    shot = upgraded.shot(upgraded.visit("waiting"), "tongue")
    own, bundled = (each.examine("tongue", shot) for each in (upgraded.equipped().screener, screener))
    assert own.result.findings["body_colour"].value != bundled.result.findings["body_colour"].value
    assert own.observation().findings == bundled.observation().findings


def test_a_pack_that_reads_nothing_changed_gives_the_same_risk(retrained, new_pack, monkeypatch):
    before = retrained.screen_again("waiting").risks["fatty_liver"]
    later_version.shift(monkeypatch, "tongue.solidity", 0.01)
    later_version.record(monkeypatch, "tongue.solidity", "face.*", "tongue.body_colour", "method.cmpod")
    risk = retrained.screen_again("waiting").risks["fatty_liver"]
    assert (risk.status, risk.model, risk.uses_photos) == ("scored", new_pack.manifest.id, True)
    assert risk.probability == before.probability


def test_a_pack_that_reads_a_changed_value_gives_way_and_says_why(retrained, new_pack, monkeypatch):
    later_version.yellower(monkeypatch)
    risk = retrained.screen_again("waiting").risks["fatty_liver"]
    assert risk.status == "scored" and not risk.uses_photos
    assert str(risk.notes[-1]).endswith(
        f"The model pack {new_pack.manifest.id} must be trained again, because this version of Wangzhen "
        "changed what it reads: Whole tongue: yellowness (b*), Colour of the tongue body, "
        "Colour of the tongue coating."
    )
    assert "需要重新训练" in Language("zh")(risk.notes[-1])


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("tongue.picture", "the picture cut from a tongue photo"),
        ("tongue.tooth_mark_share", "Tooth marks"),
        ("tongue.rgb_coating.share", "Tongue coating (RGB rule): share of the tongue"),
        (
            "tongue.hsi_h",
            "Colour of the tongue body, Colour of the tongue coating",
        ),  # in a missing part's place
        ("tongue.*", "everything taken from a tongue photo"),
        ("method.selectornet", "the inputs of the method selectornet"),
    ],
)
def test_each_kind_of_input_is_named(released, tmp_path, monkeypatch, name, named):
    stamp_pack(released / "data")
    later_version.record(monkeypatch, name)
    library = PackLibrary(released / "data")
    packs, refused = library.active()
    assert not packs and str(refused["fatty_liver"]).endswith(f"what it reads: {named}.")
    with pytest.raises(UserError, match="must be trained again"):
        PackLibrary(tmp_path / "other").add(library.folder / FACTS["pack"])


def test_the_evaluate_command_refuses_such_a_pack(released, tmp_path, monkeypatch, capsys):
    stamp_pack(released / "data")
    later_version.record(monkeypatch, "tongue.crack_count")
    pack = shutil.copytree(released / "data" / "packs" / FACTS["pack"], tmp_path / "pack")
    (tmp_path / "site.csv").write_text("age,fatty_liver\n50,yes\n40,no\n")
    assert main(["evaluate", str(pack), str(tmp_path / "site.csv")]) == 2
    assert "what it reads: Cracks." in capsys.readouterr().err
