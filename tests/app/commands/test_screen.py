import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from pypdf import PdfReader

from resources import FOLDER
from tests.picture_files import read_picture, write_picture

TONGUE, FACE = FOLDER / "practice/tongue.jpg", FOLDER / "practice/face.jpg"
PATIENT = [
    "--age",
    "58",
    "--sex",
    "male",
    "--height",
    "170",
    "--weight",
    "78",
    "--waist",
    "92",
    "--hip",
    "100",
]


@pytest.fixture
def blurred(tmp_path):
    write_picture(tmp_path / "blurred.jpg", cv2.GaussianBlur(read_picture(TONGUE), (0, 0), 7))
    return tmp_path / "blurred.jpg"


def test_two_photos_become_an_explained_result_and_a_draft(wangzhen, tmp_path):
    pdf = tmp_path / "报告 1.pdf"
    code, out, _ = wangzhen(
        "screen", "--tongue", TONGUE, "--face", FACE, *PATIENT, "--id", "007", "--json", "--pdf", pdf
    )
    result = json.loads(out)
    assert (code, result["id"]) == (0, "007")
    assert result["tongue"]["lab"][1] > result["face"]["lab"][1] > 0  # a tongue is redder than skin
    assert {name: risk["status"] for name, risk in result["risks"].items()} == {
        "fatty_liver": "scored",
        "hypertension": "scored",
        "cad": "abstained",
        "gynaecological": "abstained",
        "organ": "no_model",
    }
    liver = result["risks"]["fatty_liver"]
    assert not liver["uses_photos"]
    explained = liver["explanation"]["base"] + sum(liver["explanation"]["contributions"].values())
    assert explained == pytest.approx(liver["probability"])
    words = " ".join(page.extract_text() for page in PdfReader(pdf).pages)
    assert f"{liver['probability']:.0%} estimated risk" in words
    assert "DRAFT" in words


def test_screening_imports_nothing_of_training_the_window_the_records_or_the_report():
    unwanted = {"torch", "scipy", "shap", "PySide6", "sqlalchemy", "filelock", "reportlab", "app.report"}
    program = f"import sys; from app.cli import main; main(); print({unwanted} & set(sys.modules))"
    command = [sys.executable, "-c", program, "screen", "--tongue", TONGUE, "--face", FACE, *PATIENT]
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "%" in out
    assert out.endswith("set()\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--tongue", FACE], "face"),
        (["--tongue", FACE, "--despite-quality"], "face"),
        (["--tongue", __file__], "not a JPEG"),
        (["--face", "nowhere.jpg"], "no photo"),
        (["--height", "1.7"], "metres"),
        (["--waist", "2.4"], "尺"),
        (["--sex", "x"], "female, male"),
        (["--calibration", __file__], "not a calibration"),
        (["--pdf", FOLDER / "no folder/a.pdf"], "cannot be written"),
        (["--colour"], "unrecognized"),
    ],
)
def test_bad_input_gets_one_line_and_no_result(wangzhen, arguments, cause):
    code, out, err = wangzhen("screen", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_bad_photo_is_analysed_only_by_override(wangzhen, blurred, tmp_path):
    code, out, err = wangzhen("screen", "--tongue", blurred, "--systolic", "190", "--pdf", tmp_path / "a.pdf")
    assert (code, out) == (3, "")
    assert "See a physician now" in err
    assert not (tmp_path / "a.pdf").exists()
    code, out, _ = wangzhen("screen", "--tongue", blurred, "--despite-quality")
    assert code == 0
    assert "analysed by override" in out


def test_a_stained_tongue_gets_no_colour_grade(wangzhen):
    plain, stained = (
        json.loads(wangzhen("screen", "--tongue", TONGUE, "--json", *flag)[1])["tongue"]["findings"]
        for flag in ([], ["--stained"])
    )
    assert plain["coating_colour"]["value"] is not None
    assert stained["coating_colour"]["value"] is None


@pytest.mark.parametrize(("view", "photo"), [("tongue", TONGUE), ("face", FACE)])
def test_resolution_changes_no_colour(wangzhen, tmp_path, view, photo):
    labs = []
    for scale in (0.75, 3.27):
        resized = cv2.resize(read_picture(photo), None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        write_picture(tmp_path / "a.jpg", resized)
        labs.append(json.loads(wangzhen("screen", f"--{view}", tmp_path / "a.jpg", "--json")[1])[view]["lab"])
    assert np.abs(np.subtract(*labs)).max() < 0.4


def test_check_gives_a_line_for_each_photo(wangzhen, blurred):
    code, out, _ = wangzhen("check", "--view", "tongue", TONGUE, blurred, FACE, "--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert code == 3
    assert [(line["ok"], [p["code"] for p in line["problems"]][:1]) for line in lines] == [
        (True, []),
        (False, ["blurred"]),
        (False, ["wrong_view"]),
    ]
    assert wangzhen("check", "--view", "face", FACE)[0] == 0
    assert wangzhen("check", "--view", "face", FACE, __file__)[0] == 2


def test_segment_writes_masks_at_the_photos_size(wangzhen, tmp_path):
    assert wangzhen("segment", "--view", "tongue", TONGUE, FACE, "--out", tmp_path / "t")[0] == 0
    assert wangzhen("segment", "--view", "face", FACE, "--out", tmp_path / "f")[0] == 0
    tongue, none, face = (
        read_picture(tmp_path / name, -1) for name in ("t/tongue.png", "t/face.png", "f/face.png")
    )
    assert tongue.shape == none.shape == face.shape == read_picture(FACE).shape[:2]
    assert [np.unique(mask).tolist() for mask in (tongue, none, face)] == [[0, 255], [0], list(range(8))]


def test_segment_overwrites_neither_a_photo_nor_another_mask(wangzhen, tmp_path):
    photo = tmp_path / "tongue.png"
    write_picture(photo, read_picture(TONGUE))
    before = photo.read_bytes()
    assert wangzhen("segment", "--view", "tongue", photo, "--out", tmp_path)[0] == 2
    assert wangzhen("segment", "--view", "tongue", photo, TONGUE, "--out", tmp_path / "masks")[0] == 2
    assert photo.read_bytes() == before


def test_plain_text_says_why_it_cannot_tell(wangzhen):
    _, out, _ = wangzhen("screen", "--tongue", TONGUE, "--stained")
    reason = out.split("Coating colour: cannot tell\n")[1].splitlines()[0]
    assert reason.startswith("    ") and "stain" in reason
