"""Whether unusual tongues are outlined whole and passed, and what the check says of real ones.

Signs are painted on tongues that neither network was trained on. `abnormal` is counted in two halves, because
the even-numbered pictures guided the training recipes.
"""

import csv
import os
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from devices.photo import read_photo
from models.quality import Inspector
from models.recipes import painting
from models.recipes.findings.tongues import masked_tongue, photos_of
from models.recipes.tongue.sources import public_sources
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from tests.benchmarks.quality import first_problem

PAINTERS = {
    "lesion": painting.lesion,
    "grey-black coating": painting.grey_black,
    "thick coating": partial(painting.thick_coating, yellow=0.8),
}


def painted_trial(inspector, rgb, mask, painter, seed):
    """The share of the sign that lies inside the outline, and the first problem."""
    picture, sign = painter(rgb, mask, np.random.default_rng(seed))
    inspection = inspector.inspect("tongue", picture)
    found = inspection.subject.labels_on_photo(mask.shape[::-1]) if inspection.subject else 0
    return (sign * found).sum() / sign.sum(), first_problem(inspection)


def held_back_tongues(datasets):
    for source in public_sources(datasets, Path()):
        if source.held_back and source.collection == "chinrest":
            room = masked_tongue(source.photo).square.widened(1.2)
            mask = cv2.imread(str(source.mask), cv2.IMREAD_GRAYSCALE)
            yield room.cut(read_photo(source.photo).rgb), room.cut(mask) // 128


def real_answers(inspector, datasets):
    groups = dict.fromkeys(photos_of(datasets, "reshoots").values(), "reshoots")
    with (datasets / "tongue/abnormal/labels.csv").open() as file:
        for row in csv.DictReader(file):
            photo = datasets / "tongue/abnormal/photos" / row["photo"]
            label = row["label"].removesuffix("_white").removesuffix("_yellow")
            groups[photo] = f"{label}, {'odd' if int(photo.stem) % 2 else 'even'}"
    answers = defaultdict(Counter)
    for photo, group in groups.items():
        inspection = inspector.inspect("tongue", read_photo(photo).rgb)
        answers[group].update(["photos", first_problem(inspection), *["outlined"] * bool(inspection.subject)])
    return answers


def main():
    datasets, inspector = Path(os.environ["WANGZHEN_DATASETS"]), Inspector(TongueSegmenter(), FaceSegmenter())
    tongues = list(held_back_tongues(datasets)) * 2
    for name, painter in PAINTERS.items():
        trials = [painted_trial(inspector, *tongue, painter, seed) for seed, tongue in enumerate(tongues)]
        whole = sum(share > 0.9 for share, _ in trials)
        answers = dict(Counter(code for _, code in trials))
        print(f"painted {name}: nine tenths inside the outline in {whole} of {len(trials)}; {answers}")
    for group, answers in sorted(real_answers(inspector, datasets).items()):
        print(f"{group}: {dict(answers.most_common())}")


if __name__ == "__main__":
    main()
