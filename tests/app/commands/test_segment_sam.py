import pytest

from tests.benchmarks.tongue_masks import biohit, iou, true_mask
from tests.picture_files import read_picture

pytest.importorskip("segment_anything")


def test_real_sam_outlines_a_tongue_by_itself(wangzhen, datasets, tmp_path):
    source = biohit(datasets)[1]
    chart = datasets / "charts/usable/booth.png"
    code, _, _ = wangzhen(
        "segment", "--view", "tongue", "--engine", "sam", source.photo, chart, "--out", tmp_path
    )
    mask, none = (read_picture(tmp_path / f"{path.stem}.png", 0) for path in (source.photo, chart))
    assert code == 0
    assert iou(mask == 255, true_mask(source)) > 0.9
    assert not none.any()


def test_missing_weights_get_one_line(wangzhen, tmp_path):
    flags = ("--engine", "medsam", "--weights", tmp_path / "none.safetensors", "--out", tmp_path)
    code, _, error = wangzhen("segment", "--view", "tongue", "a.jpg", *flags)
    assert (code, len(error.splitlines())) == (2, 1)
    assert "none.safetensors is missing" in error
