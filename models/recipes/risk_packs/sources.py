"""The public tables, as patients with outcomes."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from openpyxl import load_workbook

from models.intake import Intake, parse_intake, weight_query
from models.triage.limits import RAISED
from resources.language import UserError

_FUQING = "fuqing_fatty_liver.csv"
STEATOSIS_DB_M = 274  # the usual FibroScan CAP cut-off (Eddowes 2019)
HEAVY_DRINKING_G_WEEK = {"male": 210, "female": 140}  # as the form asks it


@dataclass(frozen=True)
class CohortRow:
    intake: Intake
    outcomes: dict[str, bool]  # by condition, where it is known
    asian: bool = True
    reserved: bool = False  # kept out of the choice of the terms of the model without the hip girth


def fuqing(folder: Path) -> Iterator[CohortRow]:
    for row in _rows(folder / _FUQING):
        if intake := _intake(_fuqing_body(row)):
            outcomes = {"fatty_liver": row["FLD"] != "_0"} | raised_pressure(row["SBP"], row["DBP"])
            yield CohortRow(intake, outcomes, reserved=int(Path(row["quesid"]).stem[-1]) % 2 == 1)


def fuqing_rows(folder: Path) -> Iterator[dict[str, str]]:
    """Under the station's own headings."""
    for row in _rows(folder / _FUQING):
        if _intake(answers := _fuqing_body(row) | {"systolic": row["SBP"], "diastolic": row["DBP"]}):
            yield answers | {"fatty_liver": "no" if row["FLD"] == "_0" else "yes"}


def _fuqing_body(row: dict[str, str]) -> dict[str, str]:
    columns = {"age": "Age", "height": "Height", "weight": "Weight", "waist": "Waist", "hip": "Hipline"}
    sex = {"_1": "male", "_2": "female"}[row["Gender"]]
    return {name: row[column] for name, column in columns.items()} | {"sex": sex}


def nagala(folder: Path) -> Iterator[CohortRow]:
    names = ("age", "sex", "height", "weight", "waist")
    for row in _rows(folder / "nagala.csv"):
        heavy = float(row["alcohol_g_week"]) >= HEAVY_DRINKING_G_WEEK[row["sex"]]
        if intake := _intake({name: row[name] for name in names} | {"alcohol": "yes" if heavy else "no"}):
            yield CohortRow(intake, {"fatty_liver": row["fatty_liver"] == "yes"})


def nhanes(folder: Path) -> Iterator[CohortRow]:
    names = ("age", "sex", "height", "weight", "waist", "hip")
    for row in _rows(folder / "nhanes_2017_2020.csv"):
        if intake := _intake({name: row[name] for name in names} | {"bp_medicine": row["on_bp_medicine"]}):
            liver = {"fatty_liver": float(row["cap_db_m"]) >= STEATOSIS_DB_M}
            yield CohortRow(
                intake, liver | raised_pressure(row["systolic"], row["diastolic"]), row["asian"] == "1"
            )


def z_alizadeh_sani(folder: Path) -> list[CohortRow]:
    headings, *cells = load_workbook(folder / "z_alizadeh_sani.xlsx").worksheets[0].values
    cohort = []
    for row in (dict(zip(headings, line, strict=True)) for line in cells):
        pains = {
            "typical": row["Typical Chest Pain"],
            "atypical": row["Atypical"],
            "nonspecific": row["Nonanginal"],
        }
        answers = {
            "age": row["Age"],
            "sex": "male" if row["Sex"] == "Male" else "female",
            "chest_pain": next((pain for pain, cell in pains.items() if cell in (1, "Y")), "none"),
            "diabetes": row["DM"],
            "hypertension": row["HTN"],
            "dyslipidaemia": row["DLP"],
            "smoking": 1 in (row["Current Smoker"], row["EX-Smoker"]),
        }
        cohort.append(CohortRow(parse_intake(answers), {"cad": row["Cath"] == "Cad"}))
    return cohort


def _rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text("utf-8").splitlines()))


def _intake(answers: dict[str, str]) -> Intake | None:
    """None for a row that the station's own form would refuse or query."""
    try:
        intake = parse_intake(answers)
    except UserError:
        return None
    return None if weight_query(intake) else intake


def raised_pressure(systolic: str, diastolic: str) -> dict[str, bool]:
    if not systolic or not diastolic:
        return {}
    return {"hypertension": float(systolic) >= RAISED.systolic or float(diastolic) >= RAISED.diastolic}
