"""The screener as this clinic runs it: with its own packs and its own grades."""

from datetime import datetime
from pathlib import Path

from app.clinic.grades import load_grades
from app.packs.library import PackLibrary
from app.report import Report
from app.screening.screener import Screener
from models.intake import Intake
from models.risk.assessor import RiskAssessor
from resources.language import Language, UserError


class Clinic:
    def __init__(self, folder: Path, practice: bool) -> None:
        risks = RiskAssessor(practice=practice)
        PackLibrary(folder, practice).load_into(risks)
        self.screener = Screener(risks)
        try:
            self.screener.assessor.grades = load_grades(folder)
            self.grades_fault = self.screener.assessor.grades.why_set_aside
        except UserError as error:  # the clinic works on, with the bundled grades
            self.grades_fault = error.message

    def warm(self, say: Language) -> None:
        """Load the networks, SHAP and the fonts now, so that the first patient does not wait for them."""
        from app.report.visit import render_pdf

        self.screener.warm()
        render_pdf(Report(self.screener.conclude(Intake(), {}), {}, datetime.now()), say)
