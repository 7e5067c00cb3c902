import io
import os
import stat
import subprocess
import sys
import time

import pytest

from app.records.records import open_records
from app.records.storage import keyring
from app.tables.reader import read_table
from resources import FOLDER
from tests.app.records.archive import take
from tests.app.records.clinic import DOCTOR, NAME, PASSWORD, QUICK_SCRYPT, found, path_of, readable
from tests.windows import needs_modes

TONGUE = FOLDER / "practice" / "tongue.jpg"
KILLED_EXPORT = """
import os, sys
from pathlib import Path
from app.records.records import open_records
from app.transfer.export import export
steps = iter(range(2))
records = open_records(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
export(records.session, Path(sys.argv[4]), True, step=lambda: next(steps, None) is None and os._exit(9))
"""


@pytest.fixture
def run(tmp_path, monkeypatch, wangzhen):
    def run(*words):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
        return wangzhen("records", *words, "--data", tmp_path / "data", "--user", DOCTOR, "--password-stdin")

    monkeypatch.setattr(keyring, "SCRYPT_COST", QUICK_SCRYPT)
    found(tmp_path / "data")[0].close()
    return run


def test_the_import_tells_its_columns_first_and_an_emergency_in_a_bad_row(run, tmp_path):
    rows = "编号,体重,腰围,身高,血压,籍贯\n1,156,92,170,120/80,福建\n2,,,1.7,200/120,\n"
    (tmp_path / "t.csv").write_text(rows, "utf-8")
    status, out, errors = run("import", tmp_path / "t.csv")
    assert (status, out) == (2, "1 imported, 0 updated, 0 already known, 1 refused.\n")
    columns, remarks = errors.split("Row ", 1)
    assert all(heading in columns for heading in ("编号", "体重", "血压", "籍贯"))
    assert "Was it given in 斤" in remarks and "Row 3: 2: See a physician now" in remarks
    assert "metres" in remarks and "Rows with an emergency: 1." in remarks


@pytest.mark.parametrize("how", [(), ("--identified",)])
def test_a_lost_photo_is_named_left_out_and_mended_by_its_original(run, tmp_path, how):
    (tmp_path / "t.csv").write_text(
        f"id,name,training_consent,tongue\n1,甲,是,{TONGUE}\n2,乙,是,{TONGUE}", "utf-8"
    )
    assert run("import", tmp_path / "t.csv", "--despite-quality")[0] == 0
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as records:
        (visit,) = records.visits.history(records.patients.by_number("2").id)
        os.unlink(path_of(records, visit.photos["tongue"]))  # noqa: PTH108
    status, out, errors = run("export", tmp_path / "first.csv", *how)
    assert status == 2 and "incomplete: 1 of" in out
    assert errors.startswith("乙 · No. 2, visit of") and "tongue photo is missing" in errors
    assert sorted(bool(row["tongue"]) for row in read_table(tmp_path / "first.csv").rows) == [False, True]
    assert run("import", tmp_path / "t.csv")[:2] == (
        0,
        "0 imported, 1 updated, 1 already known, 0 refused.\n",
    )
    assert run("export", tmp_path / "second.csv", *how)[0] == run("verify")[0] == 0
    assert len(list(tmp_path.glob("second_photos/*"))) == 2


@pytest.fixture
def filled(run, tmp_path):
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as records:
        take(records, "id,name,tongue", *(f"{number},{NAME},{number}.jpg" for number in range(4)))


@needs_modes
def test_an_export_is_private_and_replaces_nothing(run, filled, tmp_path):
    assert run("export", tmp_path / "new" / "out" / "all.xlsx", "--identified")[0] == 0
    made = [tmp_path / "new", *(tmp_path / "new").rglob("*")]
    assert len(made) == 8
    assert {(it.is_dir(), stat.S_IMODE(it.stat().st_mode)) for it in made} == {(True, 0o700), (False, 0o600)}
    before = (tmp_path / "table.csv").read_bytes()
    for words in (
        ("export", tmp_path / "table.csv"),
        ("masks", tmp_path / "table.csv"),
        ("masks", tmp_path / "new"),
    ):
        status, _, error = run(*words)
        assert status == 2 and "already exists" in error
    assert (tmp_path / "table.csv").read_bytes() == before


def test_a_killed_export_leaves_nothing_readable(filled, tmp_path):
    (out := tmp_path / "out").mkdir()
    words = tmp_path / "data", DOCTOR, PASSWORD, out / "all.csv"
    assert subprocess.run([sys.executable, "-c", KILLED_EXPORT, *words], cwd=FOLDER.parent).returncode == 9
    for _ in range(200):  # the process that sweeps up outlives it
        if not list(out.iterdir()):
            break
        time.sleep(0.05)
    assert not list(out.iterdir()) and readable([tmp_path], NAME)
