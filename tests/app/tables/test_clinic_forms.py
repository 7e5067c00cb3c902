"""Tables as check-up centres and hospital systems lay them out, each beside what it plainly says."""

import pytest
from openpyxl.worksheet.datavalidation import DataValidation

from app.tables.consent import consents
from models.intake import Intake, parse_answer
from models.triage import emergency, valid_answers
from resources.language import Language, UserError
from tests.app.tables.files import as_xlsx

CRISIS = Intake(systolic_mmhg=170, diastolic_mmhg=115)
CODED = [["id", "高血压", "糖尿病"], [1, 0, 1], [2, 1, 0]]
ZERO_IS_YES = [Intake(hypertension=True, diabetes=False), Intake(hypertension=False, diabetes=True)]


def patients(table):
    return [row.intake() for row in table.rows]


def test_a_legend_merged_below_several_headings_holds_for_each(read):
    rows = [CODED[0], ["", "0是1否"], *CODED[1:]]
    assert patients(read(as_xlsx(rows, lambda sheet: sheet.merge_cells("B2:C2")))) == ZERO_IS_YES


def test_a_legend_may_pop_up_as_a_cell_is_filled_in(read):
    prompt = DataValidation(type="list", formula1='"0,1"', prompt="0=是，1=否", sqref="B2:C99")
    assert patients(read(as_xlsx(CODED, lambda sheet: sheet.add_data_validation(prompt)))) == ZERO_IS_YES


@pytest.mark.parametrize("top", ["id,高血压,糖尿病\n,0是1否,", ",既往史(0有1无),\nid,高血压,糖尿病"])
def test_a_legend_that_lost_its_merged_cells_leaves_its_neighbours_unexplained(read, top):
    with pytest.raises(UserError, match="“糖尿病” does not say what 1 means"):
        patients(read(f"{top}\n1,0,1\n2,1,0"))


@pytest.mark.parametrize(
    "codes",
    [
        [["变量", "是", "否"], ["高血压", 0, 1], ["糖尿病", 0, 1]],
        [["变量说明"], ["变量", 0, 1], ["高血压", "有", "无"], ["糖尿病", "有", "无"]],
    ],
)
def test_a_list_of_codes_may_give_each_its_own_column(read, codes):
    def add_codes(sheet):
        other = sheet.parent.create_sheet("编码")
        for cells in codes:
            other.append(cells)

    assert patients(read(as_xlsx(CODED, add_codes))) == ZERO_IS_YES


@pytest.mark.parametrize(
    "table",
    [
        "id,高血压,糖尿病,,注：0=是 1=否\n1,0,1\n2,1,0",
        "id,高血压,糖尿病\n1,0,1\n2,1,0\n编码,0,是,1,否",
        "id,高血压,糖尿病,0是1否\n1,0,1\n2,1,0",
        "id,高血压,糖尿病\n1,0,1\n2,1,0\n注：患病记0，未患病记1",
        "id,高血压,糖尿病\n1,0,1\n2,1,0\n注：表中0代表“是”，1代表“否”",
        "id,高血压,糖尿病\n1,0,1\n2,1,0\n制表人：王,注：0=是 1=否",
    ],
)
def test_a_note_is_read_wherever_it_stands(read, table):
    assert patients(read(table)) == ZERO_IS_YES


@pytest.mark.parametrize(
    ("heading", "stored", "number_format", "shown"),
    [
        ("糖尿病", 1, '[=0]"是";[=1]"否"', Intake(diabetes=False)),
        ("糖尿病", 1, '[Red][=2]"有";"无"', Intake(diabetes=False)),
        ("糖尿病", 1, '[=0]"无";General', Intake(diabetes=True)),
        ("性别", 2, r"[=1]\男;[=2]\女;General", Intake(sex="female")),
        ("体重", 100, '0"斤"', Intake(weight_kg=50)),
        ("体重", 100, '0.0"公斤"', Intake(weight_kg=100)),
    ],
)
def test_a_cell_says_what_its_format_shows(read, heading, stored, number_format, shown):
    def dress(sheet):
        sheet["B2"].number_format = number_format

    assert patients(read(as_xlsx([["id", heading], [1, stored]], dress))) == [shown]


@pytest.mark.parametrize("note", ["单位：体重为斤", "注：体重以市斤计", "注：体重以斤为单位"])
def test_a_note_gives_the_unit_of_weight(read, note):
    assert patients(read(f"{note}\nid,体重\n1,100")) == [Intake(weight_kg=50)]


@pytest.mark.parametrize("table", ["单位：斤\nid,体重\n1,100", "id,体重,体重单位\n1,100,斤"])
def test_a_stray_jin_is_not_passed_over(read, table):
    with pytest.raises(UserError, match="may be the unit of weight"):
        read(table)


@pytest.mark.parametrize(
    "table",
    [
        "id,血压,,备注\n1,170,115,",
        "id,血压(mmHg),,,备注\n1,170,/,115,",
        "id,右上臂血压(mmHg)\n1,170/115",
        "id,左侧收缩压,左侧舒张压\n1,170,115",
        "id,血压,血压(左)\n1,170/115,165/105",
        "id,收縮壓,舒張壓\n1,170,115",
        "id,1.上压,2.下压\n1,170↑,115 ↑",
        "id,血压,血压单位\n1,170↑/115↑,mmHg",
        "id,收缩压,舒张压,血压\n1,拒测,\\,170/115",
        "BLH,SSY,SZY\n病历号,收缩压,舒张压\n1,170,115",
        "科室,中医科,医生,王五,日期,2026-03-05\n病历号,收缩压,舒张压,备注,签字,其他\n1,170,115,,,",
        "id,收缩压,舒张压\n参考值,90-139,60-89\n1,170,115\n以下空白\n共1条记录\n医师签字：",
    ],
)
def test_a_check_up_forms_pressure_is_read(read, table):
    assert patients(read(table)) == [CRISIS]


def test_a_reading_under_hypertension_is_still_an_emergency(read):
    (row,) = read("id,高血压\n1,170/115").rows
    with pytest.raises(UserError):
        row.intake()
    assert valid_answers(row.answers()) == CRISIS


@pytest.mark.parametrize("cell", ["孕32周", "32+4周", "妊娠8周+2", "孕晚期", "+"])
def test_weeks_of_pregnancy_are_a_pregnancy(read, cell):
    assert emergency(*patients(read(f"血压,妊娠\n168/105,{cell}")))


@pytest.mark.parametrize(
    "table",
    [
        "id,SSY,SZY\n1,200,120",
        "id,服药后收缩压\n1,200",
        "id,血压(左),血压(右)\n1,150/90,200/120",
        "id,项目,结果\n1,收缩压,200",
        "id,血压,特殊人群\n1,168/105,孕妇",
        "id,血压,预产期\n1,168/105,2027-03-01",
        "id,XY\n" + "1,\n" * 60 + "2,200/120",
    ],
    ids=lambda table: table.split("\n")[0],
)
def test_an_emergency_in_a_strange_column_is_not_ignored(read, table):
    with pytest.raises(UserError, match="is not understood"):
        read(table)


def test_other_measurements_stop_no_table(read):
    table = read(
        "年龄,孕/产,孕酮,胸痛中心,踝部收缩压,脉压(mmHg),肺动脉收缩压,左室舒张末期内径,身高/体重,特殊人群\n"
        "30,2/1,12.5,是,190,45,38,48,170/70,孕妇"
    )
    assert patients(table) == [Intake(30)]


@pytest.mark.parametrize(
    "heading", ["糖尿病(1=有)", "糖尿病(9=不详)", "糖尿病(1是 0否 空=不详)", "3.您是否患有糖尿病？"]
)
def test_a_legend_that_agrees_with_1_and_0_need_not_give_both(read, heading):
    assert [it.diabetes for it in patients(read(f"id,{heading}\n1,1\n2,0\n3,×"))] == [True, False, False]


def test_a_withdrawal_among_the_remarks_keeps_that_patient_out(read):
    table = read(
        "id,同意用于训练,备注,授权医生,手术同意书\n1,是,患者已撤回同意,王,已签\n2,是,未撤回同意,王,已签"
    )
    withdrawn, other = consents(table).values()
    assert withdrawn.training is None and "患者已撤回同意" in str(withdrawn.unclear)
    assert other.training.given


@pytest.mark.parametrize("heading", ["是否愿意参加研究", "ICF"])
def test_willingness_to_take_part_is_about_consent(read, heading):
    with pytest.raises(UserError, match="seems to be about consent"):
        consents(read(f"id,{heading}\n1,否"))


@pytest.mark.parametrize(
    ("field", "choices"), [("diabetes", "是、否"), ("sex", "女、男"), ("chest_pain", "不稳定")]
)
def test_a_chinese_message_offers_chinese_answers(field, choices):
    with pytest.raises(UserError) as refusal:
        parse_answer(field, "7")
    assert choices in Language("zh")(refusal.value.message)
