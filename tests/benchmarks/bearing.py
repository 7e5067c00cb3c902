"""How real photos fare in the quality check when upright, turned, and without their colour.

    python -m tests.benchmarks.bearing [--most N] [FOLDER...]

Of the tongue sets that the network learned from, only the part held back is scored.
"""

import argparse
import os
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from devices.photo import read_photo
from models.quality import Inspector
from models.recipes.tongue.sources import public_sources
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from tests.benchmarks.quality import as_jpeg

FOLDERS = (
    *(
        f"tongue/{name}"
        for name in ("tonguexpert", "chinrest", "lower-face", "reshoots", "abnormal", "biohit")
    ),
    *(f"face/{name}" for name in ("london", "framing", "east-asian")),
)


def toned(rgb, tint=(1, 1, 1)):
    return (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)[..., None] * np.array(tint)).astype(np.uint8)


SPOILERS = {
    "left": ("turned", lambda rgb: np.rot90(rgb, 1).copy()),
    "upside down": ("turned", lambda rgb: np.rot90(rgb, 2).copy()),
    "right": ("turned", lambda rgb: np.rot90(rgb, 3).copy()),
    "grey": ("monochrome", toned),
    "sepia": ("monochrome", lambda rgb: as_jpeg(toned(rgb, (1, 0.85, 0.65)))),
}


def unseen_photos(datasets, folder):
    learned = {s.photo for s in public_sources(datasets, Path()) if s.mask and not s.held_back}
    return [path for path in sorted((datasets / folder).rglob("*.jpg")) if path not in learned]


def tally(inspector, datasets, folder, most, step=1):
    """Every photo is checked as it is. Up to `most` of those that pass are then spoiled in each way."""
    view, counts = folder.split("/")[0], Counter()

    def first(rgb):
        return next((problem.code for problem in inspector.inspect(view, rgb).problems), "passed")

    for path in unseen_photos(datasets, folder)[::step]:
        rgb = read_photo(path).rgb
        counts["photos"] += 1
        if (code := first(rgb)) in ("turned", "monochrome"):
            counts[f"called {code}"] += 1
            counts["newly refused"] += inspector.inspect_live(view, rgb).ok
        elif code == "passed" and counts["spoiled"] < most:
            counts["spoiled"] += 1
            for name, (right, spoil) in SPOILERS.items():
                code = first(spoil(rgb))
                counts[f"{name} named"] += code == right
                counts["spoiled yet passed"] += code == "passed"
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=FOLDERS)
    parser.add_argument("--most", type=int, default=40)
    arguments = parser.parse_args()
    datasets, inspector = Path(os.environ["WANGZHEN_DATASETS"]), Inspector(TongueSegmenter(), FaceSegmenter())
    for folder in arguments.folders:
        print(folder, dict(tally(inspector, datasets, folder, arguments.most)), flush=True)


if __name__ == "__main__":
    main()
