import io
import json
import shutil
import tempfile
from datetime import date

import numpy as np
import pytest
from PIL import Image, ImageFilter

from app.records.access.rights import Role
from app.records.entities import Consent, VisitState
from app.records.records import open_records
from app.records.storage import keyring
from app.tables.reader import read_table
from resources import FOLDER
from tests.app.records.clinic import DOCTOR, NAME, PASSWORD, QUICK_SCRYPT, flip, readable

ARCHIVE = f"""病历号,姓名,性别,年龄,体重(斤),就诊日期,舌象照片,面象照片,同意用于训练,脂肪肝,描述
00731,{NAME},女,93,110,2025年3月5日,照片\\tongue.jpg,照片\\face.jpg,是,是,住在幸福路
00731,{NAME},女,94,108,2026年3月5日,,,是,,
00732,=1+1,男,40,150,2026年3月6日,照片\\tongue.jpg,,,否,
"""


@pytest.fixture
def records(tmp_path, monkeypatch, wangzhen):
    """Runs the command, and gives its exit code, output and errors."""

    def run(*words, secret=PASSWORD, data="data", user=DOCTOR):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{secret}\n"))
        given = ["--data", str(tmp_path / data), "--user", user, "--password-stdin"]
        return wangzhen("records", *words, *given)

    monkeypatch.setattr(keyring, "SCRYPT_COST", QUICK_SCRYPT)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    status, out, _ = run("init")
    assert status == 0
    run.code = out.strip()
    return run


@pytest.fixture
def archive(tmp_path):
    shutil.copytree(FOLDER / "practice", tmp_path / "archive" / "照片")
    (tmp_path / "archive" / "旧.csv").write_bytes(ARCHIVE.encode("gb18030"))
    return tmp_path / "archive" / "旧.csv"


def counts(records, **given):
    status, out, _ = records("verify", "--json", **given)
    found = json.loads(out)
    assert (status, found["ok"]) == (0, True)
    return found["patients"], found["visits"]


def test_import_again_adds_nothing_and_takes_corrections(records, archive, tmp_path):
    assert records("import", archive, "--despite-quality")[:2] == (
        0,
        "3 imported, 0 updated, 0 already known, 0 refused.\n",
    )
    assert records("import", archive)[1].startswith("0 imported, 0 updated, 3 already known")
    archive.write_bytes(ARCHIVE.replace("94,108", "94,106").encode())
    assert records("import", archive)[1].startswith("0 imported, 1 updated, 2 already known")
    assert counts(records) == (2, 3)
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as opened:
        patient = opened.patients.by_number("00731")
        first, second = opened.visits.history(patient.id)
        assert (first.opened_at.date(), first.state, first.intake.weight_kg) == (
            date(2025, 3, 5),
            VisitState.IMPORTED,
            55,
        )
        assert second.intake.weight_kg == second.screening.intake.weight_kg == 53
        assert opened.visits.original(first.photos["face"]) == (FOLDER / "practice" / "face.jpg").read_bytes()
        assert first.photos["face"].calibration is None and opened.visits.today() == []
        assert opened.cohort.counts("fatty_liver").by_outcome == {"yes": 1}
        opened.patients.record_consent(patient.id, Consent(True, False))
        opened.refiling.erase(opened.patients.by_number("00732").id)
    records("import", archive, "--despite-quality")  # undoes neither the withdrawal nor the erasure
    assert counts(records) == (1, 2)
    assert records("export", tmp_path / "none.csv")[1].startswith("Exported 0")


def test_import_names_each_bad_row_and_goes_on(records, archive):
    photos = archive.parent / "照片"
    (photos / "cut.jpg").write_bytes((photos / "tongue.jpg").read_bytes()[:3000])
    Image.open(photos / "face.jpg").filter(ImageFilter.GaussianBlur(14)).save(photos / "blurred.jpg")
    archive.write_text("id,name,face\n1,甲,照片/blurred.jpg\n2,乙,\n", "utf-8")
    assert records("import", archive)[0] == 3 and counts(records) == (1, 1)
    archive.write_text(
        "id,name,face,cad\n1,甲,照片/blurred.jpg\n2,丙,照片/face.jpg\n3,丁,照片/cut.jpg\n4,戊,gone.jpg\n5,己,,maybe\n",
        "utf-8",
    )
    status, _, errors = records("import", archive, "--despite-quality")
    causes = (
        "Row 3: Record number 2 belongs",
        "Row 4: The photo cut.jpg",
        "Row 5: There is no photo",
        "Row 6: cad must",
    )
    lines = [line for line in errors.splitlines() if line.startswith("Row ")]
    assert status == 2 and all(line.startswith(cause) for line, cause in zip(lines, causes, strict=True))
    assert counts(records) == (2, 2)


def test_exports_tell_only_what_they_should_and_the_store_tells_nothing(records, archive, tmp_path):
    records("import", archive, "--despite-quality")
    assert records("export", tmp_path / "out" / "plain.csv")[0] == 0
    words = (tmp_path / "out" / "plain.csv").read_text("utf-8-sig")
    assert not [told for told in (NAME, "00731", "幸福路", "03-05", "1+1") if told in words]
    first, second = read_table(tmp_path / "out" / "plain.csv").rows
    assert (first["age"], first["year"], first["fatty_liver"], first["id"]) == (
        "90",
        "2025",
        "yes",
        second["id"],
    )
    (only,) = (tmp_path / "out" / "plain_photos").iterdir()
    with Image.open(only) as cut, Image.open(FOLDER / "practice" / "tongue.jpg") as whole:
        assert only == first.photo("tongue") and not cut.getexif() and cut.width < 0.8 * whole.width
        lit = np.asarray(cut).any(axis=2)
        assert 0.5 < lit.mean() < 0.95 and not lit[-1, 0]
    assert "already exists" in records("export", tmp_path / "out" / "plain.csv")[2]
    assert "inside the folder" in records("export", tmp_path / "data" / "leak.csv")[2]

    records("export", tmp_path / "out" / "all.xlsx", "--identified")
    records("export", tmp_path / "out" / "own", "--patient", "00732")
    assert [row["name"] for row in read_table(tmp_path / "out" / "own" / "visits.csv").rows] == ["=1+1"]
    records("init", data="second")
    records("import", tmp_path / "out" / "all.xlsx", "--despite-quality", data="second")
    assert counts(records, data="second") == (2, 3)
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as opened:
        actions = [entry.action for entry in opened.audit.entries("00732")]
        assert (actions.count("exported_identified"), actions.count("exported")) == (2, 0)
        assert not readable([tmp_path / "data", tmp_path / "temporary"], NAME, DOCTOR, "00731", "幸福路")
    assert readable([tmp_path / "out"], NAME)  # so the search can find


def test_backup_restore_and_a_forgotten_password(records, archive, tmp_path):
    archive.write_text("id,age\n1,40\n", "utf-8")
    records("import", archive)
    assert records("backup", tmp_path / "b.wzb")[0] == 0
    assert records("restore", tmp_path / "b.wzb", data="by password")[0] == 0
    assert records("restore", tmp_path / "b.wzb", data="by code", secret=records.code)[0] == 0
    assert records("recover", data="by code", secret=f"{records.code}\na new password")[0] == 0
    assert (
        counts(records, data="by password")
        == counts(records, data="by code", secret="a new password")
        == (1, 1)
    )


def test_each_refusal_is_one_line_and_exit_2(records, archive, tmp_path):
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as opened:
        opened.accounts.add("Nurse", PASSWORD, [Role.NURSE])
    for (status, out, error), cause in (
        (records("import", archive, user="Nurse"), "Only an administrator"),
        (records("init"), "already records"),
        (records("init", data="new", secret="short"), "at least 8"),
        (records("verify", secret="wrong password"), "password is wrong"),
        (records("verify", data="nowhere"), "no records"),
        (records("restore", archive, data="new"), "not a backup"),
        (records("restore", tmp_path / "gone", data="new"), "not a backup"),
        (records("backup", archive), "already exists"),
        (records("backup", archive / "below a file"), "cannot be"),
        (records("export", tmp_path / "x.doc"), "must end in"),
    ):
        assert (status, out, error.count("\n")) == (2, "", 1) and cause in error
    flip(tmp_path / "data" / "records.db", 100)
    status, out, _ = records("verify", "--json")
    assert (status, json.loads(out)["ok"]) == (2, False)
