import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.segmentation.labelme import read_labelme, to_labelme
from resources.language import UserError

discs = st.tuples(st.integers(0, 239), st.integers(0, 199), st.integers(12, 90), st.integers(0, 7))
SQUARE = {"label": "舌体", "points": [[10, 10], [29.6, 10], [29.6, 29.9], [10, 29.9]], "description": ""}


def written(folder, **changes):
    document = {"shapes": [SQUARE], "imagePath": "..\\图片\\a.jpg", "imageWidth": 50, "imageHeight": 40}
    (folder / "a.json").write_text(json.dumps(document | changes), "utf-8")
    return folder / "a.json"


@given(st.lists(discs, max_size=6))
def test_regions_holes_and_islands_come_back_but_for_their_edges(tmp_path_factory, drawn):
    labels = np.zeros((200, 240), np.uint8)
    for x, y, radius, label in [(120, 100, 80, 7), (120, 100, 50, 0), *drawn, (120, 100, 20, 4)]:
        cv2.circle(labels, (x, y), radius, label, cv2.FILLED)
    path = tmp_path_factory.mktemp("labelme") / "a.json"
    path.write_bytes(to_labelme("face", labels, "a.png"))
    photo, again = read_labelme(path, "face")
    away_from_edges = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((3, 3))) == 0
    assert photo == path.with_name("a.png")
    assert np.array_equal(again[away_from_edges], labels[away_from_edges])


def test_a_file_drawn_in_labelme_on_windows_is_read(tmp_path):
    photo, labels = read_labelme(written(tmp_path), "tongue")
    assert photo == tmp_path / "../图片/a.jpg"
    assert labels.shape == (40, 50)
    assert cv2.boundingRect(labels) == (10, 10, 21, 21)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"imageWidth": 10**6}, "imageWidth"),
        ({"shapes": [SQUARE | {"shape_type": "circle"}]}, "circle"),
        ({"shapes": [SQUARE | {"label": "lip"}]}, "no polygon labelled tongue"),
    ],
)
def test_a_file_that_would_teach_a_wrong_mask_is_refused(tmp_path, changes, cause):
    with pytest.raises(UserError, match=cause):
        read_labelme(written(tmp_path, **changes), "tongue")
