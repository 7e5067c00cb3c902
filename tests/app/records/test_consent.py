import random
from datetime import date, timedelta
from itertools import permutations

import pytest

from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.entities import Consent
from app.records.records import open_records
from app.transfer.export import export
from app.transfer.importing.archive import read_archive
from app.transfer.importing.imports import Imports
from resources.language import UserError
from tests.app.records.archive import NoNetworks, consent, everyone, outcomes, table, take
from tests.app.records.clinic import DOCTOR, PASSWORD, found, register

pytestmark = pytest.mark.slow

HEAD = "id,name,date,weight,consent,training_consent,tongue"
YES, NO, PHOTOS_ONLY = (True, True), (False, False), (True, False)


def row(day, words, weight=60, who="1,张伟", photo=""):
    return f"{who},{day},{weight},{words},{photo}"


@pytest.mark.parametrize(
    ("said", "stands"),
    [
        ([("2026-03-05", "否,否"), ("2025-03-05", "是,是")], NO),
        ([("2026-03-05", "是,否"), ("2025-03-05", "是,是")], PHOTOS_ONLY),
        ([("2026-03-05", "否,"), ("2025-03-05", "是,是")], NO),
        ([("2026-03-05", "是,是"), ("2025-03-05", "否,否"), ("2024-03-05", "是,是")], YES),
        ([("2026-03-05", "是,"), ("2025-03-05", "否,")], PHOTOS_ONLY),
        ([("2026-03-05", "是,是"), ("2026-03-05", "是,否")], PHOTOS_ONLY),
        ([("2026-03-05", "是,是"), ("", "否,否")], NO),
        ([("", "是,是"), ("2020-03-05", ",否")], PHOTOS_ONLY),
        ([("2026-03-05", "否,是")], NO),
        ([("2026-03-05", ",是")], YES),
        ([("2999-03-05", "是,是"), ("2025-03-05", "否,否")], NO),
    ],
)
def test_the_latest_word_stands_in_any_order_of_rows_and_tables(records, said, stands):
    for number, order in enumerate(permutations(enumerate(said))):
        together, apart = (
            [row(day, words, 60 + place, f"{kind}{number},") for place, (day, words) in order]
            for kind in "AB"
        )
        take(records, HEAD, *together)
        for place, line in enumerate(apart):
            take(records, HEAD, line, name=f"{place}.csv")
        assert consent(records, f"A{number}") == consent(records, f"B{number}") == stands


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize(
    "refusing",
    [
        row("2026-03-05", "否,否", photo="0.jpg"),
        row("2026-03-05", "否,否", photo="gone.jpg"),
        row("2026-03-05", "否,否", weight=6000),
        row("05/03/2026", "否,否"),
        row("2999-03-05", "否,否"),
        row("2026-03-05", "否,也许"),
    ],
)
def test_a_refusal_counts_in_a_row_that_is_refused(records, known, refusing):
    older = row("2025-03-05", "是,是")
    if known:
        take(records, HEAD, older)
    assert outcomes(records, HEAD, refusing, name="later.csv") == ["bad_row"]
    take(records, HEAD, older)
    assert consent(records) == NO and not list(records.folder.glob("files/*/*"))
    assert everyone(records)[0].identity.name == "张伟"


def test_a_refusal_counts_under_a_mistyped_name_but_no_word_counts_for_someone_else(records):
    head = "id,name,sex,date,consent,training_consent"
    take(records, head, "1,张伟,男,2025-01-01,是,是", "1,李娜,女,2026-01-01,否,否")
    take(records, head, "2,王强,男,2025-01-01,否,否", "2,李娜,女,2026-01-01,是,是")
    assert (consent(records, "1"), consent(records, "2")) == (YES, NO)
    assert outcomes(records, head, "1,张玮,男,2026-02-01,是,否") == ["bad_row"]
    assert consent(records) == PHOTOS_ONLY


def test_a_frozen_patient_can_withdraw_and_not_consent(records):
    take(records, HEAD, row("2025-03-05", "是,是"), row("2025-03-05", "是,是", who="2,李娜"))
    first, second = (records.refiling.freeze(patient.id) for patient in everyone(records))
    take(records, HEAD, row("2026-03-05", "否,否", 61))
    records.patients.record_consent(second.id, Consent(True, False))
    take(records, HEAD, row("2026-04-05", "是,是", 62))
    with pytest.raises(UserError, match="frozen"):
        records.patients.record_consent(first.id, Consent(True))
    assert (consent(records, "1"), consent(records, "2")) == (NO, PHOTOS_ONLY)


@pytest.mark.parametrize("who", ["1,张伟", ",张伟", ","])
@pytest.mark.parametrize(("words", "stands"), [("否,否", NO), ("是,否", PHOTOS_ONLY)])
def test_a_row_changed_to_no_withdraws_and_the_old_table_does_not_undo_it(records, who, words, stands):
    old = row("2025-03-05", "是,是", who=who, photo="0.jpg")
    take(records, HEAD, old)
    assert outcomes(records, HEAD, old.replace("是,是", words)) == ["updated"]
    (again,) = take(records, HEAD, old)
    (patient,) = everyone(records)
    assert (patient.consent.photos, patient.consent.training) == stands
    assert again.outcome == "known" and "a refusal stands" in str(again.notes[0])


def test_a_change_to_no_counts_in_an_older_row_too(records):
    rows = row("2025-03-05", "是,是"), row("2026-03-05", "是,是", 61)
    take(records, HEAD, *rows)
    changed = rows[0].replace("是,是", "是,否"), rows[1]
    take(records, HEAD, *changed)
    assert consent(records) == PHOTOS_ONLY
    records.patients.record_consent(everyone(records)[0].id, Consent(True, True))
    take(records, HEAD, *changed)
    assert consent(records) == YES


def test_no_table_lifts_a_refusal_made_at_the_station(records, clock):
    patient = register(records, "张伟", "1")
    records.patients.record_consent(patient.id, Consent(False))
    clock.ahead = timedelta(days=9)
    later = date.today() + timedelta(days=5)
    assert outcomes(records, HEAD, row(later, "是,是", photo="0.jpg")) == ["bad_row"]
    take(records, HEAD, row(later, "是,是"))
    assert consent(records) == NO


def test_a_list_of_withdrawals_makes_no_visits_and_is_kept_if_the_import_stops(records, tmp_path):
    register(records, "张伟", "1", training=True)
    archive = read_archive(table(tmp_path, "id,consent", "2,是", "1,否"))
    next(Imports(records.session, NoNetworks()).rows(archive))
    assert consent(records) == NO
    take(records, "id,consent", "1,否")
    assert not records.visits.history(records.patients.by_number("1").id)


def test_a_refusal_reaches_namesakes_whom_no_number_tells_apart(records, tmp_path):
    withdrew = register(records, "李娜")
    records.patients.record_consent(withdrew.id, Consent(True, False))
    older, later = row("2025-03-05", "是,是", who=",张伟"), row("2026-03-05", "否,否", 61, ",张伟")
    take(
        records, HEAD, older, later, row("2025-03-05", "是,是", who="7,李娜"), row("", "是,是", who="8,王强")
    )
    assert [it.identity.name for it in everyone(records) if it.consent.training] == ["王强"]
    assert str(export(records.session, tmp_path / "out.csv").summary).startswith("Exported 1 ")


@pytest.mark.parametrize("keep_refusing", [False, True])
def test_a_merge_keeps_an_earlier_refusal(records, clock, keep_refusing):
    refusing = register(records, "张伟", "1")
    clock.ahead = timedelta(days=2)
    agreeing = register(records, "张玮", "2", training=True)
    records.refiling.merge(*[refusing.id, agreeing.id][:: 1 if keep_refusing else -1])
    take(records, "id,date,consent,training_consent", f"2,{clock().date()},是,是")
    assert consent(records, "1") == consent(records, "2") == PHOTOS_ONLY


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_imports_and_restores_leaves_a_withdrawal_a_freeze_and_an_erasure(tmp_path, seed):
    chance = random.Random(seed)
    who = chance.choice(["1,张伟", "1,", ",张伟"])
    others = [row("2025-01-01", "是,是", who=each) for each in ("2,李娜", "3,王强", "4,赵敏")]
    tables = [[row(f"{year}-03-05", "是,是", year - 1960, who), *others] for year in (2023, 2024, 2025)]
    records, _ = found(tmp_path / "data")
    backups = []

    def wander(steps):
        nonlocal records
        for step in chance.choices(("import", "backup", "restore"), k=steps):
            if step == "import":
                take(
                    records, HEAD, *chance.sample(chance.choice(tables), 4), name=f"{chance.randrange(2)}.csv"
                )
            elif step == "backup" or not backups:
                backups.append(tmp_path / f"{len(backups)}.wzb")
                back_up(records.session, backups[-1])
            else:
                records.close()
                restore(chance.choice(backups), records.folder, DOCTOR, PASSWORD)
                records = open_records(records.folder, DOCTOR, PASSWORD)
            yield

    def withdrawing():
        return [it for it in everyone(records) if it.identity.record_number not in ("2", "3", "4")]

    try:
        backups.append(tmp_path / "empty.wzb")
        back_up(records.session, backups[-1])
        list(wander(5))
        take(records, HEAD, *tables[0])
        if seed % 2:
            for patient in withdrawing():
                records.patients.record_consent(patient.id, Consent(True, False))
        else:
            take(records, HEAD, row("2026-03-05", "是,否", 70, who), name="withdrawn.csv")
        records.refiling.freeze(records.patients.by_number("2").id)
        records.refiling.erase(records.patients.by_number("3").id)
        for _ in wander(8):
            assert withdrawing() and not any(patient.consent.training for patient in withdrawing())
            assert records.patients.by_number("2").frozen and not records.patients.by_number("3")
        take(records, HEAD, *tables[0])
        assert consent(records, "4") == YES
    finally:
        records.close()


def test_a_refusal_under_a_number_that_the_spreadsheet_rounded_goes_by_the_name(records):
    register(records, "张伟", "110105197001011234", training=True)
    assert outcomes(records, "id,name,consent", "1.10105E+17,张伟,否") == ["bad_row"]
    assert [patient.consent.photos for patient in everyone(records)] == [False]


@pytest.mark.parametrize("numbers", [("007", "7"), ("7", "007")])
@pytest.mark.parametrize("words", [("yes", "no"), ("no", "yes")])
@pytest.mark.parametrize("name", ["张伟", "李娜"])
def test_a_refusal_holds_when_a_spreadsheet_drops_the_numbers_zeros(records, numbers, words, name):
    head = "id,name,consent,training_consent"
    take(records, head, f"{numbers[0]},张伟,yes,{words[0]}")
    take(records, head, f"{numbers[1]},{name},yes,{words[1]}", name="saved again.csv")
    assert sum(patient.consent.training for patient in everyone(records)) == (name != "张伟")
