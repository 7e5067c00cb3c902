"""The three public tables, as patients with outcomes."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from openpyxl import load_workbook

from models.intake import Intake, parse_intake, weight_query
from models.triage.limits import RAISED
from resources.language import UserError

STEATOSIS_DB_M = 274  # the usual FibroScan CAP cut-off (Eddowes 2019)


@dataclass(frozen=True)
class CohortRow:
    intake: Intake
    outcomes: dict[str, bool]  # by condition, where it is known
    asian: bool = True


def fuqing(folder: Path) -> list[CohortRow]:
    names = {"Age": "age", "Height": "height", "Weight": "weight", "Waist": "waist", "Hipline": "hip"}
    return [
        CohortRow(intake, {"fatty_liver": row["FLD"] != "_0"} | _pressure(row["SBP"], row["DBP"]))
        for row, intake in _cleaned(
            (row, {new: row[old] for old, new in names.items()} | {"sex": _FUQING_SEXES[row["Gender"]]})
            for row in _rows(folder / "fuqing_fatty_liver.csv")
        )
    ]


_FUQING_SEXES = {"_1": "male", "_2": "female"}


def nhanes(folder: Path) -> list[CohortRow]:
    """Those on blood pressure medicine have no pressure outcome: the station gives them no estimate."""
    names = ("age", "sex", "height", "weight", "waist", "hip")
    return [
        CohortRow(
            intake,
            {"fatty_liver": float(row["cap_db_m"]) >= STEATOSIS_DB_M}
            | (_pressure(row["systolic"], row["diastolic"]) if row["on_bp_medicine"] == "0" else {}),
            row["asian"] == "1",
        )
        for row, intake in _cleaned(
            (row, {name: row[name] for name in names}) for row in _rows(folder / "nhanes_2017_2020.csv")
        )
    ]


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


def _cleaned(
    rows: Iterable[tuple[dict[str, str], dict[str, str]]],
) -> Iterator[tuple[dict[str, str], Intake]]:
    """Without the rows that the station's own form would refuse or question."""
    for row, answers in rows:
        try:
            intake = parse_intake(answers)
        except UserError:
            continue
        if not weight_query(intake):
            yield row, intake


def _pressure(systolic: str, diastolic: str) -> dict[str, bool]:
    if not systolic or not diastolic:
        return {}
    return {"hypertension": float(systolic) >= RAISED.systolic or float(diastolic) >= RAISED.diastolic}
