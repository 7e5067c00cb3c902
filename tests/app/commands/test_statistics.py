"""`measure`, `compare`, and the predictions and covariates of `train`."""

import csv
import json

import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics import roc_auc_score

from app.report.validation import read_validation
from app.tables.writer import write_table
from models.risk.pack import load_pack
from resources import FOLDER
from tests.app.ui.driver import pdf_text

pytestmark = pytest.mark.slow

TONGUE, FACE = (str(FOLDER / "practice" / f"{view}.jpg") for view in ("tongue", "face"))
BODY = {"age": 30, "sex": "男", "height": 172, "weight": 80, "waist": 95}


def table(folder, rows):
    write_table(folder / "cohort.csv", list(rows[0]), rows)
    return folder / "cohort.csv"


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def cohort(tmp_path):
    random, rows = np.random.default_rng(0), []
    for number in range(90):
        grade = number % 3
        rows.append(
            {
                "id": f"A{number}",
                "date": f"2026-{1 + number // 10:02}-{1 + number % 10:02}",
                "site": "东院" if number % 2 else "西院",
                "age": 40 + number % 31,
                "waist": round(random.normal(80 + 4 * grade, 5)),
                "脂肪肝": "是" if grade else "否",
                "分级": ("无", "轻度", "重度")[grade],
                "ALT(U/L)": "<5" if number == 3 else round(random.lognormal(3 + grade / 2, 0.6)),
            }
        )
    return table(tmp_path, rows)


def test_measure_gives_what_screen_does_and_explains_every_column(tmp_path, wangzhen):
    first = {"id": "1", **BODY, "tongue": TONGUE, "face": FACE, "ALT": "35 U/L", "withdrawn": ""}
    rows = [first, first | {"id": "2", "tongue": "lost.jpg", "face": ""}, first | {"id": "3", "age": "old"}]
    path, out = table(tmp_path, [*rows, first | {"id": "4", "withdrawn": "yes"}]), tmp_path / "flat.csv"
    assert wangzhen("measure", path, "--out", out, "--covariate", "ALT")[0] == 0
    whole, lost, bad = rows_of(out)
    screened = json.loads(wangzhen("screen", "--tongue", TONGUE, "--face", FACE, "--json")[1])
    for view in ("tongue", "face"):
        measured, found = screened[view]["measurements"], screened[view]["findings"]
        assert {key: float(whole[key.replace(".", "_")]) for key in measured} == pytest.approx(measured)
        assert {name: whole[name] or None for name in found} == {
            name: it["value"] for name, it in found.items()
        }
    assert (whole["ALT"], whole["sex"], whole["fatty_liver_model"]) == ("35", "male", "fatty-liver-waist-1")
    assert (lost["age"], lost["tongue_lab_l"]) == ("30", "") and "lost.jpg" in lost["error"]
    assert (bad["row"], bad["ALT"]) == ("4", "") and "old" in bad["error"]
    dictionary = {it["variable"]: it for it in rows_of(tmp_path / "flat_dictionary.csv")}
    assert list(dictionary) == list(whole) and all(it["meaning"] for it in dictionary.values())
    assert [dictionary["ALT"][it] for it in ("unit", "filled", "missing")] == ["U/L", "2", "1"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
@pytest.mark.parametrize("command", [("measure",), ("compare", "--by", "脂肪肝")])
def test_each_replaces_its_own_file_and_no_other(tmp_path, cohort, wangzhen, command, name):
    for language in ("zh", "en"):
        assert wangzhen(*command, cohort, "--out", tmp_path / name, "--lang", language)[0] == 0
    write_table(tmp_path / name, ["id", "notes"], [{"id": 1}], lambda _: True)
    before = (tmp_path / name).read_bytes()
    assert wangzhen(*command, cohort, "--out", tmp_path / name)[0] == 2
    assert (tmp_path / name).read_bytes() == before


def test_compare_takes_any_column_of_groups_in_either_language(tmp_path, cohort, wangzhen):
    lines = wangzhen("compare", cohort, "--by", "分级", "--covariate", "ALT")[1].splitlines()
    assert lines[0].split("\t")[2:5] == ["无 (n = 30)", "轻度 (n = 30)", "重度 (n = 30)"]
    assert next(it for it in lines if it.startswith("ALT (U/L)")).count("<0.001") == 2
    assert "东院 (n = 45)" in wangzhen("compare", cohort, "--by", "site")[1]
    wangzhen("compare", cohort, "--by", "脂肪肝", "--out", tmp_path / "表1.xlsx", "--lang", "zh")
    with CalamineWorkbook.from_path(tmp_path / "表1.xlsx") as book:
        sheet = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert sheet[2][:4] == ["变量", "全部患者（n = 90）", "脂肪肝：否（n = 30）", "脂肪肝：是（n = 60）"]
    for by, cause in (("age", "31 different values"), ("sex", "no column sex")):
        code, _, told = wangzhen("compare", cohort, "--by", by)
        assert code == 2 and cause in told and told.count("\n") == 1


def test_a_study_s_own_headings_for_site_and_date_give_the_same_tables(tmp_path, cohort, wangzhen):
    def results(site):
        assert wangzhen("measure", cohort, "--out", tmp_path / "flat.csv")[0] == 0
        code, compared, _ = wangzhen("compare", cohort, "--by", site)
        return code, rows_of(tmp_path / "flat.csv"), compared.splitlines()[:3]

    clean = results("site")
    cohort.write_bytes(cohort.read_bytes().replace(b"date,site", "拍摄日期,院区".encode(), 1))
    assert results("site") == results("院区") == clean
    assert (clean[0], clean[1][0]["site"], clean[1][0]["date"]) == (0, "西院", "2026-01-01")


def test_a_column_of_the_site_gives_its_own_groups_when_it_is_named(tmp_path, wangzhen):
    rows = [
        {"医院": "甲乙"[number // 12], "院区(1=东院 2=西院)": 1 + number % 2, "age": 40 + number}
        for number in range(24)
    ]
    path = table(tmp_path, rows)
    groups = {by: wangzhen("compare", path, "--by", by)[1].split("\t")[2:4] for by in ("医院", "院区")}
    assert groups == {"医院": ["乙 (n = 12)", "甲 (n = 12)"], "院区": ["东院 (n = 12)", "西院 (n = 12)"]}


def test_batch_names_the_model_that_scored_each_row(tmp_path, wangzhen):
    rows = [BODY | {"age": 50, "hip": 100}, BODY | {"hip": 100}, {"age": 50}]
    wangzhen("batch", table(tmp_path, rows), "--out", tmp_path / "out.csv")
    models = [row["fatty_liver_model"] for row in rows_of(tmp_path / "out.csv")]
    assert models == ["fatty-liver-fuqing-1", "fatty-liver-waist-1", ""]


def test_the_predictions_give_the_report_s_figures_and_no_pack_needs_a_covariate(tmp_path, cohort, wangzhen):
    pytest.importorskip("timm")
    pack, file = tmp_path / "pack", tmp_path / "predictions.csv"
    train = ("train", cohort, "--outcome", "脂肪肝", "--out", pack, "--covariate", "ALT", "--predictions")
    for refused in (pack / "inside.csv", cohort, tmp_path / "predictions.txt"):
        assert wangzhen(*train, refused)[0] == 2 and not pack.exists()
    assert wangzhen(*train, file)[0] == 0
    rows, report = rows_of(file), read_validation(pack)

    def auc(column):
        areas, weights = [], []
        for stratum in {row["stratum"] for row in rows}:
            own = [row for row in rows if row["stratum"] == stratum]
            ill = np.array([row["outcome"] == "yes" for row in own])
            areas.append(roc_auc_score(ill, [float(row[column]) for row in own]))
            weights.append(ill.sum() * (~ill).sum() / len(ill))
        return np.average(areas, weights=weights)

    assert (auc("model"), auc("baseline")) == pytest.approx((report.auc.value, report.baseline_auc.value))
    assert auc("method_alone") == pytest.approx(report.variants[2].auc.value)
    assert "These figures pool the sites" in pdf_text((pack / "validation.pdf").read_bytes())
    assert len({row["patient"] for row in rows}) == report.patients
    fourth = next(row for row in rows if row["id"] == "A3")
    about = [fourth[it] for it in ("row", "site", "date", "outcome", "covariate_ALT", "model_latest")]
    assert about == ["5", "东院", "2026-01-04", "no", "2.5", ""] and rows[-1]["model_latest"]
    assert {row["fold"] for row in rows} == set("12345")
    assert any("ALT" in str(check.name) and check.gain for check in report.checks)
    assert {wanted.name for wanted in load_pack(pack).manifest.inputs} == {"age", "waist"}
