"""ID card numbers, order numbers and departments in the tables that come in and go out."""

import csv
from datetime import date

import pytest
from xlsxwriter import Workbook

from app.records.entities import Consent, Identifier, Identity, Order
from app.records.storage.location import LEDGER
from app.tables.reader import read_table
from app.transfer.export import IDENTIFIED_COLUMNS, export
from app.transfer.importing.archive import read_archive
from app.transfer.importing.imports import Imports
from tests.app.records.archive import NoNetworks, all_visits, consent, everyone, outcomes, table, take
from tests.app.records.clinic import found, id_card, readable

pytestmark = pytest.mark.slow

CARD, OTHER = id_card(), id_card("19800101", "004")
HEAD = "病历号,姓名,身份证号,就诊日期,体重,申请单号,科室"
ROW = f"1,王芳,{CARD},2026-03-05,60,A1,中医科"


@pytest.mark.parametrize(
    "heading",
    ["身份证号", "身份证号码", "患者身份证", "公民身份号码", "身份证号(18位)", "ID card", "id_card"],
)
def test_the_card_gives_sex_birth_and_age(records, heading):
    assert outcomes(records, HEAD.replace("身份证号", heading), ROW.replace("X", "x")) == ["imported"]
    (visit,) = all_visits(records)
    assert visit.patient.identity == Identity("王芳", "1", "female", date(1949, 12, 31), id_card=CARD)
    assert (visit.intake.sex, visit.intake.age_years, visit.order) == ("female", 76, Order("A1", "中医科"))
    assert outcomes(records, HEAD, ROW) == ["known"]


@pytest.mark.parametrize(
    ("columns", "cells", "cause"),
    [
        ("身份证号", "1.10105E+17", "ID card number: the spreadsheet has rounded"),
        ("身份证号", "110105194912310000", "rounded"),
        ("身份证号", CARD[:-1] + "1", "mistyped"),
        ("身份证号", "E12345678", "18 digits"),
        ("身份证号,性别", f"{CARD},男", "sex does not agree"),
        ("身份证号,出生日期", f"{CARD},1949-12-30", "gives 1949-12-31"),
        ("身份证号,年龄", f"{CARD},40", "gives 1949-12-31"),
        ("身份证号", id_card("20260306"), "before the date of birth"),
        ("申请单号", "2.02603E+17", "Order number: the spreadsheet has rounded"),
    ],
)
def test_a_spoilt_or_contradicted_number_refuses_its_row(records, columns, cells, cause):
    (row,) = take(records, f"id,name,date,{columns}", f"1,王芳,2026-03-05,{cells}")
    assert row.outcome == "bad_row" and cause in str(row.problem) and not everyone(records)


def test_a_card_that_a_workbook_stores_as_a_number_is_refused_unless_it_has_15_digits(records, tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for place, cells in enumerate([("id", "身份证号"), ("1", int(OTHER)), ("2", 110105491231002)]):
            sheet.write_row(place, 0, cells)
    rounded, _ = Imports(records.session, NoNetworks()).rows(read_archive(tmp_path / "t.xlsx"))
    assert "rounded" in str(rounded.problem)
    assert [it.identity.id_card for it in everyone(records)] == [CARD]


def test_a_true_card_that_ends_in_zeros_needs_another_row_to_vouch_for_the_column(records):
    zeros = next(it for day in range(1, 29) if (it := id_card(f"198001{day:02}", "100")).endswith("000"))
    assert outcomes(records, "id,id_card", f"1,{zeros}") == ["bad_row"]
    assert outcomes(records, "id,id_card", f"1,{zeros}", f"2,{OTHER}") == ["imported", "imported"]


@pytest.mark.parametrize("cell", ["", "-", "无", "110105********002X"])
def test_a_missing_or_masked_card_is_none(records, cell):
    assert outcomes(records, "id,id_card,weight", f"1,{cell},60") == ["imported"]
    assert everyone(records)[0].identity.id_card == ""


def test_a_card_joins_rows_and_keeps_namesakes_apart(records):
    rows = [f",王芳,{CARD},2026-03-05", f",王芳,{OTHER},2026-03-05", f"7,王芳,{CARD},2026-04-05"]
    assert outcomes(records, "id,name,id_card,date", *rows) == ["imported"] * 3
    assert [len(records.visits.of(it.id)) for it in everyone(records)] == [2, 1]
    assert records.patients.by_number("7").identity.id_card == CARD
    assert outcomes(records, "id,name,id_card,date", *rows) == ["known"] * 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"1,王芳,{id_card(place='320102')},2026-04-05,60,,", "is not that of 王芳"),
        (f"2,李娜,{CARD},2026-04-05,60,,", "ID card number belongs to 王芳"),
        ("2,李娜,,2026-04-05,60,a1,", "belongs to the visit of 王芳"),
    ],
)
def test_a_number_that_is_someone_elses_refuses_the_whole_row(records, row, cause):
    _, second = take(records, HEAD, ROW, row)
    assert cause in str(second.problem) and len(all_visits(records)) == len(everyone(records)) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_refusal_follows_the_card_even_from_a_bad_row(records, order):
    rows = [f"1,王芳,{CARD},2026-03-05,60,是", f"2,王芳,{CARD},2026-04-05,heavy,否"][::order]
    take(records, "id,name,id_card,date,weight,consent", *rows)
    assert len(everyone(records)) == 1 and consent(records, CARD) == (False, False)


@pytest.mark.parametrize("number", ["1", ""])
def test_importing_again_adds_the_card_and_the_order_to_the_same_visit(records, number):
    take(records, "id,name,date,weight", f"{number},王芳,2026-03-05,60")
    assert outcomes(records, HEAD, number + ROW[1:]) == ["updated"]
    (visit,) = all_visits(records)
    assert (visit.patient.identity.id_card, visit.order) == (CARD, Order("A1", "中医科"))
    records.orders.save(visit, "B2", "治未病科")
    assert outcomes(records, HEAD, number + ROW[1:]) == ["known"]
    assert all_visits(records)[0].order == Order("B2", "治未病科")


def test_the_card_alone_keeps_an_erased_patient_out(records):
    records.refiling.erase(records.patients.register(Identity("王芳", id_card=CARD)).id)
    (row,) = take(records, "id,name,id_card,weight", f"99,王方,{CARD},60")
    assert "erased" in str(row.notes[0]) and not everyone(records)
    assert CARD.lower() not in (records.folder / LEDGER).read_text().lower()
    assert not readable([records.folder], CARD)


def test_other_commands_ignore_these_columns(tmp_path):
    read = read_table(table(tmp_path, "id,就诊科室,申请科室,身份证号", "1,内科,外科,x"))
    assert [column.name for column in read.readings] == ["id", None, None, None]


def test_only_an_identified_export_has_the_numbers_and_it_can_be_imported(records, tmp_path):
    identity = Identity("王芳", id_card=CARD, identifiers=(Identifier("市中医院", "P7654321"),))
    patient = records.patients.register(identity, Consent(True, True))
    records.orders.save(records.visits.open(patient.id), "ACC-77", "治未病科")
    export(records.session, tmp_path / "anonymous.csv")
    anonymous = (tmp_path / "anonymous.csv").read_text("utf-8-sig")
    assert len(anonymous.splitlines()) == 2
    assert not [it for it in (CARD, "P7654321", "市中医院", "ACC-77", "治未病科") if it in anonymous]

    export(records.session, tmp_path / "own.csv", patient_id=patient.id)
    (row,) = csv.DictReader((tmp_path / "own.csv").read_text("utf-8-sig").splitlines())
    added = IDENTIFIED_COLUMNS[
        IDENTIFIED_COLUMNS.index("report") + 1 : IDENTIFIED_COLUMNS.index("assigned_to") + 1
    ]
    assert [row[it] for it in added] == [CARD, "P7654321 (市中医院)", "ACC-77", "治未病科", "", ""]
    with found(tmp_path / "elsewhere")[0] as other:
        list(Imports(other.session, NoNetworks()).rows(read_archive(tmp_path / "own.csv")))
        (visit,) = all_visits(other)
    assert (visit.patient.identity.id_card, visit.order) == (CARD, Order("ACC-77", "治未病科"))
