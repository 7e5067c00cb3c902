"""A statistician's tables from the records, through the Models page's dialog."""

import csv
from datetime import date, timedelta

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from app.records.entities import Consent, Diagnosis
from app.records.storage import keyring
from app.records.visits.rows import insert_photo, insert_visit
from app.research.clinic import compare_cohort, save_measurements
from app.research.kept_predictions import PredictionKeeper, save_predictions
from app.screening.result import Screening, ViewResult
from app.transfer.export import export
from app.ui.models.statistics import StatisticsDialog
from models.findings.finding import Finding
from models.findings.review import Review
from models.intake import Intake
from models.risk.pack import load_pack
from models.training.data.cohort import Case
from models.training.data.examples import read_examples
from models.training.data.study import plan
from models.training.evaluation.held_out import Predictions
from models.training.job import Job, ProgressTracker
from resources.language import Language, UserError
from tests.app.packs.clinic_pack import clinic_pack
from tests.app.records.clinic import NAME, NURSE, NURSE_PASSWORD, QUICK_SCRYPT, found, noise_photo, register
from tests.app.ui.driver import click, until

SAY = Language("en")


@pytest.fixture
def records(tmp_path, monkeypatch):
    monkeypatch.setattr(keyring, "SCRYPT_COST", QUICK_SCRYPT)
    with found(tmp_path / "data")[0] as opened:
        yield opened


def diagnosed(records, number, training=True, years=50):
    """Odd numbers have fatty liver, and a redder tongue."""
    visit = records.visits.open(register(records, years=years, training=training).id)
    visit = records.visits.add_photo(visit, "tongue", noise_photo(number))
    measured = {"tongue.lab_a": 20 + 10 * (number % 2) + number / 10, "tongue.tip.lab_a": 30.0}
    tongue = ViewResult(
        measurements=measured, findings={"body_colour": Finding("body_colour", "red", "rule")}
    )
    records.visits.save_results(visit, Screening(visit.intake, {"tongue": tongue}, {}), {})
    outcome = Diagnosis("yes" if number % 2 else "no", "ultrasound", date.today())
    return records.cohort.set_diagnoses(visit.id, {"fatty_liver": outcome})


def keep_predictions(records, visits, pack_id):
    """Of the clinic's visits, and of 44 from elsewhere. A probability tells its place in the list."""
    cases = [
        Case(
            visits[n].patient.id if n < len(visits) else f"far{n}",
            Intake(40 + n),
            ("no", "yes")[n % 2],
            {},
            lambda _: {},
            day=date(2026, 3, 5),
        )
        for n in range(len(visits) + 44)
    ]
    cache, ignore = records.cohort.cache(), lambda *_: None
    study = plan(cases, Job("fatty_liver", records.folder, "selectornet"), ignore)
    examples = read_examples(study, cache, ProgressTracker("quick", ignore), ignore)
    yes = np.array([(case.intake.age_years - 40) / 100 for case in examples.study.cases])
    keeper = PredictionKeeper(cache, {case: visit.id for case, visit in zip(cases, visits, strict=False)})
    keeper.keep(examples, Predictions(yes, *[np.c_[1 - yes, yes]] * 3, {}))
    keeper.store(pack_id)


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def exports(records):
    return [entry for entry in records.audit.entries() if entry.action == "exported"]


def test_the_dialog_compares_the_cohort_and_saves_three_tables_that_join(qtbot, records, tmp_path):
    visits = [diagnosed(records, number) for number in range(10)]
    diagnosed(records, 11, training=False)
    pack = load_pack(clinic_pack(tmp_path / "own"))
    keep_predictions(records, visits, "own")
    qtbot.addWidget(parent := QWidget())
    (dialog := StatisticsDialog(parent, SAY, records, "fatty_liver", pack)).open()

    def shown():
        return {cells[0]: cells[1:] for cells in dialog.listing.things}

    assert until(shown)["Whole tongue: redness (a*)"][1:3] == ["20.4 ± 0.3", "30.5 ± 0.3"]
    assert "Tongue tip: redness (a*)" not in shown()
    dialog.every.setChecked(True)
    until(lambda: "Tongue tip: redness (a*)" in shown())
    for name, button in {
        "groups": dialog.action,
        "flat": dialog.measurements,
        "oof": dialog.predictions,
    }.items():
        click(button)
        chooser = until(lambda: next((it for it in dialog.findChildren(QFileDialog) if it.isVisible()), None))
        chooser.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / f"{name}.csv"))
        chooser.accept()
        until(lambda: not dialog.background.busy)
    assert "Fatty liver: yes (n = 5)" in rows_of(tmp_path / "groups.csv")[0]
    flat = {(row["id"], row["visit"]): row for row in rows_of(tmp_path / "flat.csv")}
    own = [row for row in rows_of(tmp_path / "oof.csv") if row["visit"]]
    assert len(own) == len(flat) == 10 and {row["year"] for row in own} == {"2026"}
    for row in own:
        number = round(float(row["model"]) * 100)
        assert float(flat[row["id"], row["visit"]]["tongue_lab_a"]) == 20 + 10 * (number % 2) + number / 10
    written = "".join(file.read_text("utf-8") for file in tmp_path.glob("*.csv"))
    assert not any(secret in written for secret in (NAME, "2026-03-05", *(it.patient.id for it in visits)))
    assert sum(entry.detail == "predictions own" for entry in exports(records)) == 10


def test_a_later_visit_is_counted_and_not_compared(records):
    first, *_ = (diagnosed(records, number) for number in range(6))
    before = compare_cohort(records, "fatty_liver", SAY, True)
    with records.session.transaction() as tx:
        again = insert_visit(tx, first.patient, Intake(90), tx.at + timedelta(1))
        insert_photo(tx, again, "tongue", noise_photo(7))
    records.cohort.set_diagnoses(again, {"fatty_liver": Diagnosis("yes", "ultrasound", date.today())})
    after = compare_cohort(records, "fatty_liver", SAY, True)
    assert (after.columns, after.rows) == (before.columns, before.rows)
    assert "Left out: 1 later visits, and 0 without" in after.notes[0]


def test_the_flat_table_has_the_export_s_pseudonyms_and_both_words_on_a_finding(records, tmp_path):
    visit = diagnosed(records, 1, years=97)
    records.visits.save_review(visit, Review({"body_colour": "pale"}))
    save_measurements(records, tmp_path / "flat.csv", SAY)
    export(records.session, tmp_path / "visits.csv")
    (row,), (exported,) = rows_of(tmp_path / "flat.csv"), rows_of(tmp_path / "visits.csv")
    assert all(row[name] == exported[name] for name in row.keys() & exported.keys())
    assert (row["age"], row["body_colour"], row["body_colour_draft"]) == ("90", "pale", "red")
    with pytest.raises(UserError, match="already exists"):
        save_measurements(records, tmp_path / "flat.csv", SAY)
    assert len(exports(records)) == 2


def test_predictions_are_encrypted_follow_a_withdrawal_and_go_with_an_erasure(records, tmp_path):
    visits = [diagnosed(records, number) for number in range(4)]
    keep_predictions(records, visits, "own")
    assert not any(visits[0].id.encode() in it.read_bytes() for it in (records.folder / "cache").iterdir())
    records.patients.record_consent(visits[0].patient.id, Consent(photos=True, training=False))
    assert "1 more are left out" in str(save_predictions(records, "own", tmp_path / "oof.csv"))
    assert sorted(row["model"] for row in rows_of(tmp_path / "oof.csv") if row["visit"]) == [
        "0.01",
        "0.02",
        "0.03",
    ]
    records.refiling.erase(visits[1].patient.id)
    with pytest.raises(UserError, match="No predictions are kept"):
        save_predictions(records, "own", tmp_path / "again.csv")


def test_only_an_administrator_gets_them_and_never_inside_the_records(records, tmp_path):
    keep_predictions(records, [], "own")
    nurse = records.log_in(NURSE, NURSE_PASSWORD)
    for who, path in ((nurse, tmp_path / "out.csv"), (records, records.folder / "out.csv")):
        with pytest.raises(UserError):
            save_measurements(who, path, SAY)
        with pytest.raises(UserError):
            save_predictions(who, "own", path)
        assert not path.exists()
    with pytest.raises(UserError, match="administrator"):
        compare_cohort(nurse, "fatty_liver", SAY, False)
    assert not exports(records)
