"""Photos as they really come, through the command line."""

import json

import numpy as np
import pytest
from PIL import Image

from devices.photo import read_photo
from resources import FOLDER
from tests.picture_files import read_picture

pytestmark = pytest.mark.slow


def tongue(wangzhen, *arguments):
    code, out, error = wangzhen("screen", "--json", "--tongue", *arguments)
    assert code == 0, error
    return json.loads(out)["tongue"]


@pytest.mark.parametrize("name", ["webp-named.jpg", "avif-named.jpg", "p3-nclx.heic"])
def test_another_format_or_colour_space_gives_the_clean_result(wangzhen, datasets, name):
    clean, other = (tongue(wangzhen, datasets / "faults" / each) for each in ("clean.jpg", name))
    assert other["lab"] == pytest.approx(clean["lab"], abs=0.7)
    assert other["findings"]["body_colour"]["value"] == clean["findings"]["body_colour"]["value"]


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [("hdr-pq.hif", 2, "HDR"), ("grey.jpg", 3, "black and white"), ("upside-down.jpg", 3, "upside down")],
)
def test_a_photo_that_cannot_be_graded_gets_its_cause(wangzhen, datasets, name, status, cause):
    code, _, error = wangzhen("screen", "--tongue", datasets / "faults" / name)
    assert code == status and cause in error


def test_no_override_grades_a_grey_photo(wangzhen, tmp_path):
    Image.open(FOLDER / "practice/tongue.jpg").convert("L").save(tmp_path / "grey.jpg")
    code, _, error = wangzhen("screen", "--despite-quality", "--tongue", tmp_path / "grey.jpg")
    assert code == 3 and "black and white" in error


def test_a_mask_lies_on_a_turned_photo_as_the_photo_does(wangzhen, tmp_path):
    rgb = read_photo(FOLDER / "practice/tongue.jpg").rgb
    for name, pixels in (("up.jpg", rgb), ("side.jpg", np.rot90(rgb))):
        Image.fromarray(pixels).save(tmp_path / name)
    wangzhen(
        "segment", "--view", "tongue", tmp_path / "up.jpg", tmp_path / "side.jpg", "--out", tmp_path / "m"
    )
    up, side = (read_picture(tmp_path / "m" / name, 0) > 0 for name in ("up.png", "side.png"))
    assert (np.rot90(up) & side).sum() > 0.85 * (np.rot90(up) | side).sum()
