"""How well the tongue is found: on the held-back part of each source, and with `--test` on `biohit`.

Choose a network on the held-back figures. `biohit` is the test set: score it rarely.
"""

import argparse
import os
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from sklearn.datasets import load_sample_images

from devices.photo import read_photo
from models.recipes.tongue.sources import Source, public_sources
from models.segmentation.tongue import WEIGHTS, TongueSegmenter

FLOWERS = Path("/usr/share/backgrounds/mate/nature")  # Debian's mate-backgrounds, if it is installed


def found_mask(segmenter, rgb):
    subject = segmenter.find(rgb)
    return subject.labels_on_photo(rgb.shape[1::-1]) > 0 if subject else np.zeros(rgb.shape[:2], bool)


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def true_mask(source):
    return cv2.imread(str(source.mask), cv2.IMREAD_GRAYSCALE) > 0


def biohit(datasets):
    folder = datasets / "tongue/biohit"
    photos = sorted((folder / "photos").iterdir())
    return [Source("biohit", photo, folder / "masks" / f"{photo.stem}.png", True) for photo in photos]


def no_mouths(datasets):
    """Whole and in quarters: flowers, landscapes, charts and the hands that hold them."""
    files = [*FLOWERS.glob("*.jpg"), *datasets.glob("charts/*/*"), *datasets.glob("photo-files/*")]
    for rgb in (*load_sample_images().images, *(read_photo(file).rgb for file in files)):
        yield rgb
        yield from (
            np.ascontiguousarray(q) for half in np.array_split(rgb, 2) for q in np.array_split(half, 2, 1)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--box-masks", type=Path, default=Path("build/tongue/box-masks"))
    parser.add_argument("--test", action="store_true")
    arguments = parser.parse_args()
    datasets, segmenter = Path(os.environ["WANGZHEN_DATASETS"]), TongueSegmenter(arguments.weights)
    sources = biohit(datasets) if arguments.test else public_sources(datasets, arguments.box_masks)
    ious, right = defaultdict(list), defaultdict(list)
    for source in sources:
        if source.held_back or source.collection == "london":
            group = source.collection + ("" if source.held_back else ", trained on")
            mask = found_mask(segmenter, read_photo(source.photo).rgb)
            right[group].append(mask.any() == bool(source.mask))
            if not right[group][-1]:
                print("wrong:", source.photo)
            if source.mask and source.mask.exists():
                ious[group].append(iou(mask, true_mask(source)))
    if not arguments.test:
        right["no mouth"] = [segmenter.find(rgb) is None for rgb in no_mouths(datasets)]
    for group, answers in right.items():
        scores = ious[group]
        overlap = (
            f"; IoU {np.mean(scores):.4f}, 5th percentile {np.percentile(scores, 5):.4f}" if scores else ""
        )
        print(f"{group}: tongue or none right in {sum(answers)} of {len(answers)}{overlap}")


if __name__ == "__main__":
    main()
