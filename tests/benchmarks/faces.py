"""Whether healthy faces pass and go unremarked, and whether covers and changed colours are still named.

    python -m tests.benchmarks.faces [colours] [quality] [scale]

No photo here has a calibration. Those of London share one studio, so they stand for one calibrated clinic.
"""

import os
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from app.records.records import practice_records
from app.records.storage.schema import patients
from models.findings.assessor import Assessor
from models.findings.face_population import MIN_FACES, FaceColours
from models.measurements import measure
from models.quality import Inspector, metrics, verdict
from models.recipes import london
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from models.subject import Region
from resources.language import Language
from tests.app.records.studio import Studio
from tests.benchmarks import painted_faces as painted
from tests.benchmarks import records_scale
from tests.benchmarks.quality import as_jpeg

# The item, its right value, the regions that change, and by how much in L*, a* and b* when it is marked.
SHIFTS = {
    "pallor": ("complexion", "white", (), (3, -6, 0)),
    "jaundice": ("complexion", "yellow", (), (0, -1, 12)),
    "flush": ("complexion", "red", (), (-3, 8, 0)),
    "cyanotic lips": ("lip_colour", "purple", (Region.LIPS,), (-4, -8, -10)),
    "pale lips": ("lip_colour", "pale", (Region.LIPS,), (6, -12, 0)),
    "red cheekbones": ("zygoma_colour", "redder", (Region.ZYGOMA,), (-3, 9, 0)),
}
PAINTERS = {
    **{f"{name} beard": partial(painted.bearded, colour=rgb) for name, rgb in painted.HAIR.items()},
    **{f"{name} fringe": partial(painted.fringed, colour=rgb) for name, rgb in painted.HAIR.items()},
    **{f"{name} mask": partial(painted.masked, colour=rgb) for name, rgb in painted.MASKS.items()},
    "hand": painted.hand_over,
}


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def london_faces(datasets):
    """(ancestry, face, its colours)."""
    segmenter = FaceSegmenter()
    faces = [(it.ethnic_group, segmenter.find(read(it.neutral))) for it in london.volunteers(datasets)]
    return [(group.partition("/")[0], face, FaceColours.of(measure(face, None))) for group, face in faces]


def others(people, face, ancestry=None):
    """A population without this person. A group that is too small is repeated up to the minimum."""
    found = [colours for group, other, colours in people if other is not face and ancestry in (None, group)]
    return list(islice(cycle(found), max(len(found), MIN_FACES)))


def findings_of(assessor, face, population):
    calibrated = population is not None
    return assessor.assess(face, None, measure(face, None), calibrated, False, population=population).findings


def healthy(assessor, judged):
    """Counts over pairs of a face and a population."""
    counts = Counter()
    for face, population in judged:
        findings = findings_of(assessor, face, population)
        remarks = [f"{it.name} {it.value}" for it in findings.values() if it.remarkable]
        usual = [f"usual {name}" for name in ("complexion", "lip_colour") if findings[name].value]
        counts.update(["faces", *remarks] + ["ABNORMAL"] * bool(remarks) + ([] if remarks else usual))
    return counts


def shifted(assessor, people, shift, size=1.0):
    """What is said of everybody who is light enough to be judged, once their colour has been changed."""
    name, _, regions, by_lab = SHIFTS[shift]
    change = partial(painted.recoloured, by_lab=np.float32(by_lab) * size, regions=regions)
    return Counter(
        findings_of(assessor, change(face), others(people, face))[name].value
        for group, face, _ in people
        if group != "black"
    )


def colours(datasets):
    assessor, people = Assessor(), london_faces(datasets)
    groups = sorted({group for group, _, _ in people})
    for judge in ("nobody", None, *groups):
        print(f"Judged against {judge or 'everybody else'}")
        for group in groups:
            faces = [face for own, face, _ in people if own == group]
            judged = [(face, None if judge == "nobody" else others(people, face, judge)) for face in faces]
            print(f"    {group}: {dict(healthy(assessor, judged))}")
    for shift in SHIFTS:
        print(shift, *(f"{size}: {dict(shifted(assessor, people, shift, size))}" for size in (0.5, 1, 1.5)))

    # Their light is anything at all, so as a population they are far more varied than a clinic's.
    wild = [
        (None, face, FaceColours.of(measure(face, None))) for face, codes in east_asian(datasets) if not codes
    ]
    wild = [each for each in wild if each[2]]
    print("east-asian against nobody", dict(healthy(assessor, [(face, None) for _, face, _ in wild])))
    print(
        "east-asian against each other", dict(healthy(assessor, [(f, others(wild, f)) for _, f, _ in wild]))
    )
    judged = [(face, others(wild, face)) for _, face, _ in people]
    print("London against east-asian", dict(healthy(assessor, judged)))


def east_asian(datasets, photos="*.jpg"):
    """Each face and its problems, less the cropping and the blur that nearly all of them have."""
    segmenter = FaceSegmenter()
    for path in sorted((datasets / "face/east-asian/photos").glob(photos)):
        if found := segmenter.examine(rgb := read(path)):
            face, surface = found
            measured = metrics.quality_metrics(face, surface, rgb.shape)
            measured = replace(measured, at_edge=0, beyond=0, defocus=0, streak=0)
            yield face, verdict.face_problems(measured, metrics.face_metrics(face.landmarks, surface))


def painted_answers(inspector, people):
    """(painter, ancestry, the first problem)."""
    mesh = FaceSegmenter().mesh
    for seed, person in enumerate(people):
        rgb, rng = read(person.neutral), np.random.default_rng(seed)
        points = mesh.find(rgb)
        for name, paint in {"nothing": lambda rgb, *_: rgb, **PAINTERS}.items():
            problems = inspector.inspect("face", as_jpeg(paint(rgb, points, rng))).problems
            yield name, person.ethnic_group, problems[0].code if problems else "passed"


def quality(datasets):
    inspector = Inspector(TongueSegmenter(), FaceSegmenter())
    for held_back in (False, True):
        print("Held back" if held_back else "Trained and tuned on")
        people = [it for it in london.volunteers(datasets) if it.held_back == held_back]
        answers = defaultdict(Counter)
        for name, group, code in painted_answers(inspector, people):
            answers[name][code] += 1
            answers[f"  {name.split()[-1]}, {group}"][code] += 1
        for name, counts in sorted(answers.items()):
            print(f"    {name}: {dict(counts)}")
        answers = defaultdict(Counter)
        for face, problems in east_asian(datasets, "*[02468].jpg" if held_back else "*[13579].jpg"):
            turned = abs(metrics.yaw_deg(face.landmarks)) > 15
            answers["turned" if turned else "from the front"][
                str(problems[0].advice) if problems else ""
            ] += 1
        for name, counts in answers.items():
            print(f"    east-asian, {name}: {counts.total()}", *counts.most_common(), sep="\n        ")


def scale(_datasets):
    """The processor's time for reading the population from 100,000 visits."""
    with practice_records(Language("en")) as records:
        Studio().sign(records)
        records_scale.fill(records, 100_000)
        for case in ("the first time", "again", "where nobody consents"):
            if case == "where nobody consents":
                with records.store.write() as connection:
                    connection.execute(patients.update(), {"training_consent": False})
            started = time.process_time()
            count = len(records.visits.face_population())
            print(f"{count} faces, {case}: {1000 * (time.process_time() - started):.0f} ms")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("colours", "quality", "scale"):
        {"colours": colours, "quality": quality, "scale": scale}[part](Path(os.environ["WANGZHEN_DATASETS"]))
