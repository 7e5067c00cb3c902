import csv
import json
from dataclasses import replace

import pytest

from app.screening.unusual import ASK_PHYSICIAN
from models.findings.assessor import Assessor
from resources.language import text
from tests.app.ui.driver import FACE, TONGUE, pdf_text
from tests.app.unusual import blurred_tongue, call_unusual, when_refused

ASK = str(ASK_PHYSICIAN)


@pytest.mark.parametrize("unusual", [False, True])
def test_screen_says_it_in_every_form(wangzhen, monkeypatch, tmp_path, unusual):
    call_unusual(monkeypatch, lambda _: unusual)
    code, out, _ = wangzhen("screen", "--tongue", TONGUE, "--json", "--pdf", pdf := tmp_path / "report.pdf")
    assert (code, json.loads(out)["tongue"]["unusual"]) == (0, unusual)
    assert ("ask a physician to look" in pdf_text(pdf.read_bytes())) == unusual
    assert (ASK in wangzhen("screen", "--tongue", TONGUE)[1]) == unusual


def test_no_refusal_hides_it(wangzhen, monkeypatch, tmp_path):
    call_unusual(monkeypatch)
    code, out, err = wangzhen("screen", "--tongue", blurred_tongue(tmp_path), "--face", FACE, "--json")
    result = json.loads(out)
    assert code == 3 and ASK in err and "blurred" in result["error"] and "risks" not in result
    assert result["tongue"]["unusual"] and not result["tongue"]["findings"]
    code, out, err = wangzhen("screen", "--tongue", TONGUE, "--face", TONGUE)
    assert (code, out) == (2, "") and ASK in err


def test_batch_and_check_carry_it(wangzhen, monkeypatch, tmp_path):
    call_unusual(monkeypatch, when_refused)
    blurred = blurred_tongue(tmp_path)
    (table := tmp_path / "table.csv").write_text(f"id,tongue\n1,{blurred}\n2,{TONGUE}\n", "utf-8")
    out = tmp_path / "out.csv"
    assert ASK in wangzhen("batch", table, "--out", out)[2]
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [(bool(row["error"]), row["tongue_unusual"]) for row in rows] == [(True, "yes"), (False, "no")]
    code, lines, _ = wangzhen("check", "--view", "tongue", blurred, TONGUE)
    assert code == 3 and [ASK in line for line in lines.splitlines()] == [True, False]
    lines = wangzhen("check", "--view", "tongue", blurred, TONGUE, "--json")[1]
    assert [json.loads(line)["unusual"] for line in lines.splitlines()] == [True, False]


def test_the_json_says_why_a_draft_was_made(wangzhen, monkeypatch):
    assess = Assessor.assess

    def with_grounds(*arguments):
        found = assess(*arguments)
        found.findings["cracks"] = replace(
            found.findings["cracks"], grounds=(text("The surface is unbroken."),)
        )
        return found

    monkeypatch.setattr(Assessor, "assess", with_grounds)
    result = json.loads(wangzhen("screen", "--tongue", TONGUE, "--json", "--lang", "zh")[1])
    assert result["tongue"]["findings"]["cracks"]["why"] == ["舌面无裂纹。"]
