"""Each command runs twice over its own output, and refuses whatever else has that name."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pypdf
import pytest
from PIL import Image, PngImagePlugin
from pypdf.annotations import Text

from app.report import Report, Signature
from app.report.visit import render_pdf
from app.screening.screener import Screener
from devices.cameras.practice import draw_chart
from models.intake import parse_intake
from resources import FOLDER
from resources.language import Language
from tests.picture_files import write_picture
from tests.released.clinic import RELEASED

TONGUE = FOLDER / "practice/tongue.jpg"
FIRST_RELEASE = RELEASED / "outputs"  # what its commands and its window wrote


@pytest.fixture
def refused(wangzhen, tmp_path):
    """Holds that a command stops with one line, before any work, and changes no file."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(*command):
        before = files()
        code, printed, told = wangzhen(*command)
        assert (code, printed, told.count("\n")) == (2, "", 1), told
        assert "overwritten" in told or "already exists" in told
        assert files() == before

    return run


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text(
        "id,name,age,systolic,diastolic\n1,张三,50,200,120\n2,李四,x,,\n", "utf-8"
    )
    return tmp_path / "table.csv"


@pytest.fixture
def chart(tmp_path):
    Image.fromarray(draw_chart()).save(tmp_path / "chart.png")
    return tmp_path / "chart.png"


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl", "out-en.pdf", "out-zh.pdf"])
@pytest.mark.parametrize("earlier", ["empty", "first release"])
def test_results_and_drafts_replace_their_own(wangzhen, table, tmp_path, name, earlier):
    out = tmp_path / name
    before = b"" if earlier == "empty" else (FIRST_RELEASE / name).read_bytes()
    out.write_bytes(before)
    command = ("screen", "--age", 50, "--pdf") if out.suffix == ".pdf" else ("batch", table, "--out")
    for language in ("zh", "en"):
        assert wangzhen(*command, out, "--lang", language)[0] == 0
        assert out.read_bytes() != before
        before = out.read_bytes()
    assert os.name != "posix" or out.stat().st_mode & 0o777 == 0o600


def test_no_output_replaces_the_calibration(wangzhen, refused, chart, table, tmp_path):
    calibration = tmp_path / "calibration.jsonl"
    assert wangzhen("calibrate", chart, "--out", calibration)[0] == 0
    refused("screen", "--tongue", TONGUE, "--calibration", calibration, "--pdf", calibration)
    refused("screen", "--age", 50, "--pdf", calibration)
    refused("batch", table, "--calibration", calibration, "--out", calibration)


def test_a_draft_replaces_no_other_pdf(wangzhen, refused, tmp_path):
    out = tmp_path / "report.pdf"
    assert wangzhen("screen", "--age", 50, "--pdf", out)[0] == 0
    others = [file.read_bytes() for file in FIRST_RELEASE.glob("window-*.pdf")]
    assert len(others) == 3
    others.append(out.read_bytes()[:2000])
    for how in ({"incremental": True}, {}):
        writer, annotated = pypdf.PdfWriter(out, **how), io.BytesIO()
        writer.add_annotation(0, Text(text="Seen", rect=(9, 9, 50, 50)))
        writer.write(annotated)
        others.append(annotated.getvalue())
    screened = Screener().screen(parse_intake({"age": "50"}), {})
    for signature in (None, Signature("Dr Wang", datetime.now())):
        others.append(render_pdf(Report(*screened, datetime.now(), signature=signature), Language("en")))
    for other in others:
        out.write_bytes(other)
        refused("screen", "--age", 50, "--pdf", out)


def test_a_refused_pdf_hides_no_emergency(wangzhen, table):
    code, printed, told = wangzhen("screen", "--systolic", 200, "--diastolic", 120, "--pdf", table)
    assert code == 2 and "200/120" in printed + told


def test_batch_replaces_no_other_csv(wangzhen, refused, table, tmp_path):
    out = tmp_path / "out.csv"
    assert wangzhen("batch", table, "--out", out)[0] == 0
    ours = out.read_text("utf-8-sig")
    rows = list(csv.reader(io.StringIO(ours)))

    def saved(rows):
        csv.writer(content := io.StringIO()).writerows(rows)
        return content.getvalue().encode("utf-8-sig")

    for other in (
        table.read_bytes(),
        saved([*row, "called back"] for row in rows),
        saved([rows[0], [*rows[1], "a note with no heading"], rows[2]]),
        saved([*rows, ["Checked by Dr Wang"]]),
        saved(row[:5] for row in rows),
        ours.encode("gb18030"),  # as Chinese Excel saves it
        out.read_bytes().replace(b"\r\n", b"\n"),  # as LibreOffice does
        TONGUE.read_bytes(),
    ):
        out.write_bytes(other)
        refused("batch", table, "--out", out)


@pytest.mark.parametrize(
    "change",
    [
        lambda book: book.active.cell(1, book.active.max_column + 1, "called back"),
        lambda book: book.active.cell(2, 2, "张珊"),
        lambda book: book.create_sheet("notes"),
    ],
)
def test_batch_replaces_no_workbook_that_someone_has_worked_in(wangzhen, refused, table, tmp_path, change):
    out = tmp_path / "out.xlsx"
    assert wangzhen("batch", table, "--out", out)[0] == 0
    change(book := openpyxl.load_workbook(out))
    book.save(out)
    refused("batch", table, "--out", out)


def test_batch_replaces_no_other_json_lines(wangzhen, refused, table, tmp_path):
    out = tmp_path / "out.jsonl"
    assert wangzhen("batch", table, "--out", out)[0] == 0
    first = out.read_text("utf-8").splitlines()[0]
    for other in ('{"id": 1}', "[1]", "notes", json.dumps(json.loads(first) | {"called": True}), "[" * 10**5):
        out.write_text(f"{first}\n{other}\n", "utf-8")
        refused("batch", table, "--out", out)
    shutil.copy(table, tmp_path / "out.xlsx")
    refused("batch", table, "--out", tmp_path / "out.xlsx")


def test_segment_replaces_its_own_masks_alone(wangzhen, refused, tmp_path):
    first = Path(shutil.copy(TONGUE, tmp_path / "first.jpg"))
    command, out = ("segment", "--view", "tongue", first, TONGUE, "--out", tmp_path), tmp_path / "tongue.png"
    assert wangzhen(*command)[0] == wangzhen(*command)[0] == 0
    with Image.open(out) as opened:
        mask, chunks = np.array(opened), PngImagePlugin.PngInfo()
        chunks.add_text("Software", opened.text["Software"])
    assert set(np.unique(mask)) == {0, 255}

    write_picture(out, mask)  # as the first release wrote it
    assert wangzhen(*command)[0] == 0

    (tmp_path / "first.png").unlink()  # which a late refusal would write
    mask[:3, :3] = 255
    for write in (
        lambda: write_picture(out, mask),
        lambda: Image.fromarray(mask).save(out, pnginfo=chunks),
        lambda: Image.fromarray(draw_chart()).save(out),
        lambda: out.write_text("notes"),
    ):
        write()
        refused(*command)


def test_calibrate_replaces_its_own_file_alone(wangzhen, refused, chart, table, tmp_path):
    out = Path(shutil.copy(FIRST_RELEASE / "calibration.json", tmp_path))
    assert wangzhen("calibrate", chart, "--out", out)[0] == wangzhen("calibrate", chart, "--out", out)[0] == 0
    (tmp_path / "calibrations").mkdir()
    refused("calibrate", chart, "--out", shutil.copy(out, tmp_path / "calibrations/000001.json"))
    out.write_text(json.dumps(json.loads(out.read_bytes()) | {"room": "3"}))
    refused("calibrate", chart, "--out", out)
    refused("calibrate", chart, "--out", table)
    refused("calibrate", chart, "--out", tmp_path / "calibrations")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
@pytest.mark.slow
def test_a_killed_batch_leaves_nothing(tmp_path, name):
    table = tmp_path / "table.csv"
    table.write_text("id,name,age\n" + "".join(f"{number},张三,50\n" for number in range(20_000)), "utf-8")
    command = [sys.executable, "-m", "app", "batch", table, "--out", tmp_path / name, "--lang", "en"]
    with subprocess.Popen(command, cwd=FOLDER.parent, stderr=subprocess.PIPE) as batch:
        assert any(line.startswith(b"50 of") for line in batch.stderr)
        batch.kill()
    assert list(tmp_path.iterdir()) == [table]
