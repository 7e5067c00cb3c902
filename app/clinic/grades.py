"""The clinic's own grades: proposed from its signed visits, and kept in its data folder."""

from pathlib import Path

import msgspec

from app.records.records import Records
from app.screening.result import ViewResult
from models.findings.assessor import Assessor
from models.findings.clinic_grades import ClinicGrades
from models.findings.refit import Confirmed, Refit, refit
from models.findings.vocabulary import ITEMS
from resources.files import write_whole
from resources.held_files import patiently
from resources.language import UserError, text

_FILE = "grades.json"


def load_grades(folder: Path) -> ClinicGrades:
    """Without those that would give a retired grade."""
    path = folder / _FILE
    try:
        held = (
            msgspec.json.decode(patiently(path.read_bytes), type=ClinicGrades).grades if path.exists() else ()
        )
    except (OSError, msgspec.DecodeError):
        raise UserError(
            text("The clinic's own grades in {path} cannot be read: refit them.", path=str(path))
        ) from None
    return ClinicGrades(tuple(own for own in held if set(own.grader.weights) <= set(ITEMS[own.name].offered)))


def propose_grades(records: Records) -> list[Refit]:
    """Only what a physician confirmed or changed counts, and only on a photo that passed its check."""
    return refit(
        Confirmed(visit.patient.id, result.findings, visit.review.findings)
        for visit in records.cohort.signed()
        for result in visit.comparable_views.values()
        if _fit_to_learn_from(result)
    )


def _fit_to_learn_from(result: ViewResult) -> bool:
    """A stored result may rest on a correction too rough to grade by: it is of neither kind of photo."""
    return not result.problems and (result.calibrated or result.calibration_delta_e00 is None)


def adopt_grades(records: Records, assessor: Assessor, grades: ClinicGrades) -> None:
    """Empty grades bring back the bundled ones. Signed reports do not change."""
    records.audit.note_models_changed("grades: " + (" ".join(own.name for own in grades.grades) or "bundled"))
    write_whole(records.folder / _FILE, msgspec.json.encode(grades))
    assessor.grades = grades
