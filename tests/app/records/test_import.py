import random
from dataclasses import replace
from datetime import date, timedelta
from itertools import permutations

import pytest

from app.records.entities import Diagnosis
from app.records.maintenance.verify import verify
from app.records.storage.location import LEDGER
from app.transfer.export import export
from app.transfer.importing.archive import read_archive
from app.transfer.importing.imports import Imports
from tests.app.records.archive import NoNetworks, all_visits, everyone, outcomes, table, take
from tests.app.records.clinic import readable, register

pytestmark = pytest.mark.slow

HEAD = "id,name,date,sex,age,weight,fatty_liver,tongue"
ZHANG = "1,张伟,2026-03-05,男,56,80,是,"


@pytest.mark.parametrize("second_name", ["table.csv", "other.csv"])
@pytest.mark.parametrize("day", ["", "2026-03-05"])
@pytest.mark.parametrize("names", [("", ""), ("张伟", "张伟"), ("张伟", "李娜"), ("张伟", ""), ("", "李娜")])
@pytest.mark.parametrize("other", ["女,31", "男,31", "女,56"])
def test_another_patient_with_the_same_number_is_refused(records, second_name, day, names, other):
    take(records, HEAD, f"1,{names[0]},{day},男,56,80,是,")
    before = all_visits(records)
    (row,) = take(records, HEAD, f"1,{names[1]},{day},{other},52,否,", name=second_name)
    assert row.outcome == "bad_row" and "Record number 1 belongs" in str(row.problem)
    assert all_visits(records) == before


@pytest.mark.parametrize(
    ("head", "first", "second", "name"),
    [
        ("id,sex,age,weight", "1,男,56,80", "1,男,57,80", "table.csv"),
        ("id,sex,age,weight", "1,男,56,80", "1,男,56,61", "other.csv"),
        ("id,height,weight", "1,180,80", "1,158,52", "table.csv"),
        ("id,cad", "1,是", "1,否", "other.csv"),
        ("name,age,weight", "张伟,56,80", "张伟,57,61", "table.csv"),
        ("id,name,age,height,weight", "1,张伟,56,180,80", "1,张伟,55,165,61", "other.csv"),
    ],
)
def test_a_row_that_may_be_someone_elses_overwrites_nothing(records, head, first, second, name):
    take(records, head, first)
    before = all_visits(records)
    (row,) = take(records, head, second, name=name)
    assert "may be someone else's" in str(row.problem) and all_visits(records) == before


def test_what_an_earlier_row_left_empty_is_learned_and_guards_the_number(records):
    take(records, "id,date", "1,2025-01-01")
    take(records, HEAD, ZHANG)
    assert outcomes(records, HEAD, "1,李娜,2026-04-01,,,52,,") == ["bad_row"]
    assert records.patients.search("zw")[0].identity.sex == "male"


@pytest.mark.parametrize("number", ["", "1"])
def test_rows_in_any_order_keep_their_own_visits(records, number):
    rows = [f"{number},张伟,,男,56,{weight},{liver}," for weight, liver in ((80, "是"), (70, "否"), (60, ""))]
    take(records, HEAD, *rows)
    before = all_visits(records)
    assert len(before) == 3
    for order in permutations(rows):
        assert outcomes(records, HEAD, *order) == ["known"] * 3
    assert all_visits(records) == before
    assert outcomes(records, HEAD, rows[2].replace("60", "61"), *rows[:2]) == ["updated", "known", "known"]
    assert outcomes(records, HEAD, f"{number},张伟,,男,56,90,,", *rows[:2], rows[2].replace("60", "62")) == [
        "bad_row",
        "known",
        "known",
        "bad_row",
    ]
    assert [visit.intake.weight_kg for visit in all_visits(records)] == [80, 70, 61]


def test_a_namesake_without_a_number_is_another_patient(records):
    take(records, HEAD, ",张伟,,男,56,80,是,")
    assert outcomes(records, HEAD, ",张伟,,女,31,52,否,") == ["imported"]
    assert [visit.intake.weight_kg for visit in all_visits(records)] == [80, 52]


@pytest.mark.parametrize("who", ["1,张伟", "1,", ",张伟"])
@pytest.mark.parametrize("photo", ["", "0.jpg"])
def test_a_corrected_diagnosis_date_or_answer_corrects_the_one_visit(records, who, photo):
    take(records, HEAD, f"{who},2016-03-05,男,56,80,是,{photo}")
    for corrected in ("2016-03-05,男,56,80,否", "2026-03-05,男,56,80,否", "2026-03-05,男,56,78,否"):
        assert outcomes(records, HEAD, f"{who},{corrected},{photo}") == ["updated"]
        assert outcomes(records, HEAD, f"{who},{corrected},{photo}") == ["known"]
    (visit,) = all_visits(records)
    day = date(2026, 3, 5)
    assert (visit.opened_at.date(), visit.patient.identity.age_on(day)) == (day, 56)
    assert visit.diagnoses == {"fatty_liver": Diagnosis("no", "archive", day)}
    assert visit.intake.weight_kg == visit.screening.intake.weight_kg == 78


def test_a_date_that_may_be_corrected_or_another_visit_is_refused_until_both_are_shown(records):
    again = ZHANG.replace("03-05", "04-05")
    take(records, HEAD, ZHANG)
    (row,) = take(records, HEAD, again, name="april.csv")
    assert "visit of 2026-03-05 but for its date" in str(row.problem)
    assert outcomes(records, HEAD, again, ZHANG) == ["imported", "known"]
    assert outcomes(records, HEAD, "1,张伟,2026-05-05,男,56,79,是,", name="may.csv") == ["imported"]


def test_a_row_with_an_error_keeps_its_visit_from_its_neighbour(records):
    take(records, HEAD, ZHANG)
    assert outcomes(records, HEAD, ZHANG.replace("03-05", "04-05"), ZHANG.replace("80", "800")) == [
        "imported",
        "bad_row",
    ]


def test_a_date_or_photo_added_later_joins_its_visit(records, clock):
    take(records, HEAD, "1,张伟,,男,56,80,是,")
    clock.ahead = timedelta(days=1200)
    assert outcomes(records, HEAD, "1,张伟,,男,56,80,是,") == ["known"]
    assert outcomes(records, HEAD, ZHANG) == outcomes(records, HEAD, f"{ZHANG}0.jpg") == ["updated"]
    (visit,) = all_visits(records)
    assert (visit.opened_at.date(), list(visit.photos)) == (date(2026, 3, 5), ["tongue"])


def test_a_table_of_diagnoses_alone_leaves_the_answers(records):
    take(records, HEAD, f"{ZHANG}0.jpg")
    assert outcomes(records, "id,date,cad", "1,2026-03-05,否", name="later.csv") == ["updated"]
    assert outcomes(records, HEAD, f"{ZHANG}0.jpg") == ["known"]
    (visit,) = all_visits(records)
    assert (visit.intake.weight_kg, set(visit.diagnoses)) == (80, {"fatty_liver", "cad"})


def test_two_rows_of_one_visit_cannot_give_opposite_diagnoses(records):
    for first in ("imported", "known"):
        assert outcomes(records, HEAD, ZHANG, ZHANG.replace("是", "否")) == [first, "bad_row"]
    assert all_visits(records)[0].diagnoses["fatty_liver"].value == "yes"


def test_the_stations_word_stands_and_a_row_that_changes_against_it_is_named(records):
    take(records, HEAD, ZHANG)
    (visit,) = all_visits(records)
    records.visits.save_intake(visit, replace(visit.intake, weight_kg=75))
    records.cohort.set_diagnoses(visit.id, {"fatty_liver": Diagnosis("no", "CT", date(2026, 3, 6))})
    records.refiling.correct(
        visit.patient.id, replace(visit.patient.identity, name="张玮", record_number="9")
    )
    before = all_visits(records)
    assert outcomes(records, HEAD, ZHANG) == ["known"]
    assert "edited at the station" in str(take(records, HEAD, ZHANG.replace("80", "82"))[0].problem)
    assert "contradicts" in str(take(records, f"{HEAD},diagnosis_source", f"{ZHANG},B超")[0].problem)
    assert all_visits(records) == before


def test_a_new_number_on_an_old_row_makes_no_second_patient(records):
    take(records, HEAD, ZHANG)
    assert "already stored for 张伟" in str(take(records, HEAD, f"0{ZHANG}")[0].problem)


def test_imported_visits_come_back_from_their_export_as_known(records, tmp_path):
    rows = f"{ZHANG}0.jpg", ",李娜,,女,31,52,否,", "7,,,男,40,,,", ",,,,,,,1.jpg"
    take(records, HEAD, *rows)
    export(records.session, tmp_path / "all.csv", identified=True)
    assert outcomes(records, (tmp_path / "all.csv").read_text("utf-8-sig"), name="all.csv") == ["known"] * 4
    assert outcomes(records, HEAD, *rows) == ["known"] * 4


CORRECTIONS = ("2", "张玮", "2026-04-06", "女", "65", "79", "否", "1.jpg")


@pytest.mark.parametrize("who", ["1,张伟", "1,", ",张伟"])
@pytest.mark.parametrize("photo", ["", "0.jpg"])
def test_the_erased_stay_erased_whichever_cell_is_corrected(records, who, photo):
    cells = f"{who},2026-03-05,男,56,80,是,{photo}".split(",")
    take(records, HEAD, ",".join(cells))
    records.refiling.erase(everyone(records)[0].id)
    assert outcomes(records, HEAD, ",".join(cells)) == ["known"]
    for place, corrected in enumerate(CORRECTIONS):
        (row,) = take(
            records, f"{HEAD},consent", ",".join([*cells[:place], corrected, *cells[place + 1 :], "否"])
        )
        assert "erased" in str(row.problem or row.notes[0]) and not everyone(records), corrected
    take(records, f"{HEAD},consent", ",".join([*cells[:5], "8000", *cells[6:], "否"]))
    assert not everyone(records) and not readable([records.folder], "张伟")
    assert set((records.folder / LEDGER).read_text()) <= set("0123456789abcdef\n")


def test_an_erasure_keeps_out_neither_a_namesake_nor_a_patient_who_returns(records):
    take(records, HEAD, ZHANG)
    records.refiling.erase(everyone(records)[0].id)
    assert outcomes(records, HEAD, "2,张伟,2026-06-01,男,30,66,,") == ["imported"]
    assert outcomes(records, HEAD, "1,李娜,2026-06-01,女,31,52,,") == ["bad_row"]
    register(records, "张伟", "1", "male", 57)
    later = f"1,张伟,{date.today()},男,57,77,,"
    assert outcomes(records, HEAD, ZHANG, ZHANG.replace("03-05", "03-06"), later) == [
        "known",
        "known",
        "imported",
    ]


def test_an_emergency_and_a_doubtful_weight_are_told_even_of_a_bad_row(records):
    head = "id,name,height,weight,waist,血压"
    heavy, urgent = take(records, head, "1,甲,170,156,92,120/80", "2,乙,1.7,,,200/120")
    assert (heavy.outcome, heavy.emergency) == ("imported", None) and "斤" in str(heavy.notes[0])
    assert urgent.outcome == "bad_row" and str(urgent.emergency).startswith(
        "Row 3: 乙 (2): See a physician now"
    )


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(b"rot")])
def test_importing_the_original_again_mends_a_lost_photo(records, spoil):
    take(records, HEAD, f"{ZHANG}0.jpg")
    spoil(next(records.folder.glob("files/*/*")))
    assert not verify(records.session).ok
    assert outcomes(records, HEAD, f"{ZHANG}0.jpg") == ["updated"]
    assert verify(records.session).ok and len(list(records.folder.glob("files/*/*"))) == 1
    assert outcomes(records, HEAD, f"{ZHANG}0.jpg") == ["known"]


def test_a_patient_erased_during_an_import_is_not_brought_back_by_a_later_row(records, tmp_path):
    archive = read_archive(table(tmp_path, HEAD, ZHANG, "1,张伟,2026-04-05,男,56,78,,"))
    rows = Imports(records.session, NoNetworks()).rows(archive)
    next(rows)
    records.refiling.erase(everyone(records)[0].id)
    assert next(rows).outcome == "known" and not everyone(records)


def test_a_row_adds_a_diagnosis_to_a_visit_made_here_and_replaces_none(records):
    visit = records.visits.open(register(records, "张伟", "1").id)
    head, row = "id,name,date,cad", f"1,张伟,{date.today()}"
    assert outcomes(records, head, f"{row},是") == ["updated"]
    assert outcomes(records, head, f"{row},否") == ["bad_row"]
    assert [(it.id, it.diagnoses["cad"].value) for it in all_visits(records)] == [(visit.id, "yes")]


@pytest.mark.parametrize("seed", range(4))
def test_no_mixture_of_tables_puts_one_patients_row_on_another(records, seed):
    """Each patient's weights lie in a range of their own. Any table, imported twice, adds nothing more."""
    chance = random.Random(seed)
    people = {5: ("张伟", "男", 56), 6: ("李娜", "女", 31), 7: ("张伟", "男", 24)}

    def row():
        tens, (name, sex, age) = chance.choice(list(people.items()))
        who = chance.choice([f"1,{name}", "1,", f"2,{name}", f",{name}"])
        day, photo = (
            chance.choice(["", "2026-03-05", "2026-03-06"]),
            chance.choice(["", "", f"{tens - 5}.jpg"]),
        )
        return (
            f"{who},{day},{sex},{age},{tens}{chance.randrange(3)},{chance.choice(['是', '否', ''])},{photo}"
        )

    owners = {}
    for _ in range(12):
        rows, name = [row() for _ in range(chance.randint(1, 4))], f"{chance.randrange(2)}.csv"
        take(records, HEAD, *rows, name=name)
        assert "imported" not in outcomes(records, HEAD, *rows, name=name), rows
        for visit in all_visits(records):
            tens = visit.intake.weight_kg // 10
            assert owners.setdefault(visit.patient.id, tens) == tens


@pytest.mark.parametrize("name", ["table.csv", "corrected.csv"])
@pytest.mark.parametrize("row", ["1,56,170,80,135,85", "1,56,170,81,120,80", "1,57,170,80,120,80"])
def test_a_nameless_row_is_corrected_where_its_other_measures_agree(records, name, row):
    head = "id,age,height,weight,systolic,diastolic"
    take(records, head, "1,56,170,80,120,80")
    assert outcomes(records, head, row, name=name) == ["updated"] and len(all_visits(records)) == 1
