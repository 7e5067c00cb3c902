import json
import shutil

import msgspec
import pytest

from app.screening.result import ViewResult
from devices.calibration.flesh import shipped_mixtures
from models.findings.clinic_grades import OwnGrade
from models.findings.linear import LinearGrader
from models.measurements.noise import noise
from models.measurements.versions import current_version
from models.risk.pack import BUNDLED, load_pack, write_pack
from models.risk.photo.compatibility import require_compatible
from models.training.data.observations import photo_key
from resources import FOLDER, weights
from resources.digests import file_digest
from resources.language import UserError
from tests.models.training.made_up import case

TONGUE = FOLDER / "practice" / "tongue.jpg"
PARTS = ("tongue_segmenter", "tongue_bearing", "surface_reader", "findings", "flesh", "packs")


@pytest.fixture(autouse=True)
def restart(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "_home", lambda: tmp_path / "用户")
    weights._chosen.cache_clear()
    yield weights._chosen.cache_clear
    weights._chosen.cache_clear()


@pytest.fixture
def rebuilt(tmp_path):
    """The shipped networks, with grades, noise and mixtures that differ."""

    def make(trial=False):
        folder = tmp_path / "新权重"
        for part in PARTS:
            shutil.copytree(FOLDER / part, folder / part, ignore=shutil.ignore_patterns(".*"))
        grades = json.loads((folder / "findings/grades.json").read_bytes()) | {"cracks": None}
        content = {"findings/grades.json": grades, "findings/noise.json": {"face.lab_l": 9}}
        for name, value in (content | {"flesh/mixtures.json": []}).items():
            (folder / name).write_text(json.dumps(value))
        files = {it.relative_to(folder).as_posix(): file_digest(it) for it in folder.rglob("*.*")}
        record = weights.WeightsRecord(trial=trial, made="2027-01-04", data=(), files=files)
        (folder / weights.RECORD).write_bytes(msgspec.json.encode(record))
        return folder

    return make


def cracks(wangzhen):
    return json.loads(wangzhen("screen", "--tongue", TONGUE, "--json")[1])["tongue"]["findings"]["cracks"][
        "value"
    ]


def test_chosen_weights_are_used_from_the_next_start_until_the_shipped_are(wangzhen, rebuilt, restart):
    assert "research use" in wangzhen("weights")[1]
    folder = rebuilt()
    assert wangzhen("weights", "use", folder)[0] == 0
    shutil.rmtree(folder)
    assert cracks(wangzhen) == "none"
    restart()
    assert cracks(wangzhen) is None and noise("face.lab_l") == 9 and not len(shipped_mixtures())
    assert "do not describe them" in wangzhen("weights")[1]
    assert wangzhen("weights", "shipped")[0] == 0
    restart()
    assert noise("face.lab_l") < 9 and len(shipped_mixtures())


def test_whatever_was_made_with_other_weights_notices_in_both_directions(rebuilt, tmp_path):
    def made(name):
        folder = shutil.copytree(BUNDLED / "fatty_liver", tmp_path / name)
        photos = {"views": ("tongue",), "measurements_version": current_version()}
        write_pack(folder, msgspec.structs.replace(load_pack(folder).manifest, **photos))
        grade = OwnGrade("cracks", False, LinearGrader((), {"light": (1.0,)}), (), current_version())
        return ViewResult(measurements={"tongue.lab_l": 60}), grade, photo_key(case(1), "tongue"), folder

    both = (weights.Weights(FOLDER), weights.read_weights(rebuilt()))
    for before, after in (both, both[::-1]):
        with weights.borrowing(before):
            result, grade, key, folder = made(before.name)
            assert not (result.outdated("tongue") or grade.outdated) and current_version() < 2**53
            require_compatible(load_pack(folder))
        with weights.borrowing(after):
            assert not result.without_outdated("tongue").measurements and grade.outdated
            assert key != photo_key(case(1), "tongue")
            with pytest.raises(UserError, match="other weights"):
                require_compatible(load_pack(folder))


def test_trial_weights_can_be_tried_and_in_no_way_used(wangzhen, rebuilt, restart, tmp_path):
    folder = rebuilt(trial=True)
    code, out, _ = wangzhen("weights", "try", folder, "--tongue", TONGUE)
    first, *_, last = out.splitlines()
    assert code == 0 and "TRIAL" in first and "TRIAL" in last and "not proved reliable" in out
    code, _, error = wangzhen("weights", "use", folder)
    assert code == 2 and "trial weights" in error and not (tmp_path / "用户").exists()
    shutil.copytree(folder, tmp_path / "用户" / "copied")
    (tmp_path / "用户" / "in-use").write_text("copied")
    restart()
    code, _, error = wangzhen("screen", "--tongue", TONGUE)
    assert code == 2 and "trial weights" in error


def test_damaged_weights_stop_the_screening_and_can_be_left(wangzhen, rebuilt, restart):
    copy = weights.choose(weights.read_weights(rebuilt()))
    (copy.folder / "tongue_bearing/bearing.onnx").write_bytes(b"")
    restart()
    code, _, error = wangzhen("screen", "--tongue", TONGUE)
    assert code == 2 and "bearing.onnx has changed" in error
    assert wangzhen("weights", "shipped")[0] == 0 and cracks(wangzhen) == "none"


def test_a_record_cannot_name_a_file_outside_its_folder(wangzhen, tmp_path):
    (tmp_path / "set").mkdir()
    (outside := tmp_path / "other").touch()
    record = {"trial": False, "made": "", "data": [], "files": {"../other": file_digest(outside)}}
    (tmp_path / "set" / weights.RECORD).write_text(json.dumps(record))
    code, _, error = wangzhen("weights", "use", tmp_path / "set")
    assert code == 2 and "no finished set" in error
