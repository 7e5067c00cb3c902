"""Validating from the Models page, with a pack that reads no photo and so is quickly made and run."""

import os
import shutil
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QFileDialog, QLabel, QLineEdit

from app.packs.library import PackLibrary
from app.packs.stops import Stop, save_stop
from app.packs.training import train_pack
from app.ui.models.dialogs import ActivateDialog, ValidateDialog
from models.intake import parse_intake
from models.risk.pack import MANIFEST, load_pack, write_pack
from models.training.data.cohort import Case
from models.training.data.membership import FILE, OWN_PATIENT
from models.training.job import Job
from resources.language import Language, Text
from tests.app.commands.tables import write
from tests.app.ui.driver import click, until
from tests.models.training.made_up import MemoryCache

LONG = 600  # seconds; validation yields to everything else on the machine


def patients(seed, count, day=None, marked=True):
    """The mark needs a wide waist in the old and a narrow one in the young, which no regression finds."""
    random = np.random.default_rng(seed)
    bodies = random.uniform((30, 150, 55, 70, 88), (70, 180, 75, 100, 108), (count, 5)).round(1).tolist()
    return [
        dict(zip(("age", "height", "weight", "waist", "hip"), (round(body[0]), *body[1:]), strict=True))
        | {"id": f"{seed}-{number}", "date": day or date.today()}
        | {
            "mark": "yes"
            if ((body[3] - 85) * (body[0] - 50) > 0 if marked else random.random() < 0.5)
            else "no"
        }
        for number, body in enumerate(bodies)
    ]


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    pytest.importorskip("timm")
    fields = ("age", "height", "weight", "waist", "hip")
    cases = [
        Case(row["id"], parse_intake({name: row[name] for name in fields}), row["mark"], {}, lambda views: {})
        for row in patients(0, 400)
    ]
    job = Job("mark", tmp_path_factory.mktemp("packs") / "mark")
    trained = train_pack(cases, job, MemoryCache(), Language("en"), lambda progress: None)
    assert trained.manifest.validation.usable, str(trained.manifest.validation.reason)
    return trained.folder


def shown(page, kind):
    return until(lambda: next((it for it in page.findChildren(kind) if it.isVisible()), None))


def start(page, table):
    until(lambda: page.packs.validate.isVisible() and not page.background.busy)
    click(page.packs.validate)
    dialog = shown(page, ValidateDialog)
    click(dialog.action)
    assert "Choose the table" in dialog.banner.text()
    click(dialog.choose["table"])
    chooser = shown(page, QFileDialog)
    chooser.findChild(QLineEdit, "fileNameEdit").setText(table)
    chooser.accept()
    click(dialog.action)


def validate(page, table):
    start(page, table)
    until(lambda: not page.training and not page.background.busy, LONG)
    return page.banner.text()


def test_each_try_counts_and_only_other_patients_can_pass_a_pack(
    open_page, records, pack, tmp_path, monkeypatch
):
    (tmp_path / "torch.py").write_text("raise ImportError('validation must do without torch')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    page, library, own = open_page(), PackLibrary(records.folder), patients(0, 400)[:150]
    page.add(pack)
    start(page, write(tmp_path / "own.csv", own))
    click(page.progress.stop)
    assert page.banner.text() == "Stopped." and not page.training
    assert "did not pass" in validate(page, write(tmp_path / "unlike.csv", patients(1, 100, marked=False)))
    assert page.packs.verdict.text() == "Failed here" and not page.packs.activate.isVisible()

    untested = [row | {"mark": ""} for row in patients(3, 400) if row["mark"] == "no"]
    assert "passed here" in validate(page, write(tmp_path / "new.csv", own + patients(2, 120) + untested))
    card = " ".join(it.text() for it in page.packs.findChildren(QLabel))
    assert "Try 1" in card and "not passed" in card and "Try 2" in card
    evaluation = library.evaluation(page.packs.pack)
    assert dict(evaluation.conduct.left_out)[OWN_PATIENT] >= 140 and evaluation.patients <= 120

    click(page.packs.activate)
    dialog = shown(page, ActivateDialog)
    assert "have a reference diagnosis" in " ".join(it.text() for it in dialog.findChildren(QLabel))
    assert dialog.prevalence[1] < evaluation.site.verified_shares[1] - 0.1
    click(dialog.threshold.buttons["youden"])
    click(dialog.action)
    until(lambda: library.active()[0])
    assert [it.detail.split()[0] for it in records.audit.entries() if it.action == "pack"].count(
        "validate"
    ) >= 2


@pytest.mark.parametrize("cause", ["first gate", "stop"])
def test_the_patients_from_before_cannot_pass_an_old_or_a_stopped_pack(
    open_page, records, pack, tmp_path, cause
):
    copy, then = load_pack(shutil.copytree(pack, tmp_path / "pack")), date.today() - timedelta(30)
    if cause == "stop":
        save_stop(records.folder, Stop(copy.manifest.id, datetime.now().astimezone(), then, Text("Drift.")))
    else:
        (copy.folder / FILE).unlink()
        write_pack(copy.folder, replace(copy.manifest, validation=replace(copy.manifest.validation, gate=1)))
        os.utime(
            copy.folder / MANIFEST,
            (0, datetime.combine(then - timedelta(1), datetime.min.time()).timestamp()),
        )
    page = open_page()
    page.add(copy.folder)
    told = validate(page, write(tmp_path / "t.csv", patients(1, 100, then - timedelta(5)) + patients(2, 10)))
    assert f" × “Only visits from {then} on count" in told
    assert not PackLibrary(records.folder).history("mark").trials
