"""Who may restore over records, and what outlives it."""

import os
import shutil
import stat
from datetime import timedelta

import pytest

from app.records.access.rights import Role
from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.entities import Consent, Settings
from app.records.maintenance.verify import verify
from app.records.records import create_records, open_records, recover_records
from resources.language import UserError
from tests.app.records.clinic import DOCTOR, NURSE, NURSE_PASSWORD, PASSWORD, register, signed, snapshot
from tests.app.records.mishaps import page_of, rot
from tests.windows import needs_modes

pytestmark = pytest.mark.slow

FORMER, FORMER_PASSWORD, NEW_PASSWORD = "前任", "a former password", "a changed password"


@pytest.fixture
def old(records, tmp_path):
    """A backup from when there were two administrators, and four patients consented to everything."""
    records.accounts.add(FORMER, FORMER_PASSWORD, [Role.ADMINISTRATOR, Role.PHYSICIAN])
    for number in "1234":
        signed(records, register(records, f"患者{number}", number, training=True))
    back_up(records.session, tmp_path / "old.wzb")
    return tmp_path / "old.wzb"


def patient(records, number):
    return records.patients.by_number(number)


def standing(records):
    people = (patient(records, number) for number in "1234")
    return [it and (it.consent.photos, it.consent.training, it.frozen) for it in people]


def restrict(records):
    records.patients.record_consent(patient(records, "1").id, Consent(False))
    records.patients.record_consent(patient(records, "2").id, Consent(True, False))
    records.refiling.freeze(patient(records, "3").id)
    records.refiling.erase(patient(records, "4").id)
    return standing(records)


def is_refused(folder, name, password):
    try:
        open_records(folder, name, password).close()
    except UserError as error:
        return "password is wrong" in str(error)
    return False


def foreign_backup(tmp_path, name, password):
    other, code = create_records(tmp_path / "own", Settings("空"), name, password)
    with other:
        back_up(other.session, tmp_path / "own.wzb")
    return tmp_path / "own.wzb", code


def test_refusals_freezes_erasures_and_their_trail_outlive_restores(records, old):
    expected, numbers = restrict(records), []
    trail = [(it.at, it.action) for it in records.audit.entries("1")]
    records.close()
    for _ in range(2):
        assert restore(old, records.folder, DOCTOR, PASSWORD).carried
        with open_records(records.folder, DOCTOR, PASSWORD) as restored:
            assert standing(restored) == expected and verify(restored.session).ok
            assert set(trail) <= {(it.at, it.action) for it in restored.audit.entries("1")}
            assert [it.action for it in restored.audit.entries()].count("erased") == 1
            numbers.append(register(restored).identity.record_number)
    assert numbers[0] < numbers[1]


def test_a_withdrawal_after_a_merge_holds_for_both_halves(records, old):
    kept = records.refiling.merge(patient(records, "1").id, patient(records, "2").id)
    records.patients.record_consent(kept.id, Consent(False))
    records.close()
    restore(old, records.folder, DOCTOR, PASSWORD)
    with open_records(records.folder, DOCTOR, PASSWORD) as restored:
        assert standing(restored) == [(False, False, False)] * 2 + [(True, True, False)] * 2


def test_accounts_passwords_and_the_recovery_code_stay_as_they_are_now(records, old, code):
    records.accounts.disable(NURSE)
    records.accounts.set_roles(FORMER, [Role.NURSE])
    records.accounts.add("新人", NEW_PASSWORD, [Role.NURSE])
    records.accounts.change_own(PASSWORD, NEW_PASSWORD)
    new_code, accounts = records.accounts.renew_recovery_code(), records.accounts.all()
    records.close()
    restore(old, records.folder, DOCTOR, NEW_PASSWORD)  # which the backup itself has never known
    with open_records(records.folder, DOCTOR, NEW_PASSWORD) as restored:
        assert restored.accounts.all() == accounts and restored.log_in("新人", NEW_PASSWORD)
    assert is_refused(records.folder, NURSE, NURSE_PASSWORD) and is_refused(records.folder, DOCTOR, PASSWORD)
    with pytest.raises(UserError, match="not the recovery code"):
        recover_records(records.folder, code, DOCTOR, PASSWORD)
    assert restore(old, records.folder, "", new_code).carried


@pytest.mark.parametrize("both", [False, True])
def test_a_newer_backup_over_older_records_keeps_its_own_later_changes(
    records, old, code, clock, tmp_path, both
):
    restore(old, stale := tmp_path / "stale", DOCTOR, PASSWORD)
    if both:
        with open_records(stale, DOCTOR, PASSWORD) as opened:
            opened.accounts.set_roles(FORMER, [Role.PHYSICIAN])
    clock.ahead = timedelta(hours=1)
    expected = restrict(records)
    records.accounts.disable(NURSE)
    records.accounts.reset_password(FORMER, NEW_PASSWORD)
    new_code = records.accounts.renew_recovery_code()
    back_up(records.session, tmp_path / "new.wzb")
    restore(tmp_path / "new.wzb", stale, DOCTOR, PASSWORD)
    assert is_refused(stale, NURSE, NURSE_PASSWORD) and is_refused(stale, FORMER, FORMER_PASSWORD)
    with recover_records(stale, new_code, DOCTOR, PASSWORD) as restored:
        assert standing(restored) == expected
        assert (Role.ADMINISTRATOR in restored.log_in(FORMER, NEW_PASSWORD).session.account.roles) != both


@pytest.mark.parametrize("keys", ["whole", "deleted", "rotten"])
def test_only_a_current_administrator_replaces_records_that_open(records, old, code, tmp_path, keys):
    records.accounts.add("降职", FORMER_PASSWORD, [Role.ADMINISTRATOR])
    back_up(records.session, old)
    records.accounts.disable(FORMER)
    records.accounts.set_roles("降职", [Role.PHYSICIAN])
    records.accounts.change_own(PASSWORD, NEW_PASSWORD)
    records.accounts.renew_recovery_code()
    records.close()
    attempts = [
        *((old, name, FORMER_PASSWORD) for name in (FORMER, "降职")),
        *((old, DOCTOR, secret) for secret in (PASSWORD, code, "", "a wrong one")),
        (old, NURSE, NURSE_PASSWORD),
    ]
    if keys == "deleted":
        (records.folder / "keys.json").unlink()
    else:
        own, own_code = foreign_backup(tmp_path, NURSE, NURSE_PASSWORD)
        attempts += [(own, NURSE, NURSE_PASSWORD), (own, DOCTOR, own_code)]
    if keys == "rotten":
        rot(records.folder / "keys.json", 30)
    before = snapshot(records.folder)
    for source, name, secret in attempts:
        with pytest.raises(UserError, match=r"Only an administrator of the records|neither"):
            restore(source, records.folder, name, secret)
    assert snapshot(records.folder) == before


def test_another_stations_backup_needs_both_secrets_and_ours_comes_back_with_its_refusals(
    records, old, tmp_path
):
    expected = restrict(records)
    records.accounts.disable(FORMER)
    records.close()
    theirs, their_code = foreign_backup(tmp_path, "别家", NEW_PASSWORD)
    with pytest.raises(UserError, match="neither"):
        restore(theirs, records.folder, DOCTOR, PASSWORD)
    restore(theirs, records.folder, DOCTOR, their_code, other_secret=lambda: PASSWORD)
    assert is_refused(records.folder, DOCTOR, PASSWORD) and not is_refused(
        records.folder, "别家", NEW_PASSWORD
    )
    restore(old, records.folder, DOCTOR, PASSWORD, other_secret=lambda: their_code)
    assert is_refused(records.folder, FORMER, FORMER_PASSWORD)
    with open_records(records.folder, DOCTOR, PASSWORD) as restored:
        assert standing(restored) == expected


@pytest.mark.parametrize(
    "table", ["reports", "patients", "audit", "alembic_version", "sqlite_autoindex_accounts_1"]
)
def test_refusals_outlive_a_restore_over_partly_damaged_records(records, old, table):
    expected = restrict(records)
    records.accounts.disable(FORMER)
    at = page_of(records, table)
    records.close()
    rot(records.folder / "records.db", at)
    with pytest.raises(UserError, match="Only an administrator of the records"):
        restore(old, records.folder, FORMER, FORMER_PASSWORD)
    assert restore(old, records.folder, DOCTOR, PASSWORD).carried == (table not in ("patients", "audit"))
    assert is_refused(records.folder, FORMER, FORMER_PASSWORD)
    with open_records(records.folder, DOCTOR, PASSWORD) as restored:
        assert standing(restored) == expected and verify(restored.session).ok


@pytest.mark.parametrize("harm", ["garbage", "empty", "gone", "both"])
def test_records_that_cannot_be_opened_are_set_aside(records, old, code, harm):
    records.accounts.disable(FORMER)
    records.close()
    database = records.folder / "records.db"
    database.write_bytes(b"" if harm == "empty" else os.urandom(database.stat().st_size))
    if harm == "gone":
        database.unlink()
    if harm == "both":
        (records.folder / "keys.json").write_text("garbage")
    before = {path.relative_to(records.folder): data for path, data in snapshot(records.folder).items()}
    restored = restore(old, records.folder, "", code)
    assert "Repeat any withdrawal" in str(restored.lines()[-1])
    assert all((restored.replaced / name).read_bytes() == data for name, data in before.items())
    assert is_refused(records.folder, FORMER, FORMER_PASSWORD) == (harm != "both")
    with open_records(records.folder, DOCTOR, PASSWORD) as opened:
        assert verify(opened.session).visits == 4


def test_a_restore_that_was_cut_short_while_moving_loses_no_refusal(records, old):
    expected = restrict(records)
    records.close()
    (aside := records.folder / "replaced-20270101-x").mkdir()
    for name in ("keys.json", "records.db"):
        shutil.move(records.folder / name, aside)
    restore(old, records.folder, DOCTOR, PASSWORD)
    with open_records(records.folder, DOCTOR, PASSWORD) as restored:
        assert standing(restored) == expected


@needs_modes
def test_records_are_private_when_made_restored_or_opened(records, old, tmp_path):
    def loose(folder):
        return [path for path in (folder, *folder.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077]

    assert not loose(records.folder) and not loose(old)
    records.close()
    (tmp_path / "made before").mkdir(0o755)
    for folder in (tmp_path / "new" / "data", tmp_path / "made before"):
        restore(old, folder, DOCTOR, PASSWORD)
        assert not loose(folder)
    for path in (records.folder, *records.folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    with open_records(records.folder, DOCTOR, PASSWORD):
        assert not loose(records.folder)


def visits_of(records, number):
    return [line.id for line in records.visits.of(patient(records, number).id)]


@pytest.mark.parametrize("since", ["nothing", "registered", "merged", "earlier one erased", "moved on"])
def test_a_moved_visit_stays_with_its_patient_and_their_refusal(records, old, since):
    (visit_id,) = visits_of(records, "1")
    if since == "moved on":
        records.refiling.move_visit(visit_id, patient(records, "3").id)
    number = "9" if since == "registered" else "2"
    if since in ("registered", "merged"):
        target = register(records, "新患者", "9")
    else:
        target = records.patients.record_consent(patient(records, "2").id, Consent(True, False))
    records.refiling.move_visit(visit_id, target.id)
    if since == "merged":
        records.refiling.merge(patient(records, "2").id, target.id)
    if since == "earlier one erased":
        records.refiling.erase(patient(records, "1").id)
    records.close()
    for _ in range(2):
        restore(old, records.folder, DOCTOR, PASSWORD)
        with open_records(records.folder, DOCTOR, PASSWORD) as restored:
            visit = restored.visits.get(visit_id)
            assert visit.patient.identity.record_number == number and not visit.patient.consent.training
            assert visit.photos and not visit.signed and verify(restored.session).ok
            assert (patient(restored, "1") is None) == (since == "earlier one erased")


def test_a_move_outlives_damage_to_the_patients_rows(records, old):
    (visit_id,) = visits_of(records, "1")
    records.refiling.move_visit(visit_id, register(records, "新患者", "9").id)
    page = page_of(records, "patients")
    records.close()
    rot(records.folder / "records.db", page)
    restore(old, records.folder, DOCTOR, PASSWORD)
    with open_records(records.folder, DOCTOR, PASSWORD) as restored:
        assert not visits_of(restored, "1") and not restored.visits.get(visit_id).patient.consent.training


def test_a_copy_of_the_records_destroys_no_backup_of_later_work(records, old, tmp_path):
    restore(old, copy := tmp_path / "second computer", DOCTOR, PASSWORD)
    register(records, number="9")
    for out in (old, disk := tmp_path / "disk"):
        back_up(records.session, out)
    with open_records(copy, DOCTOR, PASSWORD) as opened:
        with pytest.raises(UserError, match="already exists"):
            back_up(opened.session, old)
        for _ in range(5):
            back_up(opened.session, disk)
    kept = sorted(disk.glob("*/snapshots/*"))
    restore(kept[0], tmp_path / "new", DOCTOR, PASSWORD)
    with open_records(tmp_path / "new", DOCTOR, PASSWORD) as restored:
        assert patient(restored, "9") and len(kept) == 4


def test_restored_records_go_on_replacing_their_own_file(records, old, tmp_path):
    register(records, number="9")
    back_up(records.session, nightly := tmp_path / "nightly.wzb")
    records.close()
    restore(old, records.folder, DOCTOR, PASSWORD)
    with open_records(records.folder, DOCTOR, PASSWORD) as restored:
        assert back_up(restored.session, nightly).verified
