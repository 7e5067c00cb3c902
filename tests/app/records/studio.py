"""Visits with a calibrated face."""

from dataclasses import replace

from app.screening.result import Screening, Shot
from app.screening.screener import Screener
from app.visit.analysis import VisitAnalysis
from devices.calibration.calibrate import calibrate
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import decode_photo
from tests.app.records.clinic import noise_photo, register, render


class Studio:
    def __init__(self):
        camera = PracticeCamera(SimulatedFaults())
        chart, self.face = (decode_photo(it.data, it.name) for it in map(camera.shoot, ("chart", "face")))
        self.calibration, self.screener = calibrate(chart).calibration, Screener()
        self.result = self.screener.examine("face", Shot(self.face, self.calibration)).result

    def sign(self, records, patient=None, photo=None, **changes):
        """A visit with the practice face's results. Its photo is not looked at again."""
        visit = records.visits.open((patient or register(records, training=True)).id)
        visit = records.visits.add_photo(visit, "face", photo or noise_photo(), self.calibration)
        screening = Screening(visit.intake, {"face": replace(self.result, **changes)}, {})
        return records.reports.sign(records.visits.save_results(visit, screening, {}), render)

    def shoot(self, records):
        visit = records.visits.open(register(records).id)
        return records.visits.add_photo(visit, "face", self.face, self.calibration)

    def complexion(self, records, visit):
        return VisitAnalysis(records.visits, self.screener).examine(visit).latest.findings()["complexion"]
