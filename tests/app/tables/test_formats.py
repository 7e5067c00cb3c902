import io
import zipfile

import pytest
import xlsxwriter
import xlwt

from app.tables import grid, workbooks
from app.tables.reader import read_table
from models.intake import Intake
from resources import FOLDER
from resources.language import UserError
from tests.app.tables.files import as_html, as_xlsx, xml_workbook

PHOTO = str(FOLDER / "practice/tongue.jpg")


def written(adjust):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(
            [["门诊"], ["病历号", "血糖", "糖尿病", "舌象照片"], ["1", 9.1], ["2", 5]]
        ):
            sheet.write_row(row, 0, cells)
        adjust(sheet)
    return file.getvalue()


def edited(data, part, edit):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == part else old.read(name))
    return file.getvalue()


def with_formula(sheet):
    sheet["B2"] = "=IF(A2>7,1,0)"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            lambda: written(lambda sheet: sheet.write("C3", "=IF(B3>=7,1,0)")),
            "cell C3, under “糖尿病”, was never",
        ),
        (lambda: as_xlsx([["id", "糖尿病"], [9]], with_formula), "cell B2, under “糖尿病”, was never"),
        (lambda: written(lambda sheet: sheet.insert_image("D3", PHOTO)), "photos pasted"),
        (lambda: written(lambda sheet: sheet.insert_image("E4", PHOTO)), "photos pasted"),
        (lambda: written(lambda sheet: sheet.embed_image("D3", PHOTO)), "photos pasted"),
        (
            lambda: written(lambda sheet: sheet.write("D3", '=_xlfn.DISPIMG("ID_1",1)', None, "x")),
            "photos pasted",
        ),
        (lambda: "<table><tr><td>id<td>舌象<tr><td>1<td><img src='data:x'></table>", "photos pasted"),
        (lambda: "<html><body><p>请先登录</p></body></html>", "web page"),
        (lambda: as_html([["id"], [1], [2]])[:-40], "damaged"),
        (lambda: xml_workbook("<Row>"), "damaged"),
        (lambda: xml_workbook('<Row ss:Index="900000000"/>'), "million cells"),
    ],
)
def test_the_true_cause_is_named(read, data, cause):
    with pytest.raises(UserError, match=cause):
        read(data())


def test_calculated_formulas_totals_and_a_logo_do_no_harm(read):
    def adjust(sheet):
        sheet.write_formula("C3", "=IF(B3>=7,1,0)", None, 1)
        sheet.write_formula("C4", "=IF(B4>=7,1,0)", None, 0)
        sheet.write_row("A5", ["合计", "=SUM(B3:B4)"])
        sheet.insert_image("D1", PHOTO)

    assert [row.intake().diabetes for row in read(written(adjust)).rows] == [True, False]


def test_a_zero_that_a_spreadsheet_calculated_is_no(read):
    data = written(lambda sheet: sheet.write("C3", "=IF(B3>=70,1,0)"))
    saved = edited(data, "xl/workbook.xml", lambda xml: xml.replace(b' fullCalcOnLoad="1"', b""))
    assert read(saved).rows[0].intake().diabetes is False


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("formula-never-calculated", "H2, under “糖尿病”"),
        ("photo-in-cell", "pasted"),
        ("photo-floating", "pasted"),
    ],
)
def test_real_files_are_refused_by_name(datasets, name, cause):
    with pytest.raises(UserError, match=cause):
        read_table(datasets / "faults" / f"{name}.xlsx")


def test_a_real_page_named_xls(datasets):
    (row,) = read_table(datasets / "faults/html-named.xls").rows
    no = {"hypertension": False, "dyslipidaemia": False, "smoking": False}
    assert (row["id"], row.intake()) == ("001", Intake(55, "male", chest_pain="atypical", **no))


def test_zeros_that_only_a_format_shows_in_the_older_formats(read):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("门诊")
    sheet.write(0, 0, "病历号")
    sheet.write(1, 0, 123, xlwt.easyxf(num_format_str="000000"))
    book.save(file)
    xml = xml_workbook(
        '<Row><Cell><Data ss:Type="String">id</Data></Cell></Row>'
        '<Row><Cell ss:StyleID="s"><Data ss:Type="Number">123</Data></Cell></Row>',
        '<Style ss:ID="s"><NumberFormat ss:Format="000000"/></Style>',
    )
    assert [read(data).rows[0]["id"] for data in (file.getvalue(), xml)] == ["000123", "000123"]


@pytest.mark.parametrize(
    "rows",
    [b"<row>" + b"<c><v>1</v></c>" * 40 + b"</row>", b'<row r="900"><c r="Z900"><v>1</v></c></row>'],
    ids=["streamed", "stray cell"],
)
def test_a_sheet_that_declares_no_size_is_measured_before_it_is_read(read, monkeypatch, rows):
    sheet = b"<worksheet><sheetData>" + rows * 30 + b"</sheetData></worksheet>"
    data = edited(written(lambda sheet: None), "xl/worksheets/sheet1.xml", lambda xml: sheet)
    monkeypatch.setattr(grid, "MAX_CELLS", 1000)
    monkeypatch.delattr(workbooks, "CalamineWorkbook")
    with pytest.raises(UserError, match="million cells"):
        read(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("name,age\n" + "张" * 3000 + ",50", "Name is over 100"),
        ("id,age\n" + "7" * 3000 + ",50", "Record number is over 100"),
        ("id,age\n#REF!,50", "holds the error #REF!"),
        ("name,age\n郑伟,50\n".encode("gbk"), "garbled"),
    ],
)
def test_a_row_that_cannot_be_put_to_a_name_is_refused(read, data, cause):
    (row,) = read(data).rows
    with pytest.raises(UserError, match=cause):
        row.intake()
    assert row.answers() == {"age": "50"}
