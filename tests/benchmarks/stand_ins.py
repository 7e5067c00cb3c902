"""Real photos with stand-in outcomes. None is a disease; ages and pairings are made up."""

import csv
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import msgspec
import numpy as np

from app.packs.training import observer
from app.screening.result import Shot
from app.screening.screener import Screener
from devices.photo import read_photo
from models.intake import Intake
from models.recipes import london
from models.subject import Subject
from models.training.cache import digest
from models.training.data.cohort import Case

_OPENINGS = ("舌淡红", "舌质红", "舌体适中", "舌体略胖")
_CLOSINGS = ("舌面润", "舌面少津", "舌下络脉淡紫")


def datasets():
    return Path(os.environ["WANGZHEN_DATASETS"])


def past_the_gate(pack):
    """Only so that a benchmark can look at, or time, a pack that the station would refuse."""
    validation = msgspec.structs.replace(pack.manifest.validation, usable=True)
    return replace(pack, manifest=msgspec.structs.replace(pack.manifest, validation=validation))


class StandIns:
    """Every photo passes through the station's own screening, despite its quality: these are tight crops.

    Tongues take the set's masks, as from a physician, unless `station_masks`.
    """

    def __init__(self, station_masks=False):
        self._screener, self._tongues = Screener(), datasets() / "tongue/tonguexpert"
        self._station_masks = station_masks
        with (self._tongues / "labels.csv").open() as file:
            self.labels = list(csv.DictReader(file))
        self.volunteers = london.volunteers(datasets())

    def case(self, patient_id, outcome, tongue=None, face=None, flush=None):
        """`flush` is a London person, and the a* to add at the centre of their cheeks."""
        shots, sources = {}, {}
        if tongue:
            shots["tongue"] = partial(_tongue_shot, tongue, self._station_masks)
            sources["tongue"] = f"{digest(tongue.parts[-3:])} {self._station_masks}"
        if face:
            shots["face"] = partial(_face_shot, face, flush)
            sources["face"] = f"{digest(face.parts[-3:])} {flush and flush[1]}"
        intake = Intake(age_years=25 + int(digest("age", patient_id), 16) % 50)
        return Case(patient_id, intake, outcome, sources, observer(self._screener, shots))

    def tongue(self, row):
        return next((self._tongues / "photos").glob(f"{row['id']}.*"))

    def _tongue_cases(self, rows, positive):
        """`gated-fusion` needs a face as well. Each has one that tells nothing, and its owner's fold."""
        people = np.random.default_rng(0).permutation(len(rows)) % len(self.volunteers)
        return [
            self.case(
                self.volunteers[at].neutral.stem,
                _yes(positive(row)),
                self.tongue(row),
                self.volunteers[at].neutral,
            )
            for row, at in zip(rows, people, strict=True)
        ]

    def _coated(self):
        return [row for row in self.labels if row["coating_colour"] in ("white", "yellow")]

    def coating(self):
        return self._tongue_cases(self._coated(), lambda row: row["coating_colour"] == "yellow")

    def tooth_marks(self, half=0):
        """The authors' labels against their model's "none". The recipes were chosen on half 0."""
        marked = [row for row in self.labels if row["tooth_marks"]]
        clear = [
            row for row in self.labels if not row["tooth_marks"] and row["predicted_tooth_marks"] == "none"
        ]
        return self._tongue_cases(
            marked[half::2][:240] + clear[2 * half :: 4][:240], lambda row: row["tooth_marks"]
        )

    def yellow_and_smiling(self):
        cases, random = [], np.random.default_rng(1)
        for row in self._coated():
            patient, smiling = self.volunteers[random.integers(len(self.volunteers))], random.random() < 0.6
            outcome = _yes(smiling and row["coating_colour"] == "yellow")
            face = patient.smiling if smiling else patient.neutral
            cases.append(self.case(patient.neutral.stem, outcome, self.tongue(row), face))
        return cases

    def yellow_and_described(self):
        """Yes where the coating is yellow and a made-up description tells of cracks."""
        cases, random = [], np.random.default_rng(2)
        for case in self.coating():
            cracked = random.random() < 0.6
            phrases = [
                random.choice(_OPENINGS),
                "中有裂纹" if cracked else "边有齿痕",
                random.choice(_CLOSINGS),
            ]
            intake = replace(case.intake, description="，".join(random.permutation(phrases)))
            cases.append(replace(case, intake=intake, outcome=_yes(cracked and case.outcome == "yes")))
        return cases

    def flush(self, peak_a):
        flushed = np.random.default_rng(3).permutation(len(self.volunteers)) % 2
        return [
            self.case(
                patient.neutral.stem,
                _yes(own),
                face=patient.neutral,
                flush=(patient, peak_a) if own else None,
            )
            for patient, own in zip(self.volunteers, flushed, strict=True)
        ]


def _yes(true):
    return "yes" if true else "no"


def _tongue_shot(path, station_mask):
    photo = read_photo(path)
    if station_mask:
        return Shot(photo, despite_quality=True)
    mask = cv2.imread(str(path.parent.parent / "masks" / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE)
    subject = Subject.from_labels("tongue", photo.rgb, (mask > 0).astype(np.uint8))
    return Shot(photo, despite_quality=True, mask=(subject.square, subject.labels))


def _face_shot(path, flush):
    photo = read_photo(path)
    if flush:
        patient, peak_a = flush
        lab = cv2.cvtColor(photo.rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        lab[..., 1] += peak_a * _flush_shape(patient, photo.rgb.shape[:2], len(photo.rgb) / photo.size[1])
        photo = replace(photo, rgb=np.rint(cv2.cvtColor(lab, cv2.COLOR_Lab2RGB) * 255).astype(np.uint8))
    return Shot(photo, despite_quality=True)


def _flush_shape(patient, shape, scale):
    """A soft spot on each cheek, placed by the set's own points and not by the station's regions."""
    pupils, lips = (
        patient.points[london.PUPILS] * scale,
        patient.points[london.OUTER_LIPS].mean(axis=0) * scale,
    )
    down, across = np.ogrid[: shape[0], : shape[1]]
    apart, spots = np.linalg.norm(pupils[1] - pupils[0]), np.zeros(shape, np.float32)
    for pupil in pupils:
        x, y = pupil[0] + 0.4 * (pupil[0] - lips[0]), pupil[1] + 0.9 * (lips[1] - pupil[1])
        spots += np.exp(-((across - x) ** 2 + (down - y) ** 2) / (2 * (0.2 * apart) ** 2))
    return spots
