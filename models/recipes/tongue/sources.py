"""The photos that the tongue network learns from, and the part of each source that it never sees."""

import csv
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.segmentation.labelme import read_labelme

_RUN = 20  # neighbouring `lower-face` numbers are often one person, so whole runs are held back
_LOWER_FACE_MOUTH = (0.5, 0.68, 0.36)  # where the chin rest puts a closed mouth


@dataclass(frozen=True)
class Source:
    collection: str
    photo: Path
    mask: Path | None  # a picture or LabelMe JSON; None where no tongue is out
    held_back: bool
    mouth: tuple[float, float, float] | None = None  # without a tongue: x, y and width, as fractions


def lower_face_boxes(datasets: Path) -> dict[str, tuple[float, ...]]:
    """Centre and size of the tongue as fractions of the photo; empty where no tongue is out."""
    with (datasets / "tongue/lower-face/boxes.csv").open() as file:
        return {
            row["id"]: tuple(float(row[key]) for key in ("cx", "cy", "w", "h") if row[key])
            for row in csv.DictReader(file)
        }


def labelme_sources(folder: Path) -> Iterator[Source]:
    """A clinic's corrected masks, as `wangzhen records masks` exports them."""
    for mask in sorted(folder.glob("*.json")):
        yield Source("labelme", read_labelme(mask, "tongue")[0], mask, held_back=False)


def public_sources(datasets: Path, box_masks: Path) -> Iterator[Source]:
    """Every training source. `biohit` is the test set and is not among them."""
    for collection in ("tonguexpert", "chinrest"):
        folder = datasets / "tongue" / collection
        for photo in sorted((folder / "photos").iterdir()):
            held_back = zlib.crc32(photo.stem.encode()) % 10 == 0
            yield Source(collection, photo, folder / "masks" / f"{photo.stem}.png", held_back)
    for name, box in lower_face_boxes(datasets).items():
        photo = datasets / "tongue/lower-face/photos" / f"{name}.jpg"
        held_back = int(name[-4:]) // _RUN % 4 == 0
        if box:
            yield Source("lower-face", photo, box_masks / f"{name}.png", held_back)
        else:
            yield Source("lower-face", photo, None, held_back, _LOWER_FACE_MOUTH)
    for index, points in enumerate(sorted((datasets / "face/london/neutral").glob("*.txt"))):
        lips = np.loadtxt(points)[87:109] / 1350  # the side of these photos
        mouth = (lips[:, 0].mean(), lips[:, 1].mean(), np.ptp(lips[:, 0]))
        for expression in ("neutral", "smiling"):
            photo = datasets / "face/london" / expression / f"{points.stem}.jpg"
            yield Source("london", photo, None, index % 2 == 0, mouth)
