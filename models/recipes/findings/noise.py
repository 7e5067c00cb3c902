"""Measure the station's own noise: `python -m models.recipes.findings.noise DATASETS`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import msgspec
import numpy as np

from models.measurements import measure
from models.measurements.noise import FOLLOWED, NOISE_FILE
from models.recipes.findings.retakes import exposed, reframed
from models.recipes.findings.tongues import photos_of
from models.recipes.options import recipe_parser
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from models.subject import Pixels, Subject

# Between two days' calibrated photos, as standard deviations of pixel values. Assumed, not measured:
_LIGHT = 0.02  # the lamp, and the distance from it
_TINT = 0.005  # of each channel


def main() -> None:
    arguments = recipe_parser(__doc__, NOISE_FILE).parse_args()
    tongues = list(photos_of(arguments.datasets, "chinrest").values())[::3]
    faces = sorted((arguments.datasets / "face/london/neutral").glob("*.jpg"))
    limits = limits_of(tongues, TongueSegmenter().find) | limits_of(faces, FaceSegmenter().find)
    arguments.out.write_bytes(msgspec.json.format(msgspec.json.encode(limits)) + b"\n")
    for key in FOLLOWED:
        print(f"{key}: {limits[key]}")


def limits_of(photos: Iterable[Path], find: Callable[[Pixels], Subject | None]) -> dict[str, float]:
    """The 95th percentile of each measurement's difference between a photo and its retake, found anew."""
    rng, differences = np.random.default_rng(0), defaultdict(list)
    for photo in photos:
        rgb = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)
        retake = reframed(rng, exposed(rgb, rng.normal(1, _LIGHT) + rng.normal(0, _TINT, 3)))
        first, second = (measure(subject) if (subject := find(each)) else {} for each in (rgb, retake))
        for key in first.keys() & second.keys():
            differences[key].append(abs(first[key] - second[key]))
    return {key: float(f"{np.percentile(differences[key], 95):.2g}") for key in sorted(differences)}


if __name__ == "__main__":
    main()
