import random
from collections import Counter

import pytest
from openpyxl.comments import Comment

from models.intake import Intake
from resources.language import Language, UserError
from tests.app.tables.files import as_csv, as_xlsx


@pytest.mark.parametrize(
    ("heading", "yes", "no"),
    [
        ("糖尿病(是1否0)", 1, 0),
        ("糖尿病(否0是1)", 1, 0),
        ("糖尿病(是0否1)", 0, 1),
        ("糖尿病（１＝否，２＝是）", 2, 1),
        ("糖尿病【有:2；无:1】", 2, 1),
        ("糖尿病\n1、否 2、是", 2, 1),
        ("糖尿病 ①否②是", "②", "①"),
        ("糖尿病(否-1 是-2)", 2, 1),
        ("糖尿病(是=1,否=-1)", 1, -1),
        ("糖尿病(1表示无，2表示有，9表示不详)", "2.0", "01"),
        ("是否有糖尿病史 是(10) 否(11)", 10, 11),
        ("糖尿病(A=否 B=是)", "b", "A"),
        ("糖尿病(必填)(Y=是/N=否)", "Y", "N"),
        ("Diabetes [no -> 1 | yes -> 2]", 2, 1),
        ("diabetes (1, No | 2, Yes)", 2, 1),
        ("糖尿病(1=否,2=是)", "是", "否"),
        ("糖尿病(是/否)", "是", 0),
        ("糖尿病(0/1)", 1, 0),
        ("糖尿病(0=患病 1=未患病)", 0, 1),
        ("糖尿病(非糖尿病1，糖尿病2)", 2, 1),
    ],
)
def test_a_legend_is_read_in_either_order(read, heading, yes, no):
    rows = read(as_csv([["id", heading], [1, yes], [2, no], [3, "-"]])).rows
    assert [row.intake().diabetes for row in rows] == [True, False, None]


def test_sex_and_consent_are_not_read_backwards(read):
    table = read("性别(男=1 女=2),同意用于训练(否0是1),中心(1=北京 2=上海)\n1,0,2\n2,1,1")
    assert [(row.intake().sex, row.yes_no("training_consent"), row["site"]) for row in table.rows] == [
        ("male", False, "上海"),
        ("female", True, "北京"),
    ]


@pytest.mark.parametrize(
    "heading",
    [
        "糖尿病(是/否=0/1)",
        "糖尿病(是/否 0/1)",
        "糖尿病(有无:0/1)",
        "糖尿病(1/2)",
        "糖尿病(1=是,1=否)",
        "糖尿病(否 1=是 2)",
        "糖尿病(1是0否2)",
        "糖尿病(1=是,否=0)",
        "糖尿病(1=否,其他=是)",
        "高血压(1=有,0=无)(家族史)",
        "高血压(1有0无家族史)",
        "性别(0/1)",
    ],
)
def test_a_legend_that_is_not_certain_never_gives_an_answer(read, heading):
    try:
        table = read(as_csv([["id", heading], [1, 1]]))
    except UserError as error:
        assert heading in str(error.message)
    else:
        assert table.rows[0].intake() == Intake() and heading in str(table.lines()[-1])


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("糖尿病(2=是,3=否)", "1"), ("糖尿病(1=否)", "0"), ("糖尿病", "12"), ("糖尿病(A=否,B=是)", "Y")],
)
def test_a_code_that_nothing_explains_is_refused(read, heading, cells):
    row = read(as_csv([["血压", heading], *(["200/120", cell] for cell in cells)])).rows[0]
    for reading in (row.intake, lambda: row.yes_no("diabetes")):
        with pytest.raises(UserError, match=f"does not say what {cells[0]} means"):
            reading()
    assert row.answers() == {"systolic": "200", "diastolic": "120"}


HEADINGS = ["病历号", "性别", "糖尿病", "高血压", "体重"]
ROW = ["7", 2, 1, 1, 130]
NOTE = "注：性别 1=男 2=女；糖尿病、高血压：1=否，2=是；体重单位为斤"


def on_another_sheet(sheet):
    codes = sheet.parent.create_sheet("编码")
    for cells in (["变量", "代码", "含义"], ["性别", 1, "男"], [None, 2, "女"], ["糖尿病", "否1 是2"]):
        codes.append(cells)
    codes.append(["高血压", "1=否", "2=是"])
    codes.append(["体重", "斤"])


def in_comments(sheet):
    for cell, words in {"B1": "1男2女", "C1": "王医生:\n1=否\n2=是", "D1": "否1是2", "E1": "斤"}.items():
        sheet[cell].comment = Comment(words, "王医生")


@pytest.mark.parametrize(
    "data",
    [
        lambda: as_csv([HEADINGS, ["", "1=男 2=女", "否1是2", "1否2是", "斤"], ROW]),
        lambda: as_csv([HEADINGS, ["编码说明", "1=男 2=女", "否1是2", "1否2是", "斤"], ROW]),
        lambda: as_csv([["", "1=男 2=女", "否1是2", "1否2是", "斤"], HEADINGS, ROW]),
        lambda: as_csv([[NOTE], HEADINGS, ROW]),
        lambda: as_csv([HEADINGS, ROW, [], [NOTE]]),
        lambda: as_csv([HEADINGS, ROW, NOTE.split("，")]),
        lambda: as_csv([[*HEADINGS, "备注"], [*ROW, NOTE]]),
        lambda: as_csv([HEADINGS, ROW, ["性别", "1=男 2=女"], ["说明：1=否，2=是。体重：斤"]]),
        lambda: as_csv(
            [HEADINGS, ROW, ["注："], ["1. 性别 1=男 2=女"], ["2. 体重：斤"], ["说明：1=否 2=是"]]
        ),
        lambda: as_xlsx([HEADINGS, ROW], on_another_sheet),
        lambda: as_xlsx([HEADINGS, ROW], in_comments),
    ],
)
def test_a_legend_is_found_outside_its_heading(read, data):
    assert [row.intake() for row in read(data()).rows] == [
        Intake(sex="female", weight_kg=65, diabetes=False, hypertension=False)
    ]


@pytest.mark.parametrize(
    ("heading", "note", "cause"),
    [
        ("糖尿病", "注：各项病史均以0代表有，1代表没有该病", "not certain"),
        ("糖尿病", "注：0=异常，1=未见异常", "not certain"),
        ("糖尿病", "注：性别1=男，2=女，其余1=否，2=是", "not certain"),
        ("糖尿病(1=是 0=否)", "注：糖尿病 0=是 1=否", "explained twice"),
    ],
)
def test_a_note_that_may_turn_the_codes_round_is_refused(read, heading, note, cause):
    with pytest.raises(UserError, match=cause):
        read(as_csv([["性别", heading], ["男", 1], [note]]))


def test_a_note_that_only_counts_patients_changes_nothing(read):
    table = read(as_csv([["性别", "糖尿病"], ["男", 1], ["注：共有120例，其中糖尿病有30例，无90例；男60人"]]))
    assert [row.intake() for row in table.rows] == [Intake(sex="male", diabetes=True)]


def test_the_reading_of_each_column_is_told(read):
    table = read("病历号,性别(男1女2),体重(斤),血压,高血压(家族史),住址,\n1,1,130,120/80,是,东街,x")
    assert list(map(str, table.lines())) == [
        "Column “病历号”: Record number.",
        "Column “性别(男1女2)”: Sex, with 1 = male, 2 = female.",
        "Column “体重(斤)”: Weight, in 斤.",
        "Column “血压”: Blood pressure, in mmHg.",
        "Column “高血压(家族史)”: Ignored, because “家族史” is not understood.",
        "Ignored columns: “住址”, “[G]”.",
    ]
    assert Language("zh")(table.lines()[1]) == "“性别(男1女2)”列：性别，其中 1 = 男、2 = 女。"


def test_an_outcome_may_be_named_with_its_legend(read):
    for named in ("面红", "面红(1=无,2=有)"):
        table = read(as_csv([["id", "面红(1=无,2=有)"], [1, 1]]), wanted=[named])
        assert table.rows[0].yes_no(table.column(named)) is False


LABELS = {
    ("diabetes", "糖尿病"): {
        "yes": ("是", "有", "yes", "Yes", "Y"),
        "no": ("否", "无", "no", "NO", "N"),
        "": ("不详",),
    },
    ("sex", "性别"): {"male": ("男", "男性", "male", "M"), "female": ("女", "Female", "F")},
    ("chest_pain", "胸痛"): {
        "none": ("无",),
        "typical": ("典型", "typical"),
        "atypical": ("不典型", "atypical"),
    },
    ("training_consent", "同意用于训练"): {"yes": ("是", "同意"), "no": ("否", "不同意", "拒绝", "refused")},
}
JOINTS = (
    "",
    "",
    "=",
    "=",
    " = ",
    ":",
    "：",
    "＝",
    "-",
    ".",
    "、",
    " ",
    ")",
    "→",
    "为",
    "表示",
    ",",
    "/",
    "_",
)
BETWEEN = ("", " ", ",", ", ", "，", ";", "；", "/", "、", "|", "\n", "-", "=", ":", "。")
BRACKETS = ("()", "（）", "[]", "【】", "{}", "<>", "  ", ": ", "\n ")
FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


def random_legend(chance, answers):
    """Its words, and the code of each answer. One in five mixes the orders and the punctuation."""
    codes = dict(zip(answers, chance.sample((0, 1, 2, 3, 9, 10, 11, 12, 21, 99), len(answers)), strict=True))
    if chance.random() < 0.5:
        codes = dict(zip(answers, chance.sample(range(len(answers)), len(answers)), strict=True))
    mixed, words, style = chance.random() < 0.2, "", None
    for answer in chance.sample(list(answers), len(answers)):
        if mixed or not style:
            style = chance.choice((1, -1)), chance.choice(JOINTS), chance.choice(BETWEEN)
        order, joint, between = style
        words += (between if words else "") + joint.join(
            [str(codes[answer]), chance.choice(answers[answer])][::order]
        )
    return words.translate(FULL_WIDTH) if chance.random() < 0.2 else words, codes


def test_any_legend_reads_as_the_plain_table_or_is_refused(read):
    chance, outcomes = random.Random(0), Counter()
    for _ in range(600):
        (column, chinese), answers = chance.choice(list(LABELS.items()))
        legend, codes = random_legend(chance, answers)
        heading, (opening, closing) = chance.choice((column, chinese)), chance.choice(BRACKETS)
        body = [[f"A{code}", code] for code in codes.values()]
        rows = chance.choice(
            [
                [["id", heading + opening + legend + closing], *body],
                [["id", heading], ["", legend], *body],
                [["id", heading], *body, [f"注：{heading} {legend}"]],
                [[f"注：{heading} {legend}"], ["id", heading], *body],
            ]
        )
        try:
            table = read(as_csv(rows, "utf-8-sig"))  # as Excel saves it; a few bare words may be GBK too
        except UserError:
            outcomes["refused"] += 1
            continue
        for row, answer in zip(table.rows[-len(codes) :], codes, strict=True):
            try:
                row.intake()
                yes_no = {None: "", True: "yes", False: "no"}[row.yes_no(column)] if "yes" in codes else None
            except UserError:
                continue
            assert (row[column] if yes_no is None else yes_no) == answer, rows
            outcomes["read"] += 1 / len(codes)
    assert outcomes["read"] > 400, "refusing nearly everything would pass too"
