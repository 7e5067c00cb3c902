from datetime import timedelta

import pytest

from app.records.access.login import PIN_TRIES
from app.records.access.rights import Role
from app.records.records import open_records, practice_records, recover_records
from models.findings.review import Review
from models.intake import Intake
from resources.language import Language, UserError
from tests.app.records.clinic import (
    DOCTOR,
    NURSE,
    NURSE_PASSWORD,
    PASSWORD,
    PIN,
    noise_photo,
    photographed,
    register,
    render,
    signed,
)


def test_a_nurse_prints_but_cannot_sign_by_giving_her_own_password(records):
    done, visit = signed(records), photographed(records)
    records = records.log_in(NURSE, NURSE_PASSWORD)
    with pytest.raises(UserError, match="Only a physician"):
        records.reports.sign(visit, render, (NURSE, NURSE_PASSWORD))
    assert records.reports.pdf(done.id) == render(done.signed)
    records.reports.note_printed(done.id, 1)
    records = records.log_in(DOCTOR, PIN)
    trail = [(it.account, it.action) for it in records.audit.entries(done.patient.identity.record_number)]
    assert trail[:3] == [(NURSE, "printed"), (NURSE, "saw_report"), (DOCTOR, "signed")]


def test_a_physician_signs_by_pin_and_the_nurse_keeps_the_seat(records):
    visit = photographed(records)
    records = records.log_in(NURSE, NURSE_PASSWORD)
    with pytest.raises(UserError, match="PIN is wrong"):
        records.reports.sign(visit, render, (DOCTOR, "0000"))
    assert records.reports.sign(visit, render, (DOCTOR, PIN)).signed.signed_by == DOCTOR
    assert records.session.account.name == NURSE


def test_a_pin_needs_the_password_each_day_and_after_wrong_guesses(records, clock):
    clock.ahead = timedelta(days=1)
    with pytest.raises(UserError, match="must give the password"):
        records.log_in(DOCTOR, PIN)
    records = records.log_in(DOCTOR, PASSWORD)
    for _ in range(PIN_TRIES):
        with pytest.raises(UserError, match="PIN is wrong"):
            records.log_in(DOCTOR, "1111")
    with pytest.raises(UserError, match="must give the password"):
        records.log_in(DOCTOR, PIN)


def test_locked_nothing_is_read_but_a_photo_on_its_way_is_kept(records):
    visit = records.visits.open(register(records).id)
    under_way, records = records, records.locked()
    for act in (
        records.visits.today,
        lambda: records.patients.search("o"),
        lambda: records.visits.get(visit.id),
    ):
        with pytest.raises(UserError, match="Log in"):
            act()
    with pytest.raises(UserError, match="Log in"):
        records.visits.add_photo(visit, "face", noise_photo())
    under_way.visits.add_photo(visit, "tongue", noise_photo())
    records = records.log_in(NURSE, NURSE_PASSWORD)
    assert "tongue" in records.visits.get(visit.id).photos


def test_work_is_done_in_the_name_of_whoever_asked_for_it(records):
    visit, nurse = photographed(records), records.log_in(NURSE, NURSE_PASSWORD)
    records.visits.save_review(visit, Review(note="asked for before the nurse logged in"))
    nurse.visits.save_intake(visit, Intake(weight_kg=70))
    trail = [(it.account, it.action) for it in records.audit.entries(visit.patient.identity.record_number)]
    assert trail[:2] == [(NURSE, "inputs"), (DOCTOR, "review")]


def test_a_login_loses_its_rights_when_its_account_does(records):
    records.accounts.set_roles(NURSE, [Role.PHYSICIAN])
    visit, colleague = photographed(records), records.log_in(NURSE, NURSE_PASSWORD)
    visit = colleague.visits.save_review(visit, Review(note="as a physician"))
    records.accounts.set_roles(NURSE, [Role.NURSE])
    with pytest.raises(UserError, match="Only a physician"):
        colleague.visits.save_review(visit, Review(note="as a nurse"))
    records.accounts.disable(NURSE)
    with pytest.raises(UserError, match="Log in"):
        colleague.visits.today()


def test_a_forgotten_password_loses_nothing(records, code):
    visit = signed(records)
    records.close()
    with pytest.raises(UserError, match="not the recovery code"):
        recover_records(records.folder, code[::-1], DOCTOR, "a new password")
    as_copied = code.lower().replace("-", " ").replace("0", "o").replace("1", "l")
    recover_records(records.folder, as_copied, DOCTOR, "a new password").close()
    with pytest.raises(UserError, match="password is wrong"):
        open_records(records.folder, DOCTOR, PASSWORD)
    with open_records(records.folder, DOCTOR, "a new password") as opened:
        assert opened.visits.get(visit.id) == visit


def test_a_renewed_code_replaces_the_old(records, code):
    new = records.accounts.renew_recovery_code()
    with pytest.raises(UserError, match="not the recovery code"):
        records.accounts.recover(code, "新人", PASSWORD)
    assert records.accounts.recover(new, "新人", PASSWORD).account.roles == {Role.ADMINISTRATOR}


def test_a_disabled_account_has_no_key_and_the_last_administrator_stays(records):
    with pytest.raises(UserError, match="at least one administrator"):
        records.accounts.set_roles(DOCTOR, [Role.PHYSICIAN])
    with pytest.raises(UserError, match="at least 8"):
        records.accounts.add("短", "short", [Role.NURSE])
    records.accounts.disable(NURSE)
    assert [(it.name, it.active) for it in records.accounts.all()] == [(DOCTOR, True), (NURSE, False)]
    records.close()
    with pytest.raises(UserError, match="password is wrong"):
        open_records(records.folder, NURSE, NURSE_PASSWORD)


def test_practice_needs_no_account_and_leaves_nothing():
    with practice_records(Language("zh")) as records:
        assert signed(records).signed.signed_by == "练习医师"
        assert not (records.folder / "keys.json").exists()
    assert not records.folder.exists()
