"""What the commands tell a patient."""

import json

import pytest

from tests.app.ui.driver import pdf_text

ANGINA = "--age 45 --sex female --chest-pain typical"
LARGE = "--age 50 --sex male --height 175 --weight 140 --waist 135 --hip 130"


@pytest.mark.parametrize(
    ("flags", "told", "untold"),
    [
        (
            "--pregnant yes --systolic 168 --diastolic 105",
            ["See a physician now", "obstetric"],
            "three different",
        ),
        (
            "--pregnant yes --systolic 142 --diastolic 88",
            ["obstetric review the same day"],
            "three different",
        ),
        ("--systolic 78 --diastolic 46", ["See a physician now", "dangerously low"], "not raised"),
        ("--systolic 88 --diastolic 58", ["Measured: low"], "not raised"),
        ("--age 9 --sex male --systolic 136 --diastolic 88", ["Measured: raised", "118/74"], "not raised"),
        ("--diastolic 85", ["Measured, but not judged"], "not raised"),
        (
            "--bp-medicine yes --systolic 176 --diastolic 104",
            ["not controlled", "Review the treatment"],
            "One reading",
        ),
        (
            f"{ANGINA} --diabetes no --hypertension no --dyslipidaemia no --smoking no",
            ["Needs prompt review: typical angina", "6% estimated", "does not clear"],
            "physician now",
        ),
        (f"{ANGINA} --age 25", ["does not clear", "usual check is an ECG"], "estimated risk"),
        (LARGE, ["does not mean a low risk", "ultrasound of the liver", "three different"], "estimated risk"),
        (f"{LARGE} --age 25", ["does not mean a low risk", "ultrasound of the liver"], "estimated risk"),
        ("--age 25 --height 175 --weight 60 --waist 70", ["No estimate"], "usual check"),
    ],
)
def test_the_terminal_and_the_report_say_the_same(wangzhen, tmp_path, flags, told, untold):
    code, out, _ = wangzhen("screen", *flags.split(), "--pdf", tmp_path / "report.pdf")
    assert code == 0
    for words in (out, pdf_text((tmp_path / "report.pdf").read_bytes())):
        assert [phrase for phrase in told if phrase not in words] == []
        assert untold not in words


def test_angina_stands_above_all_else_on_the_report(wangzhen, tmp_path):
    wangzhen("screen", *ANGINA.split(), "--pdf", tmp_path / "report.pdf")
    words = pdf_text((tmp_path / "report.pdf").read_bytes())
    assert words.index("See a physician soon") < words.index("(angina)") < words.index("No photo")


def test_json_holds_the_alerts_and_the_next_step(wangzhen):
    result = json.loads(wangzhen("screen", *LARGE.split(), "--chest-pain", "typical", "--json")[1])
    assert result["emergency"] is None
    assert [(alert["code"], alert["urgency"]) for alert in result["alerts"]] == [("typical_angina", "soon")]
    assert "ultrasound" in result["risks"]["fatty_liver"]["next_step"]


def test_treated_is_hypertensive(wangzhen, tmp_path):
    def cad(*flags):
        others = f"{ANGINA} --diabetes no --dyslipidaemia no --smoking no --json".split()
        return json.loads(wangzhen("screen", *others, *flags)[1])["risks"]["cad"]["probability"]

    treated = cad("--bp-medicine", "yes", "--hypertension", "no", "--pdf", tmp_path / "report.pdf")
    assert (
        treated == cad("--bp-medicine", "yes") == cad("--hypertension", "yes") > cad("--hypertension", "no")
    )
    assert "Denies diabetes, dyslipidaemia, smoking." in pdf_text((tmp_path / "report.pdf").read_bytes())


@pytest.mark.parametrize(
    "wrong",
    [
        ["--height", "1.7"],
        ["--sex", "2"],
        ["--tongue", "nowhere.jpg"],
        ["--calibration", "nowhere.json"],
        ["--pdf", "/nowhere/report.pdf"],
        ["--name", "王" * 3000, "--pdf", "report.pdf"],
    ],
)
def test_no_error_hides_an_emergency_from_screen(wangzhen, wrong, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, _, told = wangzhen(
        "screen", "--systolic", 200, "--diastolic", 120, "--chest-pain", "unstable", *wrong
    )
    assert code == 2 and len(told.splitlines()) == 3
    assert "See a physician now: chest pain" in told and "See a physician now: blood pressure 200/120" in told


def test_no_error_hides_an_emergency_from_batch(wangzhen, tmp_path):
    rows = [
        "id,height,systolic,diastolic,chest_pain",
        "1,1.7,200,120,unstable",
        "2,170,120,200,",
        "3,x,,,typical",
    ]
    (tmp_path / "in.csv").write_text("\n".join(rows))
    code, _, told = wangzhen("batch", tmp_path / "in.csv", "--out", tmp_path / "out.jsonl")
    first, swapped, angina = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert code == 0 and "Row 2: See a physician now" in told
    assert (
        "metres" in first["error"] and "200/120" in first["emergency"] and "chest pain" in first["emergency"]
    )
    assert "swapped" in swapped["error"] and swapped["emergency"]
    assert angina["error"] and angina["alerts"][0]["code"] == "typical_angina"


def test_a_row_without_its_photo_is_triaged_on_the_pressure_that_it_would_be_screened_on(wangzhen, tmp_path):
    (tmp_path / "in.csv").write_text("id,systolic,diastolic,tongue\n1,26 kPa,80,\n2,26 kPa,80,gone.jpg")
    _, _, told = wangzhen("batch", tmp_path / "in.csv", "--out", tmp_path / "out.jsonl")
    whole, failed = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert "195/80" in whole["emergency"] and failed["error"] and failed["emergency"] == whole["emergency"]
    assert told.count("See a physician now") == 2


def test_the_history_reads_as_a_chinese_record_does(wangzhen, tmp_path):
    flags = "--age 30 --sex female --pregnant yes --diabetes yes --known-cad no --lang zh --pdf"
    wangzhen("screen", *flags.split(), tmp_path / "report.pdf")
    paper = pdf_text((tmp_path / "report.pdf").read_bytes())
    assert all(words in paper for words in ("妊娠期。", "既往有糖尿病史。", "否认冠心病史。"))
    assert "未询问胸痛情况" in wangzhen("screen", "--age", "50", "--sex", "male", "--lang", "zh")[1]


def test_a_batch_that_cannot_start_still_tells_its_emergencies(wangzhen, tmp_path):
    (tmp_path / "in.csv").write_text("id,systolic,diastolic\n1,120,80\n2,210,125\n")
    (tmp_path / "calibration.json").write_text("{")
    files = ("--out", tmp_path / "out.csv", "--calibration", tmp_path / "calibration.json")
    code, _, told = wangzhen("batch", tmp_path / "in.csv", *files)
    assert (code, told.count("See a physician now")) == (2, 1)
    assert "Row 3: See a physician now" in told
