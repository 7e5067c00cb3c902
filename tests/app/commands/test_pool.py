"""From two clinics to a pooled pack, on the command line."""

import io
import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from app.pooling.centre import StudyCentre
from app.records.entities import Consent
from app.records.records import open_records
from app.screening.result import ViewResult
from models.risk.pack import load_pack
from tests.app.pooling.stations import INTAKE, SHARING, seen, station
from tests.app.records.clinic import DOCTOR, PASSWORD, noise_photo
from tests.app.records.conftest import quick_passwords
from tests.models.training.made_up import observation, save_tiny_encoders

__all__ = ["quick_passwords"]
EACH = 22  # patients of a clinic


class MadeUpScreener:
    """A photo's height says which made-up tongue it shows. The odd ones are marked."""

    def examine(self, view, shot):
        number = shot.photo.size[1] - 48
        return SimpleNamespace(
            observation=lambda: observation(view, number, number % 2 == 1), result=ViewResult()
        )


def fill_clinic(folder, numbers):
    with station(folder, folder.name) as records:
        for number in numbers:
            intake = replace(INTAKE, age_years=30.0 + number // 2 * 7 % 40)
            photos = {"tongue": noise_photo(number, 48 + number).original}
            seen(records, f"patient {number}", SHARING, "yes" if number % 2 else "no", intake, photos)


@pytest.fixture
def pool(wangzhen, monkeypatch, tmp_path):
    monkeypatch.setattr("app.commands.pool.Screener", MadeUpScreener)

    def pool(action, data, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
        return wangzhen(
            "pool", action, "--data", tmp_path / data, "--user", DOCTOR, "--password-stdin", *arguments
        )

    return pool


def test_two_clinics_pool_and_a_withdrawal_marks_the_pack(pool, tmp_path):
    pytest.importorskip("timm")
    station(tmp_path / "centre", "centre").close()
    handed, cohort, pack = (tmp_path / name for name in ("centre.wzrecipient", "file.wzcohort", "pack"))
    digits = pool("centre", "centre", handed, "--name", "省中医院", "--contact", "0571")[1].strip()
    training = ("--outcome", "fatty_liver", "--out", pack, "--budget", "quick", "--json")
    assert "No received visit" in pool("train", "centre", *training)[2]
    for place, name in enumerate(("east", "west")):
        fill_clinic(tmp_path / name, range(place * EACH, (place + 1) * EACH))
        assert pool("add", name, handed, "--fingerprint", "1234")[0] == 2
        assert "No recipient is called" in pool("send", name, cohort, "--to", "省中医院")[2]
        assert pool("add", name, handed, "--fingerprint", digits)[0] == 0
        code, out, err = pool("send", name, cohort, "--to", "省中医院")
        assert code == 0 and f"Patients who go in: {EACH}" in err
        assert "first file" in pool("receive", "centre", cohort)[2]
        assert f"New: {EACH}" in pool("receive", "centre", cohort, "--fingerprint", out.rpartition(":")[2])[1]
    assert f"Site west: {EACH} patients, 0 with a face" in pool("status", "centre")[1]

    encoder = save_tiny_encoders(tmp_path / "weights")["resnet34"]
    code, out, _ = pool("train", "centre", *training, "--encoder", f"resnet34={encoder}")
    summary = json.loads(out)
    assert code == 0 and summary["patients"] == 2 * EACH and summary["auc"] > 0.9
    assert "east, west" in (pack / "card.md").read_text("utf-8")

    with open_records(tmp_path / "east", DOCTOR, PASSWORD) as records:
        records.patients.record_consent(records.patients.search("patient")[0].id, Consent(True, True))
    assert "1 withdrawn" in pool("status", "east")[1]
    pool("send", "east", cohort, "--to", "省中医院", "--only-withdrawals")
    assert "Withdrawn and deleted: 1" in pool("receive", "centre", cohort)[1]
    assert not (tmp_path / "centre" / "cache").exists()
    assert "waiting to be sent" in pool("end", "east", "--to", "省中医院")[1]
    assert (
        pool("remove", "centre", "--site", "north")[0] == 2
        and pool("remove", "centre", "--site", "west")[0] == 0
    )
    with open_records(tmp_path / "centre", DOCTOR, PASSWORD) as records:
        assert f"on them: {EACH + 1}" in str(StudyCentre(records).withdrawal_notice(load_pack(pack)))


@pytest.mark.slow
def test_only_training_waits_for_its_libraries():
    program = "import sys, app.commands.pool; print({'sklearn', 'scipy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
