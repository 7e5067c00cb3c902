import json

import numpy as np
import pytest
from PIL import Image

from devices.calibration import load_calibration
from devices.calibration.practice import draw_chart
from devices.photo import read_photo
from resources import FOLDER

TINT = (1.0, 0.92, 0.8)


@pytest.fixture
def chart(tmp_path):
    Image.fromarray((draw_chart() * TINT).astype(np.uint8)).save(tmp_path / "色卡.png")
    return tmp_path / "色卡.png"


def test_a_calibration_takes_the_tint_out_of_a_screening(chart, tmp_path, wangzhen):
    code, out, _ = wangzhen("calibrate", chart, "--out", tmp_path / "c.json", "--json")
    result = json.loads(out)
    assert (code, result["ok"], result["reason"], len(result["patches"])) == (0, True, None, 24)
    assert result["delta_e00"]["leave_one_out"] < 1 < 5 < result["delta_e00"]["before"]
    assert load_calibration(tmp_path / "c.json").grades_colour

    true, tinted = FOLDER / "practice/tongue.jpg", tmp_path / "tinted.png"
    Image.fromarray((read_photo(true).rgb * TINT).astype(np.uint8)).save(tinted)

    def lab(*arguments):
        _, out, _ = wangzhen("screen", "--json", "--despite-quality", "--tongue", *arguments)
        return np.array(json.loads(out)["tongue"]["lab"])

    expected = lab(true)
    assert np.linalg.norm(lab(tinted) - expected) > 5
    assert np.linalg.norm(lab(tinted, "--calibration", tmp_path / "c.json") - expected) < 1.5


def test_a_refused_chart_leaves_the_old_file(tmp_path, wangzhen):
    out = tmp_path / "c.json"
    out.write_text("old")
    code, said, _ = wangzhen("calibrate", FOLDER / "practice/face.jpg", "--out", out, "--lang", "zh")
    assert code == 3
    assert "未找到色卡" in said
    assert out.read_text() == "old"


@pytest.mark.parametrize("flags", [["--valid-hours", "nan"], ["--out", "{chart}"], ["--out", "{chart}/c"]])
def test_bad_input_gets_one_line(chart, wangzhen, flags):
    before = chart.read_bytes()
    code, _, error = wangzhen("calibrate", chart, *(flag.format(chart=chart) for flag in flags))
    assert (code, len(error.splitlines())) == (2, 1)
    assert chart.read_bytes() == before
