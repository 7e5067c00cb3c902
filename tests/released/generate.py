"""Makes `clinic.tar.xz` and `facts.json`: a clinic as release 0.1.0 left it, and what that release said.

It runs against commit 91d0540 and no other, so its names are that commit's and are never renamed. From an
unpacked copy of that commit, with the face mesh's weights in place:

    PYTHONPATH=. python <this file> <output folder>

Keys and ids are random, so the two files are only ever replaced together.
"""

import hashlib
import io
import json
import sys
import tarfile
import tempfile
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path

import cv2
import msgspec
import numpy as np
from PIL import Image

from app.desk import Desk
from app.follow_up import trends
from app.grades import adopt_grades
from app.packs.workshop import Workshop
from app.records import keyring
from app.records.backup.make import back_up, back_up_to_chosen
from app.records.clinic import create_records
from app.records.entries import Consent, Diagnosis, Identity, Settings, Shooting, State
from app.records.rights import Role
from app.records.verify import verify
from app.screening import Review, Screener, Shot
from app.shooting.instrument import Choices
from app.station import Station
from app.training import observer, train_pack
from devices.calibration.calibrate import calibrate
from devices.calibration.calibration import save_calibration
from devices.cameras.practice import Mishaps, PracticeCamera, _exif
from devices.photo import decode_photo, read_photo
from models.findings.refit import Confirmed, grades_of, refit
from models.patient import Patient
from models.training.cohort import Case
from models.training.job import Job
from models.training.store import digest
from resources import FOLDER
from resources.language import Language, Text, UserError, text
from tests.models.training.made_up import MemoryStore, save_tiny_encoders

DOCTOR, PASSWORD, PIN = "李医生", "a long password", "2468"
NURSE, NURSE_PASSWORD = "王护士", "another password"
PHYSICIAN, PHYSICIAN_PASSWORD = "Dr Chen", "a third password"
FIRST_DAY = datetime(2026, 3, 2, 9, tzinfo=timezone(timedelta(hours=8)))
PROFILE = """version = 1
name = "Renhe box"
views = ["tongue", "face"]
site_sets = ["shutter", "aperture", "iso"]

[about]
en = "The clinic's own light box."
zh = "本诊所自制的灯箱。"

[settings]
mode = ["Manual"]
"""
BODY = {"height_cm": 172, "weight_kg": 78, "waist_cm": 92, "hip_cm": 100}
HISTORY = {"diabetes": False, "dyslipidaemia": True, "smoking": True, "chest_pain": "atypical"}


class Clock:
    def __init__(self):
        self.now = FIRST_DAY

    def __call__(self):
        self.now += timedelta(seconds=5)
        return self.now


@cache
def practice_picture(view):
    """In Lab, with a soft mask of the subject."""
    rgb = read_photo(FOLDER / "practice" / f"{view}.jpg").rgb
    labels = Screener().inspector.inspect(view, rgb).subject.labels_on_photo(rgb.shape[1::-1])
    mask = cv2.GaussianBlur((labels > 0).astype(np.float32), (0, 0), 4)
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), mask[..., None]


def photo(view, shift=(0, 0, 0), quality=65, blur=0):
    lab, mask = practice_picture(view)
    rgb = cv2.convertScaleAbs(cv2.cvtColor(lab + mask * np.float32(shift), cv2.COLOR_Lab2RGB), alpha=255)
    file = io.BytesIO()
    picture = Image.fromarray(cv2.GaussianBlur(rgb, (0, 0), blur) if blur else rgb)
    picture.save(file, "JPEG", quality=quality, optimize=True, exif=_exif())
    return decode_photo(file.getvalue(), f"practice-{view}.jpg")


def cohort(calibration):
    """Sixty made-up patients, of whom those with the outcome have redder tongues."""
    random = np.random.default_rng(0)
    for number in range(60):
        shift = random.normal((0, 4 if number % 2 else -4, 0), (2, 2.2, 2))
        shot = Shot(photo("tongue", shift, int(random.integers(60, 96))), calibration, despite_quality=True)
        body = {name: round(value * random.uniform(0.85, 1.1)) for name, value in BODY.items()}
        patient = Patient(20 + number, "male" if number // 2 % 2 else "female", **body)
        yield str(number), patient, "yes" if number % 2 else "no", shot


def install_pack_and_grades(station, calibration, scratch):
    records, screener, people = station.records, station.screener, list(cohort(calibration))
    cases = [
        Case(
            name, patient, outcome, {"tongue": digest(name)}, observer(screener, {"tongue": lambda s=shot: s})
        )
        for name, patient, outcome, shot in people
    ]
    job = Job("fatty_liver", scratch / "pack", "selectornet", "quick", encoders=tiny_encoders(scratch))
    trained = train_pack(cases, job, MemoryStore(), Language("en"), lambda progress: None)
    workshop = Workshop(records, screener.risks)
    workshop.activate(workshop.add(trained.folder), (0.7, 0.3), "youden")
    confirmed = [
        Confirmed(
            name,
            screener.examine("tongue", shot).result.findings,
            {"body_colour": "crimson" if outcome == "yes" else "light_red"},
        )
        for name, _, outcome, shot in people
    ]
    adopt_grades(records, screener.assessor, grades_of(refit(confirmed)))
    assert screener.assessor.grades.grades
    return trained


def tiny_encoders(scratch):
    return {"resnet34": save_tiny_encoders(scratch / "weights")["resnet34"]}


def work(station, clock, out, scratch):
    """Three months at the clinic. Returns the pack and the visits' ids, by what is special about each."""
    records, ids = station.records, {}
    visits, patients = records.visits, records.patients
    desk, chinese_desk = station.desk, Desk(records, station.screener, Language("zh"))
    chart = PracticeCamera(Mishaps()).shoot("chart")
    fitted = calibrate(decode_photo(chart.data, chart.name)).calibration

    def new_day(weeks):
        clock.now = FIRST_DAY + timedelta(weeks=weeks)
        station.calibrations.add(replace(fitted, made_at=clock()))
        return station.calibrations.latest()

    def register(name, number, sex, years, training=False, guardian=""):
        identity = Identity(name, number, sex, phone="13800000000").aged(years, FIRST_DAY.date())
        return patients.register(identity, Consent(True, training, guardian)).id

    def visit(name, patient_id, calibration, photos, shooting=None, **inputs):
        opened = visits.open(patient_id)
        ids[name] = opened.id
        visits.save_inputs(opened.id, replace(opened.inputs, **inputs))
        visits.save_answers(opened.id, shooting or Shooting(2, False, False, False))
        for view, taken in photos.items():
            visits.add_photo(opened.id, view, taken, calibration, passed_on=name == "refused")
        return opened.id

    def sign(visit_id, review, by=desk, signer=None):
        visits.save_review(visit_id, review)
        by.sign(by.examine(visit_id), review, signer)

    calibration = new_day(0)
    returning = register("欧阳䶮华", "001", "male", 56, training=True)
    both = {"tongue": photo("tongue", (0, -5, 4)), "face": photo("face")}
    first = visit("signed", returning, calibration, both, **BODY, **HISTORY)
    review = Review(
        {"coating_texture": "greasy", "cracks": "severe", "pulse": "wiry+slippery"}, note="忌生冷。"
    )
    sign(first, review, chinese_desk)
    records.reports.note_printed(first)
    records.cohort.set_diagnoses(
        first,
        {
            "fatty_liver": Diagnosis("yes", "ultrasound", FIRST_DAY.date()),
            "organ": Diagnosis("spleen_stomach", "会诊", FIRST_DAY.date()),
        },
    )
    withdrawn = register("Wang Fang", "002", "female", 43, training=True)
    visit("closed", withdrawn, calibration, {}, systolic_mmhg=128)
    visits.set_state(ids["closed"], State.CLOSED)
    erased = register("Zhao Lei", "003", "male", 61)
    visits.open(erased)
    frozen = register("Sun Li", "004", "female", 70)
    back_up_to_chosen(records.seat, records.settings().backup_folder)

    calibration = new_day(4)
    duplicate = register("欧阳䶮华", "005", "male", 56, training=True)
    merged = visit("merged", duplicate, calibration, {"tongue": photo("tongue", (0, -1, 2))}, **BODY)
    visits.skip(merged, "face", text("The face is covered by a dressing"))
    records.refiling.merge(returning, duplicate)
    sign(
        merged,
        Review({"coating_texture": "curdy", "cracks": "light"}),
        signer=(PHYSICIAN, PHYSICIAN_PASSWORD),
    )
    patients.record_consent(withdrawn, Consent(False))
    records.refiling.erase(erased)
    records.refiling.freeze(frozen)

    calibration = new_day(8)
    pack = install_pack_and_grades(station, calibration, scratch)
    both = {"tongue": photo("tongue", (0, 4, 0)), "face": photo("face", (0, 2, 0))}
    amended = visit("amended", returning, calibration, both, **BODY, **HISTORY, hypertension=True)
    sign(amended, Review({"coating_texture": "none", "syndrome": "damp_heat+食积"}))
    subject = desk.examine(amended).examinations["tongue"].subject
    visits.save_mask(
        amended, "tongue", (subject.square, cv2.erode(subject.labels, np.ones((9, 9), np.uint8)))
    )
    review = Review({"coating_texture": "greasy", "tooth_marks": None}, "舌红，苔腻。", "Mask corrected.")
    sign(amended, review, chinese_desk)

    calibration = new_day(12)
    save_calibration(calibration, out / "calibration.json")
    originals = {view: read_photo(FOLDER / "practice" / f"{view}.jpg") for view in ("tongue", "face")}
    visit(
        "waiting", returning, calibration, originals, **BODY, **HISTORY, systolic_mmhg=132, diastolic_mmhg=84
    )
    blurred = {view: photo(view, blur=9) for view in ("tongue", "face")}
    emergency = {"systolic_mmhg": 190, "diastolic_mmhg": 100, "chest_pain": "unstable", "pregnant": True}
    refused = visit("refused", register("刘敏", "006", "female", 34), None, blurred, **BODY, **emergency)
    visits.accept_photo(refused, "tongue")
    child = register("小明", "", "male", 9, guardian="明母")
    stained = visit(
        "stained", child, None, {"tongue": photo("tongue")}, Shooting(0.5, True, True), diastolic_mmhg=70
    )
    visits.skip(stained, "face", text("{words}", words="哭闹 {不配合}"))
    visits.add_photo(stained, "veins", photo("tongue", blur=9))
    records.refiling.correct(child, replace(patients.get(child).identity, name="张小明"))
    visit("no_photos", register("Li Na", "007", "female", 88), None, {})
    visits.skip(ids["no_photos"], "tongue", text("The patient declined"))
    for name in ("waiting", "refused", "stained"):
        desk.examine(ids[name])
    records.tray.add("IMG_0042.JPG", photo("face", blur=9).original)
    return pack, ids


def messages(value, path=""):
    """Every message within a stored value, by its path, in English and in Chinese."""
    if isinstance(value, dict) and "english" in value:
        message = msgspec.convert(value, Text)
        return {path: {code: Language(code)(message) for code in ("en", "zh")}}
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return {at: said for key, part in parts for at, said in messages(part, f"{path}/{key}").items()}


def visit_facts(records, visit_id):
    visit = records.visits.get(visit_id, audited=False)
    screening, en, zh = visit.screening, Language("en"), Language("zh")
    findings = screening.findings(visit.review).values() if screening else ()
    return {
        "id": visit.id,
        "patient": visit.person.identity.record_number,
        "state": visit.state,
        "inputs": visit.inputs,
        "review": visit.review,
        "diagnoses": visit.diagnoses,
        "photos": {view: hashlib.sha256(it.file.read()).hexdigest() for view, it in visit.photos.items()},
        "corrected_masks": {
            view: hashlib.sha256(it.mask.labels).hexdigest() for view, it in visit.photos.items() if it.mask
        },
        "reports": [
            {
                "signed_by": report.signed_by,
                "superseded": bool(report.superseded_at),
                "sha256": hashlib.sha256(records.reports.pdf(visit.id, report.version)).hexdigest(),
            }
            for report in visit.reports
        ],
        "findings": {it.name: [it.value, it.basis] for it in findings if it.value},
        "finding_words": {
            it.name: {say.code: [say(it.item.title), say(it.word)] for say in (en, zh)}
            for it in findings
            if it.value
        },
        "measurements": {view: it.measurements for view, it in screening.views.items()} if screening else {},
        "problems": {view: [problem.code for problem in it.problems] for view, it in screening.views.items()}
        if screening
        else {},
        "risks": {name: [it.status, it.model, it.probability] for name, it in screening.risks.items()}
        if screening
        else {},
        "messages": messages(
            json.loads(msgspec.json.encode({"shooting": visit.shooting, "screening": screening}))
        ),
    }


def main(target):
    keyring.SCRYPT_COST = 16  # a keyring names its own cost, so the tests log in quickly
    with tempfile.TemporaryDirectory() as folder:
        scratch, clock = Path(folder), Clock()
        out = scratch / "clinic"
        data, usb = out / "data", out / "usb"
        usb.mkdir(parents=True)
        settings = Settings("仁和诊所", "杭州市 0571-0000000", str(usb), 15)
        records, code = create_records(data, settings, DOCTOR, PASSWORD, [Role.PHYSICIAN], PIN, clock)
        with records:
            records.accounts.add(NURSE, NURSE_PASSWORD, [Role.NURSE])
            records.accounts.add(PHYSICIAN, PHYSICIAN_PASSWORD, [Role.PHYSICIAN])
            records.accounts.add("Locum", "a fourth password", [Role.NURSE])
            records.accounts.disable("Locum")
            (data / "profiles").mkdir()
            (data / "profiles" / "renhe.toml").write_text(PROFILE, "utf-8")
            station = Station(records, Language("en"))
            site = {"shutter": "1/200", "aperture": "5.6", "iso": "200"}
            choices = Choices(1, "canon", "", "Renhe box", site, auto_shutter=False, quarter_turns=1)
            station.instrument._save(choices)
            pack, ids = work(station, clock, out, scratch)
            visits = {name: visit_facts(records, visit_id) for name, visit_id in ids.items()}
            history = records.visits.history(records.patients.by_number("001").id)
            back_up_to_chosen(records.seat, str(usb))
            back_up(records.seat, out / "all.wzb")
            try:
                back_up_to_chosen(records.seat, "")  # leaves a message in the backup's log
            except UserError as error:
                print(error.message)
            verified, entries = verify(records.seat), records.audit.entries(most=10_000)[::-1]
            numbers = ("001", "002", "003", "004", "005", "006", "007", "W000001")
            files = [*sorted(pack.folder.glob("*.json")), data / "backup.json"]
            facts = {
                "recovery_code": code,
                "clinic_name": settings.clinic_name,
                "accounts": {it.name: [sorted(it.roles), it.active] for it in records.accounts.all()},
                "patients": {
                    number: it and [it.identity.name, it.consent.photos, it.consent.training, it.frozen]
                    for number, it in zip(numbers, map(records.patients.by_number, numbers), strict=True)
                },
                "visits": visits,
                "trends": {it.key: [[r.visit_id, r.value] for r in it.readings] for it in trends(history)},
                "tray": {it.name: it.id for it in records.tray.all()},
                "verified": [verified.patients, verified.visits, verified.files],
                "audit_rows": len(entries),
                "audit": [{code: it.cells(Language(code))[1:] for code in ("en", "zh")} for it in entries],
                "pack": pack.manifest.id,
                "grades": [own.name for own in station.screener.assessor.grades.grades],
                "calibrations": [[it.made_at, it.leave_one_out_00] for it in station.calibrations.all()],
                "camera": choices,
                "file_messages": {file.name: messages(json.loads(file.read_bytes())) for file in files},
            }
        assert verified.ok
        with tarfile.open(target / "clinic.tar.xz", "w:xz") as archive:  # a backup's photos then cost nothing
            for path in sorted(out.iterdir()):
                archive.add(path, path.name)
    (target / "facts.json").write_bytes(msgspec.json.format(msgspec.json.encode(facts), indent=1) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
