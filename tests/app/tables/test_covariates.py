"""Laboratory values and categories, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.tables.covariates import Covariates
from app.tables.reader import read_table
from app.tables.writer import write_table
from resources.language import UserError


def read(folder, cells, heading="ALT", name="ALT", **others):
    rows = [{"id": f"A{number}", "age": 50, heading: cell, **others} for number, cell in enumerate(cells)]
    write_table(path := folder / "cohort.csv", list(rows[0]), rows, lambda _: True)
    table = read_table(path)
    covariates = Covariates(table, [name])
    return covariates, [covariates.numbers(row) for row in table.rows]


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("35", 35),
        ("３５．５", 35.5),
        ("35,5", 35.5),
        ("35 U/L", 35),
        ("35IU/l", 35),
        ("88↑", 88),
        ("88 H", 88),
        ("88 U/L (H)", 88),
        ("<5", 2.5),
        ("＜ 5 U/L", 2.5),
        ("≤5", 2.5),
        (">1000", 1000),
        ("−1.5", -1.5),
        ("1.2E+03", 1200),
        *((blank, None) for blank in ("", "-", "/", "未测", "NA")),
    ],
)
def test_a_number_is_read_as_a_laboratory_prints_it(tmp_path, typed, number):
    _, found = read(tmp_path, [typed, "20", "30 U/L"])
    assert found == [{} if number is None else {"ALT": number}, {"ALT": 20}, {"ALT": 30}]


@given(st.lists(st.floats(2, 1e6).map(lambda it: round(it, 3)), min_size=1, max_size=5))
def test_plain_numbers_come_back_as_they_were(tmp_path_factory, numbers):
    assert read(tmp_path_factory.mktemp("table"), numbers)[1] == [{"ALT": number} for number in numbers]


@pytest.mark.parametrize(
    "heading", ["alt", "ALT (U/L)", "ALT U/L", "谷丙转氨酶（ALT）", "ALT[U/L]", "肝功能 ALT"]
)
def test_a_heading_is_found_by_its_short_name(tmp_path, heading):
    covariates, found = read(tmp_path, ["<5", "20"], heading, AST=1)
    assert found[1] == {"ALT": 20}
    *_, ignored, read_as, limits = map(str, covariates.lines())
    assert ignored == "Ignored columns: “AST”." and heading in read_as and "In 1 rows" in limits


@pytest.mark.parametrize(
    ("cells", "heading", "levels", "last"),
    [
        (["阳性", "阴性", "是"], "X", ("no", "yes"), {"X=yes": 1}),
        (["1", "0", "0"], "X", ("no", "yes"), {"X=yes": 0}),
        (["++", "-", "+"], "X", ("-", "+", "++"), {"X=+": 1, "X=++": 0}),
        (["2+", "-", "1+"], "X", ("-", "1+", "2+"), {"X=1+": 1, "X=2+": 0}),
        (["重度", "无", "轻度"], "X", ("无", "轻度", "重度"), {"X=轻度": 1, "X=重度": 0}),
        (["Urban", "Urban", "rural", "urban"], "X", ("rural", "Urban"), {"X=Urban": 1}),
        (["3", "1", "2"], "X(1=小学,2=中学,3=大学)", ("小学", "中学", "大学"), {"X=中学": 1, "X=大学": 0}),
    ],
)
def test_categories_are_put_in_order_and_the_first_is_the_reference(tmp_path, cells, heading, levels, last):
    covariates, found = read(tmp_path, cells, heading, "X")
    assert (covariates.columns[0].levels, found[-1]) == (levels, last)


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        *((["20", bad, "30"], {}, f"Row 3: “{bad}”") for bad in ("溶血", "1,234", "10-20", "#DIV/0!", "3 4")),
        (["5 mmol/L", "90 mg/dL"], {}, "Row 3: .* mmol/L elsewhere, and here in mg/dL"),
        (["90 mg/dL"], {"heading": "ALT(mmol/L)"}, "Row 2: .* mmol/L elsewhere"),
        (["1,110.5", "2,300", "900"], {}, "Row 2: “1,110.5”"),
        (["", "未查"], {}, "is empty"),
        ([f"note {letter}" for letter in "abcdefghijklm"], {}, "13 different values"),
        (["20"], {"name": "AST"}, "has no column AST"),
        (["20"], {"name": "年龄"}, "already read, as Age"),
        (["20"], {"heading": "ALT(入院)", "ALT(出院)": 5}, "could mean any of"),
    ],
)
def test_what_is_not_certain_is_refused_with_its_cause(tmp_path, cells, options, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, cells, **options)
