import pytest

from models.intake import Intake
from models.triage import emergency, valid_answers
from resources.language import UserError
from tests.app.tables.files import as_csv, as_xlsx

CRISIS = Intake(systolic_mmhg=200, diastolic_mmhg=120)


@pytest.mark.parametrize(
    ("field", "headings"),
    [
        (
            "hypertension",
            "高血压史 高血压病史 既往高血压 有无高血压 是否有高血压史 高血压(既往史) history_of_hypertension",
        ),
        (
            "diabetes",
            "糖尿病史 糖尿病病史 是否患有糖尿病 患者糖尿病史 糖尿病(自报) diabetes_history 糖尿病/Diabetes",
        ),
        ("dyslipidaemia", "高脂血症史 高血脂病史"),
        ("known_cad", "冠心病史 既往冠心病"),
        ("known_fatty_liver", "脂肪肝史"),
        ("smoking", "吸烟情况 抽烟史 smoking_status"),
        ("pregnant", "目前是否怀孕 妊娠状态"),
    ],
)
def test_a_history_and_its_like_are_read(read, field, headings):
    for heading in headings.split():
        assert read(f"id,{heading}\n1,有").rows[0].intake() == Intake(**{field: True}), heading


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "高血压(家族史)",
            "高血压家族史",
            "父亲高血压",
            "高血压（母亲）",
            "糖尿病(否认)",
            "否认糖尿病",
            "糖尿病(否)",
        ),
        *("糖尿病(1型)", "糖尿病(+)", "妊娠糖尿病", "妊娠史", "胸痛史", "吸烟(被动)", "diabetes (family)"),
        *(
            "高血压家族史(1=有,0=无)",
            "高血压(家族史)(有1无0)",
            "年龄(发病)",
            "体重(孕前)",
            "体重(%)",
            "姓名(配偶)",
        ),
    ],
)
def test_a_qualifier_is_never_dropped(read, heading):
    table = read(as_csv([["id", heading], [1, 1]]))
    assert (table.rows[0].intake(), table.rows[0]["name"]) == (Intake(), "")
    assert table.readings[1].name is None and heading in str(table.lines()[-1])


@pytest.mark.parametrize(
    "table",
    [
        *(
            f"id,{heading}\n1,200/120"
            for heading in ("血压值", "血压值(mmHg)", "诊室血压", "BP (mm Hg)", "收缩压/舒张压")
        ),
        *(
            f"id,血压\n1,{cell}"
            for cell in ("200／120", "200/120mmHg", "２００ / １２０ 毫米汞柱", "200\\120")
        ),
        "id,血压(kPa)\n1,26.7/16",
        "id,收缩压\n1,200/120",
        "id,收缩压(mmHg),舒张压(mmHg)\n-,mmHg,毫米汞柱\n1,200,120",
        "Details,,Values,\nid,name,systolic,diastolic\n1,,200,120",
        "id,血压,收缩压,舒张压\n1,200/120,-,-",
        "id,血压,收缩压,舒张压\n1,200/120,200,",
        "id,血压,收缩压,舒张压\n1,未测,200,120",
        "id,血压(收缩压),舒张压 DBP (mmHg)\n1,200,120",
        "id,血压(mmHg),\n,收缩压,舒张压\n1,200,120",
        "id,血压,,备注\n,高压,低压,\n1,200,120,",
        "病历号,姓名,性别,生命体征,\n,,,收缩压,舒张压\n,,,mmHg,mmHg\n1,,,200,120",
        "门诊记录表\n基本信息,,体格检查,\n病历号,姓名,收缩压,舒张压\n1,,200,120",
        "病历号,姓名,收缩压,舒张压\nid,name,SBP,DBP\n1,,200,120",
    ],
)
def test_a_pressure_is_read_however_it_is_headed(read, table):
    assert [row.intake() for row in read(table).rows] == [CRISIS]


@pytest.mark.parametrize(
    "cells", ["200/120,120,80", "120/80,200,120", "200/120 左臂,,", "200-120,,", ",120,200"]
)
def test_a_pressure_that_is_refused_is_still_an_emergency(read, cells):
    (row,) = read(f"血压,收缩压,舒张压\n{cells}").rows
    with pytest.raises(UserError):
        row.intake()
    assert valid_answers(row.answers()) == CRISIS and emergency(CRISIS)


GROUPED = [
    ["病历号", "性别", "血压", "", "既往史", "", "家族史", "", "联系人", ""],
    ["", "", "收缩压", "舒张压", "糖尿病", "冠心病", "高血压", "糖尿病", "姓名", "电话"],
    ["1", "男", 200, 120, "无", "有", "有", "有", "李四", "139"],
]


def merge(sheet):
    for cells in ("A1:A2", "B1:B2", "C1:D1", "E1:F1", "G1:H1", "I1:J1"):
        sheet.merge_cells(cells)


GROUPED_PAGE = """<table><tr><th rowspan=2>病历号<th rowspan="2">性别<th colspan=2>血压<th colspan=2>既往史
<th colspan=2>家族史<th colspan=2>联系人
<tr><th>收缩压<th>舒张压<th>糖尿病<th>冠心病<th>高血压<th>糖尿病<th>姓名<th>电话
<tr><td>1<td>男<td>200<td>120<td>无<td>有<td>有<td>有<td>李四<td>139</table>"""


@pytest.mark.parametrize(
    "data", [as_csv(GROUPED), as_xlsx(GROUPED, merge), GROUPED_PAGE], ids=["csv", "xlsx", "html"]
)
def test_a_group_above_a_heading_is_part_of_it(read, data):
    (row,) = read(data).rows
    assert (row["id"], row["name"], row["cad"]) == ("1", "", "")
    assert row.intake() == Intake(
        sex="male", systolic_mmhg=200, diastolic_mmhg=120, diabetes=False, known_cad=True
    )


@pytest.mark.parametrize(
    "table",
    [
        "id,年龄,高血压,\n,,父亲,母亲\n1,50,有,有",
        ",,家族史\nid,年龄,高血压\n1,50,有",
        "id,年龄,高血压\n,,家族史\n1,50,有",
    ],
)
def test_a_relatives_illness_is_not_the_patients(read, table):
    assert [row.intake() for row in read(table).rows] == [Intake(50)]


@pytest.mark.parametrize(
    "title",
    [
        "高血压家族史调查表",
        ",仁和诊所门诊记录",
        "科室,中医科,日期,2026-03-05",
        "单位：仁和,,制表：王五",
        "Export,March",
    ],
)
def test_a_title_is_no_group(read, title):
    assert read(f"{title}\nid,性别,年龄,高血压\n1,男,50,有").rows[0].intake() == Intake(
        50, "male", hypertension=True
    )


@pytest.mark.parametrize("first", ["1,,,高血压", ",张三,,糖尿病", ",,四十,", "A,张三,,", ",,,高血压"])
def test_a_first_patient_with_few_answers_is_not_taken_for_headings(read, first):
    assert len(read(f"id,姓名,年龄,诊断\n{first}\n2,李四,50,").rows) == 2


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,血压(家庭)\n1,150/95", "“血压\\(家庭\\)” is not understood"),
        ("id,收缩压1,收缩压2\n1,150,148", "“收缩压1”"),
        ("id,血压,血压(复测)\n1,170/100,200/120", "row 2 has “200/120”"),
        ("id,XY\n1,200/120", "headed “Blood pressure”"),
        ("id,,年龄\n1,200/120,50", "200/120"),
        ("id,胸闷胸痛\n1,无\n2,静息时发作", "row 3"),
        ("id,服药后血压\n1,200/120", "服药后血压"),
        ("id,孕周\n1,32", "Pregnancy"),
        (",,随访时\nid,年龄,高血压\n1,50,有", "“随访时” stands above “高血压”"),
        ("id,年龄,体重\n1,50,60\nid,体重,年龄\n2,60,50", "row 3: other headings"),
    ],
)
def test_what_may_change_a_patients_triage_is_not_ignored(read, table, cause):
    with pytest.raises(UserError, match=cause):
        read(table)


def test_a_tick_under_no_is_not_yes(read):
    assert [row.intake() for row in read("id,糖尿病,\n,否,是\n1,√,").rows] == [Intake()]


def test_columns_that_only_mention_a_safety_input_are_ignored(read):
    table = read(
        "血压,血压(复测),血压测量时间,妊娠次数,胸痛部位,高血压年限,脉压差\n150/95,148/92,9:30,2,无,50,55"
    )
    assert table.rows[0].intake() == Intake(systolic_mmhg=150, diastolic_mmhg=95)
    assert [column.name for column in table.readings] == ["blood_pressure", *[None] * 6]
