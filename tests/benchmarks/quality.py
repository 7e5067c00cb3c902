"""How often the quality check passes good photos, and refuses spoiled ones for the right reason.

    python -m tests.benchmarks.quality [--half set] [--most N] [COLLECTION...]

By default it scores the half of the people that neither trained the surface reader nor set a threshold.
"""

import argparse
import os
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from models.quality import Inspector
from models.recipes import london
from models.recipes.surface.examples import IN_MOUTH_PHOTOS, held_back
from models.recipes.tongue.sources import public_sources
from models.segmentation.face import FaceSegmenter
from models.segmentation.face_regions import fill
from models.segmentation.tongue import TongueSegmenter
from tests.benchmarks import spoiled

COLLECTIONS = ("chinrest", "lower-face", "tonguexpert", "london")


def photos(datasets, collection, scored, most):
    """(view, group, photo, mask). The `lower-face` tongues have no mask of their own."""
    if collection == "london":
        for person in [person for person in london.volunteers(datasets) if person.held_back == scored][:most]:
            rgb = cv2.imread(str(person.neutral), cv2.IMREAD_COLOR_RGB)
            mask = fill(np.zeros(rgb.shape[:2], np.uint8), person.points[london.OUTLINE])
            yield "face", f"london, {person.ethnic_group}", rgb, mask
        return
    sources = [s for s in public_sources(datasets, Path()) if s.collection == collection and s.mask]
    sources = [source for source in sources if held_back(collection, source.photo) == scored]
    sources = [source for source in sources if source.photo.stem not in IN_MOUTH_PHOTOS]
    for source in sources[:: -(-len(sources) // most)]:
        mask = None if collection == "lower-face" else cv2.imread(str(source.mask), 0) // 255
        yield "tongue", collection, cv2.imread(str(source.photo), cv2.IMREAD_COLOR_RGB), mask


def faults(view, index):
    """(name, the right code, how to make it). There are few faces, so each meets every material."""
    yield "defocus", "blurred", spoiled.defocused
    yield "streak", "motion", spoiled.streaked
    yield "cut off", "cut_off", spoiled.cut_off
    unseen = list(spoiled.UNSEEN.values())
    for material in unseen if view == "face" else [unseen[index % len(unseen)]]:
        yield "unseen cover", "covered", partial(spoiled.covered, material=material)
    for material in spoiled.SEEN.values():
        yield "own-colour cover", "covered", partial(spoiled.covered, material=material)


def as_jpeg(rgb):
    _, data = cv2.imencode(".jpg", rgb[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 90))
    return cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)


def trials(inspector, datasets, collection, scored, most):
    """(group, trial, the right code, the first instruction given)."""
    for index, (view, group, rgb, mask) in enumerate(photos(datasets, collection, scored, most)):
        rng, good = np.random.default_rng(index), inspector.inspect(view, rgb)
        yield group, "good", "passed", first_problem(good)
        if mask is None and good.subject is None:
            continue
        mask = good.subject.labels_on_photo(rgb.shape[1::-1]) if mask is None else mask
        for name, code, spoil in faults(view, index):
            yield group, name, code, first_problem(inspector.inspect(view, as_jpeg(spoil(rgb, mask, rng))))


def first_problem(inspection):
    return inspection.problems[0].code if inspection.problems else "passed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", default=COLLECTIONS)
    parser.add_argument("--half", choices=("scored", "set"), default="scored")
    parser.add_argument("--most", type=int, default=350, help="photos of each collection")
    arguments = parser.parse_args()
    datasets, inspector = Path(os.environ["WANGZHEN_DATASETS"]), Inspector(TongueSegmenter(), FaceSegmenter())
    for collection in arguments.collections:
        answers = defaultdict(Counter)
        for group, *trial, given in trials(
            inspector, datasets, collection, arguments.half == "scored", arguments.most
        ):
            for name in {collection, group}:
                answers[name, *trial][given] += 1
        for (group, name, code), given in sorted(answers.items(), key=lambda item: item[0][0]):
            total, right = given.total(), given.pop(code, 0)
            print(
                f"{group:26}{name:18}{right:4}/{total:<4}{right / total:7.1%}  {dict(given) or ''}",
                flush=True,
            )


if __name__ == "__main__":
    main()
