"""The parts of one station, put together for its open records."""

from datetime import datetime

from app.clinic.grades import load_grades
from app.packs.library import PackLibrary
from app.records.records import Records
from app.report import Report
from app.screening.screener import Screener
from app.station.instrument import Instrument
from app.visit.analysis import VisitAnalysis
from devices.calibration.history import CalibrationHistory
from models.intake import Intake
from models.risk.assessor import RiskAssessor
from resources.language import Language, UserError


class Station:
    def __init__(self, records: Records, say: Language) -> None:
        self.records, self._say = records, say
        risks = RiskAssessor(practice=records.practice)
        PackLibrary(records.folder, records.practice).equip(risks)
        self.screener = Screener(risks)
        try:
            self.screener.assessor.grades = load_grades(records.folder)
            self.grades_fault = self.screener.assessor.grades.why_set_aside
        except UserError as error:  # the clinic works on, with the bundled grades
            self.grades_fault = error.message
        self.analysis = VisitAnalysis(records, self.screener, say)
        self.calibrations = CalibrationHistory.of_station(records.folder)
        self.instrument = Instrument(records.folder, records.practice)

    def warm(self) -> None:
        """Load the networks, SHAP and the fonts now, so that the first patient does not wait for them."""
        from app.report.visit import render_pdf

        self.screener.warm()
        render_pdf(Report(self.screener.conclude(Intake(), {}), {}, datetime.now()), self._say)
