"""`wangzhen train` for a second outcome, and under torchrun, beside one plain run."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from app.cli import main
from app.commands.train import KEPT
from tests.app.commands.tables import flushed, write
from tests.models.training import processes
from tests.models.training.made_up import save_tiny_encoders

pytest.importorskip("timm")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The command up to its outcome, and the pack that it wrote for `flush`."""
    folder = tmp_path_factory.mktemp("first")
    with Path(flushed(folder, 0)).open(encoding="utf-8") as file:
        rows = [row | {"other": row["flush"] and int(row["id"]) // 2 % 2} for row in csv.DictReader(file)]
    encoder = save_tiny_encoders(folder / "weights")["resnet18"]
    command = ("train", write(folder / "two.csv", rows), "--encoder", f"resnet18={encoder}", "--json")
    command += ("--despite-quality", "--budget", "quick", "--outcome")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "2")  # so photos are read on threads, and fits are made in forks
        assert main([*command, "flush", "--out", str(folder / "packs/a"), "--lang", "en"]) == 0
    return command, folder / "packs/a"


def test_a_second_outcome_opens_no_photo_and_loads_no_encoder(first, tmp_path, wangzhen, monkeypatch):
    command, pack = first
    shutil.copytree(pack.with_name(KEPT), tmp_path / KEPT)
    for costly in (
        "app.screening.screener.Screener.examine",
        "models.training.networks.pretrained.load_encoder",
    ):
        monkeypatch.setattr(costly, lambda *_, name=costly: pytest.fail(f"{name} was called"))
    code, printed, told = wangzhen(*command, "other", "--out", tmp_path / "b")
    assert (code, json.loads(printed)["patients"]) == (0, 40) and f"{KEPT} keeps" in told
    assert {path.name for path in tmp_path.iterdir()} == {"b", KEPT}
    (encoder,) = pack.glob("encoder-*")
    assert (tmp_path / "b" / encoder.name).read_bytes() == encoder.read_bytes()


def test_two_processes_write_the_pack_that_one_does(first, tmp_path):
    (command, pack), out = first, tmp_path / "packs/a"
    done = processes.wangzhen(*command, "flush", "--out", out, "--no-cache", meeting=tmp_path / "meeting")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["left_out"] == done.stderr.count("lost.png") == 1, "one process prints"
    assert list(out.parent.iterdir()) == [out]
    for file in pack.iterdir():
        if file.suffix != ".pdf" and file.name != "manifest.json":  # which hold the time
            assert (out / file.name).read_bytes() == file.read_bytes(), file.name
