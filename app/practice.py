"""A clinic to practise in: invented patients, whose generated pictures go through the real networks."""

from dataclasses import replace
from datetime import datetime, timedelta

from app.records.entities import Consent, Identity, PreShotAnswers, Visit, VisitState
from app.records.records import Records, practice_records
from app.records.storage.store import local_time
from devices.calibration.calibrate import calibrate
from devices.calibration.history import CalibrationHistory
from devices.cameras.camera import Scene
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import Photo, decode_photo
from models.intake import Intake, Sex
from models.subject import VIEWS
from resources.language import Language

_EARLIER = timedelta(weeks=6)
_ANSWERS = Intake(
    age_years=56,
    sex="male",
    height_cm=172,
    weight_kg=78,
    waist_cm=92,
    hip_cm=100,
    chest_pain="atypical",
    diabetes=False,
    dyslipidaemia=True,
    smoking=True,
    alcohol=False,
    hypertension=False,
    bp_medicine=False,
    known_fatty_liver=False,
    known_cad=False,
)


class _Clock:
    def __init__(self) -> None:
        self.behind = _EARLIER

    def __call__(self) -> datetime:
        return local_time() - self.behind


def practice_clinic(say: Language) -> tuple[Records, str]:
    """With a patient who waits for photos, and a returning one whose visit, of this id, waits for review."""
    clock = _Clock()
    records = practice_records(say, clock)
    visits, mishaps = records.visits, SimulatedFaults()
    camera = PracticeCamera(mishaps)

    def shoot(scene: Scene) -> Photo:
        capture = camera.shoot(scene)
        return decode_photo(capture.data, capture.name)

    def register(name: str, sex: Sex, years: int) -> str:
        identity = Identity(name, sex=sex).aged(years, local_time().date())
        return records.patients.register(identity, Consent(photos=True)).id

    def visit(patient_id: str, answers: Intake, tongue: Photo) -> Visit:
        opened = visits.open(patient_id)
        visits.save_intake(opened, answers)
        visits.save_pre_shot(opened, PreShotAnswers(2, stained=False, scraped=False, make_up=False))
        for view, photo in zip(VIEWS, (tongue, face), strict=True):
            opened = visits.add_photo(opened, view, photo, calibration)
        return opened

    if calibration := calibrate(shoot("chart")).calibration:
        CalibrationHistory(records.folder).add(calibration)
    tongue, face = shoot("tongue"), shoot("face")
    mishaps.switch("tint", True)  # so that the earlier tongue is yellower, and follow-up has a change to show
    returning = register(say("Practice patient A"), "male", 56)
    earlier = visit(returning, replace(_ANSWERS, weight_kg=81, waist_cm=95), shoot("tongue"))
    visits.set_state(earlier, VisitState.CLOSED)
    clock.behind = timedelta()
    shown = visit(returning, _ANSWERS, tongue)
    visits.open(register(say("Practice patient B"), "female", 43))
    return records, shown.id
