import json
import shutil

import pytest

from app.tables.reader import read_table
from resources import FOLDER

TABLE = """病历号,姓名,性别,年龄,身高(cm),体重(斤),腰围,臀围,systolic,tongue
001,=1+1,男,58,170,156,92,100,,照片\\舌 1.jpg
002,李四,女,60,1.6,120,80,95,,
003,王五,女,60,160,120,80,95,185,照片/无.jpg
004,赵六,女,60,160,120,80,95,,
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "照片").mkdir()
    shutil.copy(FOLDER / "practice/tongue.jpg", tmp_path / "照片/舌 1.jpg")
    (tmp_path / "visits.csv").write_text(TABLE, "gbk")
    return tmp_path / "visits.csv"


def test_bad_rows_are_reported_in_place_and_good_ones_equal_screen(wangzhen, table):
    code, out, _ = wangzhen("batch", table, "--out", table.with_suffix(".jsonl"))
    first, metres, lost, last = map(json.loads, table.with_suffix(".jsonl").read_text("utf-8").splitlines())
    assert (code, out) == (0, "")
    assert "metres" in metres["error"]
    assert "no photo" in lost["error"]
    assert "See a physician now" in lost["emergency"]
    assert last["risks"]["fatty_liver"]["status"] == "scored"
    flags = ["--sex=male", "--age=58", "--height=170", "--weight=78", "--waist=92", "--hip=100", "--id=001"]
    alone = json.loads(wangzhen("screen", *flags, "--tongue", table.parent / "照片/舌 1.jpg", "--json")[1])
    assert {key: first[key] for key in alone} == alone


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_spreadsheets_keep_ids_and_names_as_text(wangzhen, table, name):
    assert wangzhen("batch", table, "--out", table.parent / name)[0] == 0
    rows = read_table(table.parent / name, ["fatty_liver_probability"]).rows
    assert [row["id"] for row in rows] == ["001", "002", "003", "004"]
    assert rows[0]["name"].endswith("=1+1")
    assert [bool(row["fatty_liver_probability"]) for row in rows] == [True, False, False, True]


def test_the_table_itself_is_never_the_output(wangzhen, table):
    assert wangzhen("batch", table, "--out", table)[0] == 2
    assert table.read_text("gbk") == TABLE
