import json

import numpy as np
import pytest
from PIL import Image

from devices.calibration import load_calibration
from devices.cameras.practice import draw_chart
from devices.photo import read_photo
from resources import FOLDER
from tests.devices.cameras.pictures import with_exif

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


def test_a_chart_without_exif_calibrates_only_its_own_cameras_photos(tmp_path, wangzhen):
    def dimmed(rgb):
        return Image.fromarray((255 * (rgb / 255) ** 1.3).astype(np.uint8))

    def screen(photo, *options):
        return wangzhen("screen", "--json", "--tongue", tmp_path / photo, *options)

    rgb, option = read_photo(FOLDER / "practice/tongue.jpg").rgb, ("--calibration", tmp_path / "c.json")
    dimmed(draw_chart(rgb.shape[1::-1])).save(tmp_path / "chart.jpg", quality=95)
    dimmed(rgb).save(tmp_path / "own.jpg")
    Image.fromarray(rgb[::2, ::2]).save(tmp_path / "other.jpg")
    (tmp_path / "canon.jpg").write_bytes(with_exif((tmp_path / "own.jpg").read_bytes()))
    assert wangzhen("calibrate", tmp_path / "chart.jpg", "--out", option[1])[0] == 0

    assert json.loads(screen("own.jpg", *option)[1])["tongue"]["calibrated"]
    plain, other = (json.loads(screen("other.jpg", *options)[1])["tongue"] for options in ((), option))
    assert not other["calibrated"] and other["lab"] == plain["lab"]
    code, _, error = screen("canon.jpg", *option)
    assert code == 2 and "names no camera" in error


def test_a_charts_cast_is_not_taken_out_of_a_photo_that_lacks_it(chart, tmp_path, wangzhen):
    wangzhen("calibrate", chart, "--out", tmp_path / "c.json")
    _, out, _ = wangzhen(
        "screen", "--tongue", FOLDER / "practice/tongue.jpg", "--calibration", tmp_path / "c.json"
    )
    assert "Colour not calibrated" in out and "same camera" in " ".join(out.split())


def test_a_refused_chart_leaves_the_old_file(chart, tmp_path, wangzhen):
    out = tmp_path / "c.json"
    wangzhen("calibrate", chart, "--out", out)
    old = out.read_bytes()
    code, said, _ = wangzhen("calibrate", FOLDER / "practice/face.jpg", "--out", out, "--lang", "zh")
    assert code == 3
    assert "未找到色卡" in said
    assert out.read_bytes() == old


@pytest.mark.parametrize("flags", [["--valid-hours", "nan"], ["--out", "{chart}"], ["--out", "{chart}/c"]])
def test_bad_input_gets_one_line(chart, wangzhen, flags):
    before = chart.read_bytes()
    code, _, error = wangzhen("calibrate", chart, *(flag.format(chart=chart) for flag in flags))
    assert (code, len(error.splitlines())) == (2, 1)
    assert chart.read_bytes() == before
