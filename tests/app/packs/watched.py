"""Records with an active pack, and visits whose results are stored as if it had scored them."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
from scipy.special import expit

from app.packs.library import PackLibrary
from app.packs.watch_status import watch_statuses
from app.packs.watcher import Watcher
from app.records.entities import Consent, Diagnosis, Identity, VisitState
from app.records.patients.registry import insert_patient, write_consent
from app.records.visits.cohort import write_diagnosis
from app.records.visits.rows import insert_photo, insert_visit, visit_row, write_results
from app.screening.result import Screening, ViewResult
from models.intake import Intake
from models.measurements.versions import current_version
from models.risk.assessor import RiskAssessor
from models.risk.pack import Input
from models.risk.photo.familiarity import appearance_keys
from models.risk.photo.model import UNLIKE
from models.risk.result import Risk, condition_name
from resources.language import text
from tests.app.packs.clinic_pack import clinic_pack
from tests.app.records.clinic import noise_photo

LIVER = "fatty_liver"
READS_PHOTOS = {
    "views": ("tongue",),
    "inputs": (Input("age", (18, 90)), Input("waist", (50, 130))),
    "measurements_version": current_version(),
}


def add_visit(tx, intake, state=VisitState.SIGNED, patient=None, training=False, **columns):
    if patient is None:
        patient = write_consent(tx, insert_patient(tx, Identity("王芳")), Consent(True, training))
    return insert_visit(tx, patient, intake, columns.pop("at", tx.at), state=state, **columns)


class Clinic:
    """A third of its patients are cases, and the pack's risks are right until `see` is told otherwise."""

    def __init__(self, records, clock, folder, risks=None, **manifest):
        self.records, self.clock, self.random = records, clock, np.random.default_rng(0)
        self.library, self.risks = PackLibrary(records.folder), risks or RiskAssessor()
        self.id = self.library.add(clinic_pack(folder / "liver-1", **manifest), own=True).manifest.id
        self.activate()
        self.watcher = Watcher(records.store, self.risks)

    def activate(self):
        self.library.activate(self.id, (2 / 3, 1 / 3), "youden", "李医生")
        self.library.load_into(self.risks)
        (self.pack,) = self.library.active()[0]

    def look(self):
        self.watcher.look()
        return watch_statuses(self.records).get(LIVER)

    def see(self, count, lamp=0.0, heavier=0.0, unfamiliar=False, calibration=None, **visit):
        """Twenty patients a day. Returns each visit's id and true risk."""
        seen = []
        for first in range(0, count, 20):
            self.clock.ahead += timedelta(1)
            with self.records.session.transaction() as tx:
                for _ in range(min(20, count - first)):
                    age, waist, sign, *noise = self.random.normal(size=6).clip(-2.5, 2.5).tolist()
                    waist += heavier
                    intake = Intake(round(52 + 10 * age), "female", waist_cm=round(85 + 9 * waist))
                    true = -1 + 0.5 * age + 1.3 * waist + 0.7 * sign
                    lab = (55 + noise[0], 20 + 3 * (sign + lamp) + noise[1], 12 + noise[2])
                    view = ViewResult(measurements=dict(zip(appearance_keys("tongue"), lab, strict=False)))
                    risk = self._risk(float(expit(true + 0.7 * lamp)), unfamiliar)
                    visit_id = add_visit(tx, intake, **visit)
                    if calibration:
                        insert_photo(tx, visit_id, "tongue", noise_photo(), calibration)
                    write_results(tx, visit_id, Screening(intake, {"tongue": view}, {LIVER: risk}), {})
                    seen.append((visit_id, float(expit(true))))
        return seen

    def diagnose(self, seen, chance=lambda risk: risk):
        outcomes = ["yes" if self.random.random() < chance(risk) else "no" for _, risk in seen]
        self.enter([(visit_id, it) for (visit_id, _), it in zip(seen, outcomes, strict=True)])

    def enter(self, outcomes):
        with self.records.session.transaction() as tx:
            for visit_id, outcome in outcomes:
                visit = visit_row(tx.sql, visit_id)
                write_diagnosis(tx, visit_id, LIVER, Diagnosis(outcome, "ultrasound", visit.listed_day))
                tx.log("diagnosis", visit.patient_id, visit_id)

    def _risk(self, probability, unfamiliar):
        risk = Risk(LIVER, condition_name(LIVER), "scored", probability=probability)
        if unfamiliar:
            why = text("The clinic's own model abstained. {reason}", reason=UNLIKE["tongue"])
            return replace(risk, model=LIVER, notes=(why,))
        return replace(risk, model=self.id, threshold=self.pack.threshold)
