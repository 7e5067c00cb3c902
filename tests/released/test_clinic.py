"""Today's code reads everything that release 0.1.0 stored, and finds in it what that release found."""

from datetime import datetime
from hashlib import sha256

import msgspec
import pytest

from app.clinic.grades import propose_grades
from app.packs.library import PackLibrary
from app.report.validation import read_validation
from app.screening.screener import Screener
from devices.calibration.calibration import load_calibration
from models.measurements.versions import has_changed
from models.risk.pack import load_pack
from resources.language import UserError
from tests.released.clinic import (
    DOCTOR,
    FACTS,
    PASSWORDS,
    RELEASED,
    RENAMED,
    VISITS,
    Clinic,
    remeasure_all,
    restore_backup,
)
from tests.released.upgraded import OWN_COLOURS, refit_body_colour


def plain(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def renamed(facts):
    if isinstance(facts, dict):
        return {key: renamed(value) for key, value in facts.items()}
    return list(map(renamed, facts)) if isinstance(facts, list) else RENAMED.get(facts, facts)


def assert_visit_is_whole(clinic, name):
    visit, facts = clinic.visit(name), renamed(VISITS[name])
    assert (visit.patient.identity.record_number, visit.state) == (facts["patient"], facts["state"])
    for part, value in {"inputs": visit.intake, "review": visit.review, "diagnoses": visit.diagnoses}.items():
        assert plain(value).items() >= facts[part].items()
    assert {view: sha256(clinic.photo(name, view)).hexdigest() for view in visit.photos} == facts["photos"]
    masks = {view: sha256(it.mask.labels).hexdigest() for view, it in visit.photos.items() if it.mask}
    assert masks == facts["corrected_masks"]
    assert [
        {
            "signed_by": report.signed_by,
            "superseded": bool(report.superseded_at),
            "sha256": sha256(clinic.pdf(name, report.version)).hexdigest(),
        }
        for report in visit.reports
    ] == facts["reports"]
    assert bool(visit.screening) == bool(facts["risks"])
    if screening := visit.screening:
        findings = screening.findings(visit.review).values()
        assert {it.name: [it.value, it.basis] for it in findings if it.value} == facts["findings"]
        assert {view: it.measurements for view, it in screening.views.items()} == facts["measurements"]
        problems = {view: [problem.code for problem in it.problems] for view, it in screening.views.items()}
        assert problems == facts["problems"]
        risks = {
            condition: [it.status, it.model, it.probability] for condition, it in screening.risks.items()
        }
        assert risks == facts["risks"]


def assert_is_whole(clinic):
    verified = clinic.verify()
    assert not verified.problems
    assert [verified.patients, verified.visits, verified.files] == FACTS["verified"]
    for number, facts in FACTS["patients"].items():
        it = clinic.patient(number)
        assert (it and [it.identity.name, it.consent.photos, it.consent.training, it.frozen]) == facts
    for name in VISITS:
        assert_visit_is_whole(clinic, name)
    assert clinic.trends() == {key: [] if has_changed(key, 1) else it for key, it in FACTS["trends"].items()}
    assert (clinic.accounts(), clinic.tray()) == (FACTS["accounts"], FACTS["tray"])
    station = clinic.station()
    assert [own.name for own in clinic.equipped().screener.assessor.grades.grades] == FACTS["grades"]
    assert [[it.made_at, it.leave_one_out_00] for it in station.calibrations.all()] == [
        [datetime.fromisoformat(made_at), pytest.approx(error)] for made_at, error in FACTS["calibrations"]
    ]
    assert plain(station.instrument.choices).items() >= FACTS["camera"].items()
    assert station.instrument.profile.name == FACTS["camera"]["profile"]
    assert_the_pack_gives_way(clinic)


def assert_the_pack_gives_way(clinic):
    """What its method reads has changed since it was trained, so the bundled model takes over."""
    library = PackLibrary(clinic.records.folder)
    assert [load_pack(pack.folder).manifest.id for pack in library.packs()] == [FACTS["pack"]]
    assert library.history("fatty_liver").in_force.pack == FACTS["pack"]
    status, model, probability = VISITS["signed"]["risks"]["fatty_liver"]  # the same answers, before the pack
    risk = clinic.screen_again("waiting").risks["fatty_liver"]
    assert (risk.status, risk.model, risk.uses_photos) == (status, model, False)
    assert risk.probability == pytest.approx(probability, abs=1e-3)
    assert str(risk.notes[-1]).endswith(
        f"The model pack {FACTS['pack']} must be trained again, because this version of Wangzhen changed "
        "what it reads: the inputs of the method selectornet."
    )


def test_the_data_folder_opens_whole_and_again_once_upgraded(released):
    for _ in range(2):
        with Clinic.open(released / "data") as clinic:
            assert not clinic.verify().problems
            assert_visit_is_whole(clinic, "amended")
    with Clinic.open(released / "data") as clinic:
        assert_is_whole(clinic)


@pytest.mark.parametrize(
    ("backup", "secret"),
    [("usb", FACTS["recovery_code"]), ("all.wzb", PASSWORDS[DOCTOR])],
    ids=["usb", "file"],
)
def test_each_form_of_backup_restores_whole(released, tmp_path, backup, secret):
    restore_backup(released / backup, tmp_path / "restored", secret)
    with Clinic.open(tmp_path / "restored") as clinic:
        assert_is_whole(clinic)


def test_an_earlier_snapshot_restores_without_the_patient_who_was_erased_later(released, tmp_path):
    (snapshot,) = released.glob("usb/*/snapshots/000001.wzb")
    restore_backup(snapshot, tmp_path / "restored")
    with Clinic.open(tmp_path / "restored") as clinic:
        assert not clinic.verify().problems
        assert_visit_is_whole(clinic, "signed")
        assert clinic.patient("002") and not clinic.patient("003") and not clinic.patient("006")


def test_the_audit_trail_keeps_every_entry(clinic):
    kept = [entry.account for entry in clinic.audit()[: FACTS["audit_rows"]]]
    assert kept == [entry["en"][0] for entry in FACTS["audit"]]


def test_the_other_accounts_log_in_with_their_own_rights(released):
    with Clinic.open(released / "data", "Dr Chen") as clinic:
        assert clinic.pdf("amended", 1)
    with Clinic.open(released / "data", "王护士") as clinic:
        assert clinic.pdf("amended", 2)
        with pytest.raises(UserError, match="Only a physician"):
            clinic.pdf("amended", 1)


def test_the_adopted_grades_are_set_aside_with_a_notice_until_they_are_refitted(clinic):
    def body_colour():
        return clinic.screen_again("waiting").findings()["body_colour"]

    assert body_colour().evidence and body_colour().basis != "clinic"
    assert "the clinic's own for Tongue body colour" in str(clinic.equipped().grades_fault)
    assert not propose_grades(clinic.records)  # the release's evidence is not learned from
    screener = Screener()
    remeasure_all(clinic, screener)
    assert "cracks" in [each.name for each in propose_grades(clinic.records)]
    refit_body_colour(clinic, screener)
    assert (body_colour().value, body_colour().basis) == (OWN_COLOURS["waiting"], "clinic")
    assert not clinic.equipped().grades_fault


def test_the_calibration_file_and_the_packs_validation_open(released):
    calibration = load_calibration(released / "calibration.json")
    assert calibration.leave_one_out_00 == pytest.approx(FACTS["calibrations"][-1][1])
    assert read_validation(released / "data" / "packs" / FACTS["pack"])


def test_the_frozen_files_are_as_they_were_made():
    """A renaming across the tests must pass over `generate.py`, which runs against the release's names."""
    frozen = b"".join(
        (RELEASED / name).read_bytes() for name in ("generate.py", "facts.json", "clinic.tar.xz")
    )
    assert sha256(frozen).hexdigest().startswith("d1cb2dab823a48cc")
