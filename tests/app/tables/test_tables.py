import csv
import io
import zipfile
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.tables.days import parse_day
from app.tables.reader import read_table
from app.tables.writer import write_table
from models.intake import Intake
from resources.language import UserError
from tests.app.tables.files import as_csv, as_html, as_xls, as_xlsx, as_xml

CLEAN = [
    ("00123", "张伟", Intake(45, "male", 172.5, 70, diabetes=True), date(2026, 3, 5), "照片/a 1.jpg"),
    ("00124", "李䶮", Intake(61, "female", 158, 52.5, diabetes=False), date(2026, 11, 21), "照片/b.jpg"),
]
ENGLISH = [
    ["id", "name", "sex", "age", "height", "weight", "diabetes", "date", "tongue"],
    ["00123", "张伟", "male", 45, 172.5, 70, "yes", "2026-03-05", "照片/a 1.jpg"],
    ["00124", "李䶮", "female", 61, 158, 52.5, "no", "2026-11-21", "照片/b.jpg"],
]
HEADINGS = [
    "病历号",
    "姓 名",
    "性别",
    "年龄（岁）",
    "身高/cm",
    "体重（斤）",
    "是否糖尿病",
    "就诊日期",
    "舌象照片",
]
CHINESE = [
    ["仁和诊所, 2026年; 门诊记录"],
    [],
    HEADINGS,
    ["００１２３", "张伟", "男", "４５", "１７２．５", 140, "是", "2026年3月5日", "照片\\a 1.jpg"],
    ["", "", ""],
    HEADINGS,
    ['="00124"', "李䶮", "女", "61岁", 158, "52.5 kg", "否", "2026/11/21 9:30", "D:\\门诊\\照片\\B.JPG"],
    ["合计", 2],
    ["注：体重为晨起空腹"],
]
CODED = [
    [
        "ID",
        "Name",
        "性别(1=男,2=女)",
        "Age",
        "Height",
        "weight_kg",
        "糖尿病（1否 2是）",
        "Visit date",
        "Tongue",
    ],
    ["", "", "", "岁", "(m)"],
    ["00123", "张伟", 1, 45, 1.725, 70, 2, 20260305, "照片/a 1.jpg"],
    ["00124", "李䶮", 2, 61, 1.58, "52,5", 1, 46347, "照片/b.jpg"],
]


FORMATS = {
    "utf-8": as_csv,
    "bom": lambda rows: as_csv(rows, "utf-8-sig"),
    "gbk": lambda rows: as_csv(rows, "gb18030"),
    "semicolons": lambda rows: as_csv(rows, "gb18030", ";"),
    "unicode text": lambda rows: as_csv(rows, "utf-16", "\t"),
    "xlsx": as_xlsx,
    "xls": as_xls,
    "html": as_html,
    "html in gbk": lambda rows: as_html(rows, "gb18030"),
    "xml 2003": as_xml,
}


@pytest.mark.parametrize("rows", [ENGLISH, CHINESE, CODED], ids=["english", "chinese", "coded"])
@pytest.mark.parametrize("kind", FORMATS)
def test_every_form_gives_the_clean_files_result(read, tmp_path, rows, kind):
    (tmp_path / "照片").mkdir()
    for *_, name in CLEAN:
        (tmp_path / name).touch()
    got = [
        (
            row["id"],
            row["name"],
            row.intake(),
            row.day("date"),
            row.photo("tongue").relative_to(tmp_path).as_posix(),
        )
        for row in read(FORMATS[kind](rows)).rows
    ]
    assert got == CLEAN


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.text("王李张刘陈杨黄赵周吴伟芳娜敏静丽强磊军洋", min_size=2, max_size=3), min_size=1, max_size=4
    ),
    st.sampled_from(["gbk", "utf-8"]),
    st.sampled_from(["name", "姓名"]),
)
def test_even_a_tiny_file_is_decoded_right(read, names, encoding, heading):
    rows = read(as_csv([[heading, "tongue"], *([name, "a9f03c_1.jpg"] for name in names)], encoding)).rows
    assert [row["name"] for row in rows] == names


def test_gbk_whose_only_chinese_is_also_valid_utf_8(read):
    assert read("id,sex\r\n1,女\r\n2,女\r\n".encode("gbk")).rows[0].intake().sex == "female"


def test_accents_are_not_taken_for_chinese(read):
    assert read("id,name\n1,Reë Tösâ-Neçtémô\n").rows[0]["name"] == "Reë Tösâ-Neçtémô"


def test_zeros_that_only_a_format_shows_and_merged_cells(read):
    def adjust(sheet):
        sheet["A2"].number_format = "000000"
        sheet.merge_cells("A2:A3")

    rows = read(as_xlsx([["病历号", "血压"], [123, "130/85"], [None, "120/80"], [9, None]], adjust)).rows
    assert [(row["id"], row.intake().diastolic_mmhg) for row in rows] == [
        ("000123", 85),
        ("000123", 80),
        ("9", None),
    ]


def test_a_moved_windows_path_never_lands_on_another_patients_photo(read, tmp_path):
    (tmp_path / "t.jpg").touch()
    rows = read("id,tongue\n1,D:\\x\\001\\t.jpg\n2,D:\\x\\002\\t.jpg\n").rows
    assert not any(row.photo("tongue").exists() for row in rows)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("\n\nid,height\n1,1.72", "Row 4: Height 1.72 looks like metres"),
        ("id,腰围(尺)\n1,2.4", "Row 2: Waist 2.4 尺 looks like 尺"),
        ("id,weight (lb)\n1,150", "Row 2: Weight must be"),
        ("id,age\n1,45,extra", "Row 2: It has more cells"),
        ("id,age\n1.10105E+17,45", "Row 2: The spreadsheet rounded"),
        ("id,血压\n1,130", "Row 2: Blood pressure must be"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(read, table, words):
    (row,) = read(table).rows
    with pytest.raises(UserError) as refused:
        row.intake()
    assert str(row.numbered(refused.value.message)).startswith(words)


def with_second_sheet(sheet):
    sheet.parent.copy_worksheet(sheet)


def with_stray_cell(sheet):
    sheet["XFD900000"] = "x"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (lambda: b"", "no row of headings"),
        (lambda: "a,b\n1,2", "no row of headings"),
        (lambda: "id,age\n", "no rows"),
        (lambda: "age,年龄\n1,2", "more than once"),
        (lambda: 'id,name\n1,"open\n2,x\n', "row 2: a quotation mark"),
        (lambda: b"\xff\xd8\xff\xe0\x00\x10JFIF\x00", "not an XLSX"),
        (lambda: as_xlsx(ENGLISH)[:900], "not an XLSX"),
        (lambda: as_xls(ENGLISH)[:900], "not an XLSX"),
        (lambda: as_xlsx(ENGLISH, with_second_sheet), "several sheets"),
        (lambda: as_xlsx(ENGLISH, with_stray_cell), "XFD900000"),
    ],
)
def test_a_bad_file_gets_one_sentence(read, data, words):
    with pytest.raises(UserError, match=words):
        read(data())


def test_an_outcome_column_is_found_by_either_name(read):
    table = read("id,脂肪肝,Yellow Coat\n1,是,0", wanted=["yellow_coat"])
    assert (table.column("脂肪肝"), table.column("yellow coat"), table.column("cad")) == (
        "fatty_liver",
        "yellow_coat",
        None,
    )
    assert (table.rows[0].yes_no("fatty_liver"), table.rows[0].yes_no("yellow_coat")) == (True, False)


def test_a_date_is_never_guessed():
    assert parse_day("21/11/2026") == parse_day("11/21/2026") == date(2026, 11, 21)
    assert {parse_day(typed) for typed in ("5 Mar 2026", "March 5, 2026", "05-MAR-2026")} == {
        date(2026, 3, 5)
    }
    for typed in ("05/03/2026", "2026-02-30", "2026", "26.3.5"):
        with pytest.raises(UserError, match="not a clear date"):
            parse_day(typed)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_text_that_looks_like_a_formula_stays_text(tmp_path, suffix):
    names = ["=1+1", "+86", "-x", "@SUM(A1)", "'=1", '="7"', "007", 'a,"b"\nc', "欧阳𠮷"]
    path = tmp_path / f"out{suffix}"
    write_table(path, ["name", "age"], [{"name": name, "age": 45.0} for name in names])
    assert [(row["name"], row["age"]) for row in read_table(path).rows] == [(name, "45") for name in names]
    if suffix == ".xlsx":
        assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    else:
        cells = [line[0] for line in csv.reader(io.StringIO(path.read_text("utf-8-sig")))]
        assert not [cell for cell in cells if cell[0] in "=+-@"]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.from_regex(r"(P|No\.|id|n|y|M|F)?[0-9][0-9abfnyMF-]{0,12}", fullmatch=True), min_size=1, max_size=4
    ),
    st.sampled_from(
        [("tongue", ""), ("age", "-"), ("description", "1=有 0=无"), ("备注", "注：cm"), ("诊断", "高血压")]
    ),
)
def test_a_row_with_a_record_number_is_never_taken_for_a_heading_or_a_note(read, numbers, other):
    table = read(as_csv([[other[0], "id"], *([other[1], number] for number in numbers)], "utf-8-sig"))
    assert [row["id"] for row in table.rows] == numbers


def test_rows_that_are_passed_over_are_listed(read):
    table = read("姓名,年龄\n,岁\n张伟,45\n\n合计,45\n")
    assert str(table.lines()[-1]).endswith("not for patients: 2, 5.")
