"""Measure the station's own noise: `python -m models.recipes.findings.noise DATASETS`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import msgspec
import numpy as np

from models.measurements import measure
from models.measurements.noise import FOLLOWED, NOISE_FILE
from models.measurements.tongue_map import TongueMapper
from models.recipes.findings.tongues import photos_of
from models.recipes.options import recipe_parser
from models.recipes.pictures import read_rgb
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
    limits = write_limits(tongues, faces, arguments.out)
    for key in FOLLOWED:
        print(f"{key}: {limits[key]}")


def write_limits(tongues: Iterable[Path], faces: Iterable[Path], out: Path) -> dict[str, float]:
    limits = limits_of(tongues, TongueSegmenter().find) | limits_of(faces, FaceSegmenter().find)
    out.write_bytes(msgspec.json.format(msgspec.json.encode(limits)) + b"\n")
    return limits


def limits_of(photos: Iterable[Path], find: Callable[[Pixels], Subject | None]) -> dict[str, float]:
    """The 95th percentile of each measurement's difference between a photo and its retake, found anew."""
    rng, differences, mapper = np.random.default_rng(0), defaultdict(list), TongueMapper()
    for photo in photos:
        rgb = read_rgb(photo)
        retake = reframed(rng, exposed(rgb, rng.normal(1, _LIGHT) + rng.normal(0, _TINT, 3)))
        first, second = (measure(it, mapper.map_of(it)) if it else {} for it in map(find, (rgb, retake)))
        for key in first.keys() & second.keys():
            differences[key].append(abs(first[key] - second[key]))
    return {key: float(f"{np.percentile(differences[key], 95):.2g}") for key in sorted(differences)}


def reframed(rng: np.random.Generator, rgb: Pixels) -> Pixels:
    """A retake: shifted by up to 2%, turned by up to 3°, rescaled by up to 10% and compressed again."""
    rows, columns = rgb.shape[:2]
    scale = rng.uniform(0.9, 1.1)
    size = np.rint(np.array([columns, rows]) * scale).astype(int)
    matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.uniform(-3, 3), scale)
    matrix[:, 2] += (size - (columns, rows)) / 2 + rng.uniform(-0.02, 0.02, 2) * size
    moved = cv2.warpAffine(rgb, matrix, size.tolist(), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    _, jpeg = cv2.imencode(".jpg", moved[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(85, 96))))
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)


def exposed(rgb: Pixels, gains: float | np.ndarray) -> Pixels:
    """Pixel values times a gain, or one for each channel. A gain of 1.2 is about half as much light again."""
    return cv2.transform(rgb, np.eye(3) * gains)


if __name__ == "__main__":
    main()
